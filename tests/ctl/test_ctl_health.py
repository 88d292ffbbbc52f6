"""The verdict on health, in `freshetctl status`, `status --check` and what the console shows."""

import json

from localcluster import wait_until

from tests.support import alerts
from tests.support.capture import ITEMS_CONFIG, ITEMS_SCHEMA, status

WORK = """
[consumers.divide]
events = ["divide"]
sql = "select 1 / $1::int"
max_attempts = 1

[consumers.stubborn]
events = ["stubborn"]
sql = "select 1 / $1::int"
backoff = "1h"
max_backoff = "1h"

[jobs.probe]
every = "1s"
sql = "select 1 / price from items where id = 1"
max_attempts = 1
"""
DIVIDING = """
[collections.items]
source = "select id, 100 / price as price from items"
key = "id"
watch = [{table = "items"}]
fields.price = "integer"
"""


def console(node):
    return node.get("/v1/status").json()


def codes(health):
    return {problem["code"] for problem in health["problems"]}


def await_health(cluster, verdict, *expected):
    """Waits until a node and both forms of the command say exactly this. Gives the text of `--check`."""

    def agreed():
        shown = console(cluster.node)["health"]
        assert (shown["verdict"], codes(shown)) == (verdict, set(expected)), shown
        told = json.loads(cluster.ctl("status", "--json", check=False).stdout)["health"]
        assert (told["verdict"], codes(told)) == (verdict, set(expected)), told
        checked = cluster.ctl("status", "--check", check=False)
        assert checked.stdout.startswith(f"health: {verdict}\n") and checked.returncode == (verdict != "healthy")
        return checked.stdout

    return wait_until(agreed, f"the verdict {verdict} {expected}")


def test_the_only_worker_s_end_adds_a_problem_and_takes_none_away(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG + WORK, ITEMS_SCHEMA).start()
    await_health(cluster, "critical", "no_worker")
    worker = cluster.start_worker()
    await_health(cluster, "healthy")

    cluster.primary.sql("select freshet.emit('divide', '0'); update items set price = 0 where id = 1")
    assert "Job probe failed: division by zero" in await_health(cluster, "degraded", "dead_letters", "job_failed")
    [letter] = console(cluster.node)["workers"][0]["status"]["dead_letters"]
    assert (letter["consumer"], letter["key"]) == ("divide", "0") and "division by zero" in letter["error"]
    worker.kill()
    await_health(cluster, "critical", "no_worker", "dead_letters", "job_failed")

    cluster.primary.sql("delete from freshet.dead_letters; update items set price = 1 where id = 1")
    successor = cluster.start_worker()
    await_health(cluster, "healthy")
    assert sorted(worker["state"] for worker in status(cluster)["workers"]) == ["replaced", "running"]
    successor.stop()
    await_health(cluster, "critical", "no_worker")


def test_a_consumer_that_fails_on_every_event_is_a_problem_before_any_is_dead(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG + WORK, ITEMS_SCHEMA).start()
    cluster.start_worker()
    cluster.primary.sql("select freshet.emit('stubborn', '0')")
    report = await_health(cluster, "degraded", "consumer_failing")
    assert "Consumer stubborn has failed on 1 of 1 queued event: division by zero" in report


def test_a_pulled_consumer_needs_no_worker_and_is_judged_without_one(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG + '[consumers.mailer]\nevents = ["*"]\nmax_attempts = 1', ITEMS_SCHEMA).start()
    await_health(cluster, "healthy")
    cluster.primary.sql("select freshet.emit('sold', '1')")
    cluster.primary.sql("select freshet.nack(receipt, 'no address') from freshet.receive('mailer')")
    assert "Consumer mailer has 1 dead letter" in await_health(cluster, "degraded", "dead_letters")


def test_an_alert_needs_a_worker(make_cluster):
    await_health(make_cluster(alerts.CONFIG, alerts.SCHEMA).start(), "critical", "no_worker")


def test_a_generation_that_is_being_copied_is_no_problem(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA).start()
    await_health(cluster, "healthy")
    cluster.feeders[0].kill()
    cluster.primary.sql(
        """update freshet_search.member set status = jsonb_set(status::jsonb, '{collections, 1}',
           '{"name": "items", "generation": "1", "stall": "copying from the served generation, at document 9"}')::json
           where role = 'feeder'"""
    )
    told = status(cluster)
    assert len(told["feeders"][0]["status"]["collections"]) == 2 and "reindex_stalled" not in codes(told["health"])


def test_set_aside_rows_stalls_and_drift_are_named(make_cluster):
    cluster = make_cluster(DIVIDING, ITEMS_SCHEMA)
    cluster.env["FRESHET_AUDIT_RATE"] = "10000"
    cluster.start()

    def audit():
        return console(cluster.node)["feeders"][0]["status"]["audit"]

    cluster.primary.sql("update items set price = 0 where id = 7")
    await_health(cluster, "degraded", "rows_set_aside")
    wait_until(lambda: audit()["set_aside"] == [{"collection": "items", "id": "7", "problem": "division by zero"}])
    cluster.primary.sql("update items set price = 7 where id = 7")
    await_health(cluster, "healthy")

    cluster.primary.sql(
        "update items set price = 1 where id = 9; delete from freshet.outbox where xid = pg_current_xact_id()"
    )
    assert "drift in 1 document of items" in await_health(cluster, "degraded", "drift")
    assert '"9" differs in price' in cluster.ctl("status").stdout

    cluster.primary.sql("alter table items rename price to cost")
    assert '"price" does not exist' in await_health(cluster, "critical", "collection_stalled", "drift")


def test_a_dead_feeder_is_a_problem_only_until_another_does_its_job(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA).start(replicas=2)
    await_health(cluster, "healthy")
    cluster.feeders[0].kill()
    cluster.nodes[1].kill()
    await_health(cluster, "critical", "no_feeder", "stale", "node_down")
    cluster.start_feeder()
    await_health(cluster, "degraded", "node_down")
    cluster.nodes[1].start()
    await_health(cluster, "healthy")
    assert sorted(feeder["state"] for feeder in status(cluster)["feeders"]) == ["active", "replaced"]


def test_without_the_search_db_a_node_shows_its_own_lag_and_vouches_for_no_other(make_cluster, make_postgres):
    server = make_postgres()
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA, searchdb=server.create_database()).start(replicas=2)
    await_health(cluster, "healthy")
    server.stop()
    wait_until(lambda: codes(console(cluster.node)["health"]) == {"searchdb_unreadable", "stale"})
    nodes = {node["address"]: node for node in console(cluster.node)["nodes"]}
    assert nodes[cluster.node.address]["status"]["replicas"][0]["lag_ms"] > 5000
    assert nodes[cluster.nodes[1].address]["state"] == "unknown"
    checked = cluster.ctl("status", "--check", check=False)
    assert checked.returncode == 1 and "critical: The search DB cannot be read" in checked.stdout
    server.start()
    await_health(cluster, "healthy")


def test_a_node_with_a_wrong_url_shows_the_real_error(make_cluster, database):
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA)
    for name, words in [
        ("typo", 'database "typo" does not exist'),
        (database.name, f"the database {database.name} at"),
    ]:
        cluster.env["FRESHET_SEARCHDB_URL"] = database.server.url(name, "owner")
        node = cluster.start_node()
        wait_until(lambda: words in console(node)["health"]["problems"][0]["detail"], words)
        assert codes(console(node)["health"]) == {"searchdb_unreadable"}
