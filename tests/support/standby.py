"""A streaming standby of a test's server."""

import shutil
import subprocess

from localcluster import wait_until
from localcluster.postgres import Database, postgres_program


def make_standby(primary, server):
    """Turns `server` into a standby of the primary's, and gives the same database there."""
    server.stop()
    owner = server.data.owner()
    shutil.rmtree(server.data)
    copy = [postgres_program("pg_basebackup"), "-d", primary.server.url(), "-D", server.data, "-R", "-N", "-c", "fast"]
    subprocess.run(copy, check=True, user=owner, cwd=server.directory)
    server.start()
    return Database(server, primary.name)


def as_superuser(database, statement):
    with database.connect(user="postgres") as admin:
        cursor = admin.execute(statement)
        return cursor.fetchone()[0] if cursor.description else None


def await_replay(primary, standby):
    end = as_superuser(primary, "select pg_current_wal_flush_lsn()")
    wait_until(lambda: as_superuser(standby, f"select pg_last_wal_replay_lsn() >= '{end}'"), "the standby to catch up")
