"""The local embedding server, beside a cluster."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .process import free_port
from .service import Service

RUN = Path(__file__).resolve().parents[1] / "embedder" / "run"


def prepare_embedder(*options: str) -> None:
    """Fetches what it needs, which takes the network the first time."""
    if subprocess.run([RUN, "--prepare", *options]).returncode != 0:
        raise RuntimeError("the embedding server could not be prepared")


@contextmanager
def running_embedder(folder: Path, *options: object) -> Iterator[Service]:
    """Its log is in `folder`."""
    server = Service([RUN, *options], folder / "embedder.log", {}, f"127.0.0.1:{free_port()}")
    try:
        server.wait_ready("/healthz")
        yield server
    finally:
        server.stop()
