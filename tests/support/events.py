"""Ways to look at a cluster's events."""

import json
from typing import Any

from localcluster import Cluster, wait_until

PULLED = '\n[consumers.all]\nevents = ["*"]\n'


def event(name: str, on: str, table: str = "items", **options: object) -> str:
    """An entry of [[events]]."""
    keys = {"name": name, "table": table, "on": on, **options}
    return "\n[[events]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())


def raised_by(cluster: Cluster, sql: str) -> list[tuple[str, str]]:
    """The names and keys of the events that `sql` adds to an emptied queue, sorted."""
    cluster.primary.sql("delete from freshet.queue")
    cluster.primary.sql(sql)
    return sorted(cluster.primary.sql("select name, key from freshet.queue"))


def dead_letters(cluster: Cluster, *consumer: str) -> Any:
    return json.loads(cluster.ctl("events", "dead", *consumer, "--json").stdout)


def await_empty_queue(cluster: Cluster) -> None:
    wait_until(lambda: cluster.primary.value("select count(*) from freshet.queue") == 0, "the queue to drain", 120)


def worker_status(cluster: Cluster) -> Any:
    """What the only worker says of itself."""
    (worker,) = json.loads(cluster.ctl("status", "--json", check=False).stdout)["workers"] or [{"status": None}]
    assert worker["status"]
    return worker["status"]
