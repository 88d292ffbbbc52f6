"""What befalls the primary beside a crash. Each is a context manager, whose block is the time that the fault lasts."""

import os
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress

from localcluster import wait_until
from localcluster.postgres import postgres_program

SWAP = """
begin;
lock table items;
create table new_items (like items including all);
insert into new_items table items;
drop table items;
alter table new_items rename to items;
commit
"""
# What begins each, and what ends it.
MIGRATIONS = {
    "add a column": ("alter table items add note text default 'new'", "alter table items drop note"),
    "rename a column": ("alter table items rename title to name", "alter table items rename name to title"),
    "retype a column": ("alter table items alter price type bigint", "alter table items alter price type integer"),
    "disable triggers": ("alter table items disable trigger user", "alter table items enable trigger user"),
    "swap the table": (SWAP, "vacuum full items"),
}


def _as_superuser(cluster, statement):
    with cluster.primary.connect(user="postgres") as admin:
        return admin.execute(statement).fetchall()


@contextmanager
def migrating(cluster, name):
    begin, end = MIGRATIONS[name]
    cluster.primary.sql(begin)
    yield
    cluster.primary.sql(end)


@contextmanager
def reindexing(cluster):
    cluster.ctl("reindex", "--no-wait")
    yield


@contextmanager
def hanging(cluster):
    """The server processes of the feeders stop, while their connections stay open."""
    backends = _as_superuser(cluster, "select pid from pg_stat_activity where application_name = 'freshet-feeder'")

    def send(number):
        for (pid,) in backends:
            with suppress(ProcessLookupError):
                os.kill(pid, number)

    send(signal.SIGSTOP)
    try:
        yield
    finally:
        send(signal.SIGCONT)


@contextmanager
def failing_over(cluster, traffic, lossy):
    """A standby is promoted, and takes the primary's address. If `lossy`, it has missed the commits of the block, and
    so gives out their transaction ids again."""
    server = cluster.primary.server
    standby = server.directory / "standby"
    backup = [postgres_program("pg_basebackup"), "-d", server.url(), "-D", standby, "--no-sync", "--checkpoint=fast"]
    subprocess.run([*backup, "--no-manifest"], check=True, user=server.data.owner(), cwd=server.directory)
    yield
    traffic.losses += lossy
    server.crash()
    if not lossy:
        shutil.rmtree(standby / "pg_wal")
        (server.data / "pg_wal").rename(standby / "pg_wal")
    shutil.rmtree(server.data)
    standby.rename(server.data)
    # With no more WAL to fetch, this ends recovery as a promotion does: on a new timeline.
    (server.data / "recovery.signal").touch()
    with (server.data / "postgresql.auto.conf").open("w") as settings:
        settings.write("restore_command = 'false'\nhot_standby = off\n")
    server.start()
    wait_until(lambda: not (server.data / "recovery.signal").exists(), "the promotion")
    traffic.losses += lossy
