"""Freshet and its peers, each set up at its best for the shop's requests."""

from .freshet import Freshet
from .meilisearch import Meilisearch
from .opensearch import OpenSearch
from .postgres import PostgresGin
from .system import System

SYSTEMS: dict[str, type[System]] = {
    "freshet": Freshet,
    "opensearch": OpenSearch,
    "meilisearch": Meilisearch,
    "postgres": PostgresGin,
}

__all__ = ["SYSTEMS", "Freshet"]
