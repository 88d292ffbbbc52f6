"""Freshet and its peers, each set up for the benchmark's listings."""

from .freshet import Freshet
from .opensearch import OpenSearch
from .postgres import PostgresGin
from .sphinx import Sphinx
from .system import KINDS, System

_ALL: list[type[System]] = [Freshet, OpenSearch, PostgresGin, Sphinx]
SYSTEMS = {system.name: system for system in _ALL}

__all__ = ["KINDS", "SYSTEMS", "Freshet", "System"]
