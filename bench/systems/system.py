"""What every system under test offers, and the load generator's commands on it."""

import json
import subprocess
import tempfile
from abc import ABC, abstractmethod
from contextlib import ExitStack
from pathlib import Path
from typing import Any, ClassVar, Self

from localcluster.cluster import PROGRAMS

KINDS = ("words", "filtered", "facets", "browse", "prefix")
FILES = Path(__file__).parent


class System(ABC):
    """Runs from `load` until it is closed."""

    name: ClassVar[str]
    warm_up_seconds: ClassVar[float] = 5

    def __init__(self, listings: int) -> None:
        self.listings = listings
        self.address = ""
        self.database = ""
        self.resources = ExitStack()
        self.directory = Path(self.resources.enter_context(tempfile.TemporaryDirectory(prefix="freshet-bench-")))

    @classmethod
    def installed(cls) -> bool:
        return True

    @abstractmethod
    def load(self) -> float:
        """Starts it with all listings searchable, and gives the seconds that indexing them took."""

    def memory(self) -> int | None:
        """Resident bytes, where one process holds the index."""
        return None

    def run(self, command: str, **options: object) -> Any:
        """A subcommand of freshet-bench."""
        options = {
            "system": self.name,
            "address": self.address,
            "database": self.database,
            "listings": self.listings,
        } | options
        words = [f"--{name.replace('_', '-')}={value}" for name, value in options.items() if value != ""]
        return json.loads(subprocess.check_output([PROGRAMS / "freshet-bench", command, *words]))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.resources.close()
