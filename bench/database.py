"""PostgreSQL as all benchmarks set it up."""

import re
import subprocess

from localcluster import Database
from localcluster.postgres import postgres_program

# Commits are synchronous and durable, as by default.
SETTINGS = {"shared_buffers": "4GB", "max_wal_size": "16GB", "checkpoint_timeout": "30min", "jit": "off"}
SETTINGS |= {"maintenance_work_mem": "1GB", "random_page_cost": "1.1"}


def settle(database: Database) -> None:
    """Does the housekeeping after a load now, so that it does not fall into a measurement."""
    with database.connect(user="postgres") as admin:
        admin.execute("vacuum analyze")
        admin.execute("checkpoint")


def pgbench(database: Database, script: str, seconds: int, rate: int | None = None) -> tuple[int, float]:
    """Repeats the script on four connections, and gives the count of transactions and their rate."""
    command = [str(postgres_program("pgbench")), "-n", "-M", "prepared", "-c", "4", "-T", str(seconds), "-f", "-"]
    pace = ["-R", str(rate)] if rate else []
    # pgbench reads past a variable at the very end of a script.
    report = subprocess.check_output([*command, *pace, database.url], input=script + ";\n", text=True)
    return int(re.findall(r"processed: (\d+)", report)[0]), float(re.findall(r"tps = ([\d.]+)", report)[0])
