"""Fixtures for the tests with real processes. Run them with scripts/test, which gives them a network of their own."""

import ctypes
import os
import signal
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from localcluster import Cluster, Postgres, Process, free_port, wait_until

SHARED = Path(__file__).resolve().parents[2] / "shared"
SERVER_SETTINGS = {"listen_addresses": "127.0.0.1", "shared_buffers": "64MB"}
# The audit would repair, and so hide, what the tests of capture look for. Its own tests turn it on.
os.environ.setdefault("FRESHET_AUDIT_RATE", "0")


def enter_own_network():
    """Chromium ends its requests with ERR_NETWORK_CHANGED whenever an address comes or goes, as they do while another
    of pytest's workers sets up hosts."""
    clone_newnet = 0x40000000
    if ctypes.CDLL(None, use_errno=True).unshare(clone_newnet) != 0:
        raise OSError(ctypes.get_errno(), "cannot make a network namespace; run the tests with scripts/test")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


def pytest_configure(config):
    if hasattr(config, "workerinput"):
        enter_own_network()
    routes = Path("/proc/net/route").read_text().splitlines()[1:]
    if any(line.split()[0] != "lo" and line.split()[1] == "00000000" for line in routes):
        raise pytest.UsageError(
            "these tests send datagrams: run them with scripts/test, which keeps those on this host"
        )


@pytest.fixture(scope="session")
def shared():
    """The folder of real data beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip(f"needs the real data in {SHARED}")
    return SHARED


@pytest.fixture(scope="session")
def postgres():
    """A server for all tests of this worker; a test that stops or crashes one takes `make_postgres`."""
    with Postgres(SERVER_SETTINGS, durable=False) as server:
        yield server


@pytest.fixture
def make_postgres():
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(Postgres(SERVER_SETTINGS | settings, durable=False))


@pytest.fixture
def database(postgres):
    made = postgres.create_database()
    yield made
    made.drop()


@pytest.fixture
def pgbouncer(postgres):
    """The port of a PgBouncer in transaction mode."""
    port = free_port()
    config = postgres.directory / "pgbouncer.ini"
    config.write_text(
        f"[databases]\n* = host={postgres.directory} port={postgres.port} user=owner\n[pgbouncer]\n"
        f"listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\npool_mode = transaction\n"
    )
    user = postgres.data.owner() if os.geteuid() == 0 else None  # it refuses to run as root
    process = Process(["pgbouncer", config], postgres.directory / f"pgbouncer{port}.log", user=user)
    wait_until(lambda: "process up" in process.log(), "PgBouncer to start")
    yield port
    process.stop()


def end_cluster(cluster):
    """Shows the logs, which pytest keeps for a failed test, and fails one during which a program crashed."""
    for service in cluster.services:
        service.stop()
        print(f"--- {service.log_path.name}\n{service.log()[-3000:]}")
    for service in cluster.services:
        assert service.exit_code >= 0 or service.exit_code in (-signal.SIGKILL, -signal.SIGTERM), service.log_path.name
        assert "Sanitizer" not in service.log() and "runtime error:" not in service.log(), service.log()


@contextmanager
def cluster_maker(postgres, tmp_path_factory):
    with ExitStack() as stack:

        def make(config, schema="", primary=None, searchdb=None, **settings):
            if primary is None:
                primary = postgres.create_database()
                stack.callback(primary.drop)
            if schema:
                primary.sql(schema)
            cluster = Cluster(tmp_path_factory.mktemp("cluster"), primary, searchdb)
            cluster.configure(config, **settings)
            stack.callback(end_cluster, cluster)
            return cluster

        yield make


@pytest.fixture
def make_cluster(postgres, tmp_path_factory):
    """make_cluster(config, schema_sql, columns=2) gives a Cluster on a fresh database; `.start()` runs it."""
    with cluster_maker(postgres, tmp_path_factory) as make:
        yield make


@pytest.fixture(scope="module")
def make_module_cluster(postgres, tmp_path_factory):
    """The same, for a cluster that the tests of one file share."""
    with cluster_maker(postgres, tmp_path_factory) as make:
        yield make
