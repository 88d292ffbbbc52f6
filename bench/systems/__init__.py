"""Freshet and its peers, each set up for the benchmark's listings."""

from .freshet import Freshet
from .opensearch import OpenSearch
from .postgres import PostgresGin
from .sphinx import Sphinx
from .system import KINDS, System

SYSTEMS: dict[str, type[System]] = {system.name: system for system in (Freshet, OpenSearch, PostgresGin, Sphinx)}

__all__ = ["KINDS", "SYSTEMS", "Freshet", "System"]
