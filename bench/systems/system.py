"""What every system under test offers."""

import http.client
import json
import select
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import Any, ClassVar, Self

from bench.shop.catalogue import Product
from bench.shop.requests import Answer, Request

FILES = Path(__file__).parent

# Stores these products, of which only the price has changed unless the flag is set. Gives the transaction's id, if any.
Write = Callable[[Sequence[Product], bool], str]


class JsonClient:
    """One connection, which is opened when it is first used."""

    def __init__(self, address: str) -> None:
        self._connection = http.client.HTTPConnection(address, timeout=3600)

    def call(self, method: str, target: str, body: object = None, headers: Mapping[str, str] | None = None) -> Any:
        """A body that is not bytes goes as JSON. Raises OSError unless it succeeds."""
        sent = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        if self._connection.sock and select.select([self._connection.sock], [], [], 0)[0]:
            self.close()  # the server has closed it for being idle
        try:
            self._connection.request(method, target, sent, {"Content-Type": "application/json", **(headers or {})})
            response = self._connection.getresponse()
            text = response.read()
        except OSError:
            self.close()
            raise
        if response.status >= 300:
            raise OSError(f"{method} {target} gave {response.status}: {text[:2000].decode(errors='replace')}")
        return json.loads(text)

    def close(self) -> None:
        self._connection.close()


class System(ABC):
    """Runs from `load` until it is closed. `products` is what it ought to hold: whoever writes changes that too."""

    title: ClassVar[str]
    warm_up: ClassVar[float] = 0.2  # for each request, in units of a measurement's length
    warms_up_under_writes: ClassVar[bool] = False
    can_group: ClassVar[bool] = False

    def __init__(self, products: Sequence[Product]) -> None:
        self.products = list(products)
        self.text_fields = ["title", "description"] if any(product.description for product in products) else ["title"]
        self.resources = ExitStack()
        self.directory = Path(self.resources.enter_context(tempfile.TemporaryDirectory(prefix="freshet-bench-")))

    @classmethod
    def installed(cls) -> bool:
        return True

    @abstractmethod
    def load(self) -> float:
        """Starts it, and gives the seconds from sending the first product, already encoded, until all are searchable
        in the form that is then measured."""

    @abstractmethod
    def encode(self, request: Request, text: str) -> str:
        """A line for freshet-replay."""

    @abstractmethod
    def replay_options(self, request: Request) -> dict[str, str]:
        """Where freshet-replay sends those lines."""

    @abstractmethod
    def search(self, request: Request, text: str) -> Answer:
        """Asks as `encode` does."""

    @abstractmethod
    def writer(self) -> AbstractContextManager[Write]:
        """On a connection of its own."""

    @abstractmethod
    def prices(self, ids: Sequence[int], xid: str) -> dict[int, int]:
        """As a search shows them. It may wait for that transaction."""

    def catch_up(self) -> None:
        """Waits until every write is searchable."""

    def rest(self) -> None:
        """Brings it to its best form for a time without writes."""

    def memory(self) -> dict[str, int]:
        """Resident bytes, by part, where processes of its own hold the index."""
        return {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.resources.close()
