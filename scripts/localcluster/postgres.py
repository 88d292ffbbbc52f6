"""A PostgreSQL server of our own, and databases on it."""

import itertools
import os
import shutil
import signal
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import psycopg

from .process import Process, free_port, wait_until

Connection = psycopg.Connection[tuple[Any, ...]]


def postgres_program(name: str) -> Path:
    """From the folder that FRESHET_POSTGRES_BIN names, or else from the newest server that is installed."""
    if folder := os.environ.get("FRESHET_POSTGRES_BIN"):
        return Path(folder) / name
    found = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), key=lambda path: float(path.parts[-3]))
    if not found:
        raise FileNotFoundError(f"PostgreSQL's {name} is not installed; install the package postgresql")
    return found[-1]


class Postgres:
    """Lives in a temporary folder that only we can enter, and listens on a socket there, which works from any network
    namespace. It trusts whoever connects, so set `listen_addresses` only inside a namespace of your own."""

    def __init__(self, settings: Mapping[str, object] | None = None, durable: bool = True) -> None:
        self.directory = Path(tempfile.mkdtemp(prefix="freshet-pg-"))
        self.data = self.directory / "data"
        self.port = free_port()
        self._numbers = itertools.count(1)
        self._user = "postgres" if os.geteuid() == 0 else None  # the server refuses to run as root
        if self._user:
            shutil.chown(self.directory, self._user)
        log = self.directory / "postgres.log"
        initdb = [postgres_program("initdb"), "--no-sync", "--auth=trust", "--username=postgres", "--encoding=UTF8"]
        if Process([*initdb, "--locale=C.UTF-8", self.data], log, user=self._user).wait(300) != 0:
            raise RuntimeError(f"initdb failed: {log.read_text()}")
        chosen = {"listen_addresses": "", "unix_socket_directories": self.directory, "port": self.port}
        chosen |= {"fsync": durable, "max_connections": 200, "timezone": "UTC", **(settings or {})}
        options = [f"--{name}={value}" for name, value in chosen.items()]
        self.process = Process([postgres_program("postgres"), "-D", self.data, *options], log, user=self._user)
        self._await_ready()
        with psycopg.connect(self.url(), autocommit=True) as admin:
            self.version = admin.info.server_version // 10_000
            self.has_icu = admin.execute("select from pg_collation where collprovider = 'i'").rowcount > 0
            admin.execute("create role owner login")

    def url(self, database: str = "postgres", user: str = "postgres", host: str | None = None) -> str:
        return f"host={host or self.directory} port={self.port} user={user} dbname={database}"

    def create_database(self, name: str | None = None) -> "Database":
        name = name or f"db{next(self._numbers)}"
        with psycopg.connect(self.url(), autocommit=True) as admin:
            admin.execute(f"create database {name} owner owner")
        return Database(self, name)

    def start(self) -> None:
        self.process.start()
        self._await_ready()

    def stop(self) -> None:
        self.process.stop(signal.SIGINT)

    def crash(self) -> None:
        """Ends it with no checkpoint: what was not yet written to the WAL is lost."""
        self.process.stop(signal.SIGQUIT)

    def close(self) -> None:
        self.crash()
        shutil.rmtree(self.directory)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _await_ready(self) -> None:
        def ready() -> bool:
            if self.process.exit_code is not None:
                raise RuntimeError(f"PostgreSQL did not start: {self.process.log()[-2000:]}")
            return psycopg.pq.PGconn.ping(self.url().encode()) == psycopg.pq.Ping.OK

        wait_until(ready, "PostgreSQL to start", 300)


class Database:
    """Belongs to the role `owner`, which is no superuser."""

    def __init__(self, server: Postgres, name: str) -> None:
        self.server = server
        self.name = name
        self.url = server.url(name, "owner")
        self._shared: Connection | None = None

    def connect(self, autocommit: bool = True, user: str = "owner") -> Connection:
        """A connection for the caller alone. The user `postgres` is the superuser."""
        return psycopg.connect(self.server.url(self.name, user), autocommit=autocommit, client_encoding="UTF8")

    def sql(self, statement: str, params: Sequence[object] | None = None) -> list[tuple[Any, ...]]:
        """Runs and commits, and gives the rows. Without `params` it may be several statements."""
        cursor = self._connection().execute(statement, params)
        return cursor.fetchall() if cursor.description is not None else []

    def value(self, statement: str, params: Sequence[object] | None = None) -> Any:
        return self.sql(statement, params)[0][0]

    def write(self, statement: str = "select", params: Sequence[object] | None = None) -> str:
        """Runs and commits, and gives the transaction's id: the `after_xid` that shows this and all before it."""
        with self._connection().transaction():
            self.sql(statement, params)
            return str(self.value("select pg_current_xact_id()::text"))

    def close(self) -> None:
        if self._shared:
            self._shared.close()
        self._shared = None

    def drop(self) -> None:
        self.close()
        with psycopg.connect(self.server.url(), autocommit=True) as admin:
            admin.execute(f"drop database {self.name} with (force)")

    def _connection(self) -> Connection:
        if self._shared is None or self._shared.closed or self._server_pid != self.server.process.pid:
            self.close()
            self._shared = self.connect()
            self._server_pid: int = self.server.process.pid
        return self._shared
