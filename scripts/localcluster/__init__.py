"""A private PostgreSQL and Freshet's processes on this host, for the demo, the tests and the benchmarks."""

from .cluster import Cluster
from .postgres import Database, Postgres
from .process import Process, free_port, wait_until
from .service import Response, Service

__all__ = ["Cluster", "Database", "Postgres", "Process", "Response", "Service", "free_port", "wait_until"]
