"""What `--semantic` adds to the demo: the local embedding server, and a vector for each auction."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from localcluster import Cluster, wait_until
from localcluster.embedder import prepare_embedder, running_embedder

from . import Database

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
EXAMPLE = "something to keep my hands warm"
LONGEST_WAIT_S = 60


@contextmanager
def searching_by_meaning(cluster: Cluster, model: str) -> Iterator[None]:
    """Runs the server, and adds it to the cluster's config."""
    model = str(Path(model).resolve()) if Path(model).is_dir() else model
    prepare_embedder("--model", model)
    with running_embedder(cluster.directory, "--model", model) as server:
        dimensions = len(server.request("POST", "/v1/embeddings", {"input": EXAMPLE}).json()["data"][0]["embedding"])
        field = f'{{ type = "vector", dimensions = {dimensions}, embedder = "local", from = ["title", "category"] }}'
        config = cluster.config_path.read_text()
        config = re.sub(r"(?m)^\[collections\.items\]$", r"\g<0>\nsemantic = 0.5", config)
        config = re.sub(r"(?m)^\[collections\.items\.fields\]$", rf"\g<0>\nmeaning = {field}", config)
        config += f'\n[embedders.local]\nurl = "{server.url}/v1/embeddings"\nmodel = {json.dumps(model)}\n'
        cluster.config_path.write_text(config)
        yield


def await_vectors(db: Database, cluster: Cluster) -> None:
    def waiting() -> int:
        return int(db.execute("select count(*) from freshet.embedding_requests").fetchall()[0][0])

    print("Embedding the auctions.")
    with suppress(TimeoutError):
        wait_until(lambda: waiting() == 0, timeout=LONGEST_WAIT_S)
    if left := waiting():
        print(f"{left:,} are still found by words alone. The console shows that backlog as embedders.local.")
    cluster.sync()
    print(f'In the storefront, search for "{EXAMPLE}".')
