"""verify and status."""

import pytest
from localcluster import wait_until

from tests.support.capture import ITEMS_CONFIG, ITEMS_SCHEMA, bidding, repeating, status, values

SCHEMA = ITEMS_SCHEMA + "insert into items select n, 'item', n from generate_series(21, 5000) n;"


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    return make_module_cluster(ITEMS_CONFIG, SCHEMA, columns=2).start(replicas=2)


def test_writes_raise_no_false_alarm(cluster):
    churn = """
        update items set title = case title when 'on' then 'off' else 'on' end where id between 30 and 60;
        with gone as (delete from items where id = 70 returning id)
        insert into items select 70, 'item', 1 where not exists (select from gone);
    """
    with cluster.primary.connect() as writer, repeating(lambda: writer.execute(churn)), bidding(cluster):
        for _ in range(2):
            assert cluster.ctl("verify").stdout.count(": equal") == 4


def test_drift_is_listed_and_repaired(cluster):
    cluster.primary.sql(
        """
        update items set price = -1 where id = 101;
        delete from items where id = 102;
        insert into items values (9000, 'new', 1);
        delete from freshet.outbox where xid = pg_current_xact_id();
        """
    )
    with bidding(cluster):
        found = cluster.ctl("verify", check=False)
    assert found.returncode == 1
    listed = [line.strip() for line in found.stdout.splitlines() if line.startswith("    ")]
    assert sorted(listed) == sorted(['"101" differs in price', '"102" should not be there', '"9000" is missing'] * 2)
    assert "repaired" in cluster.ctl("verify", "--repair").stdout
    cluster.ctl("verify")
    assert values(cluster, "price", filter="_id IN (101, 102, 9000)") == {"101": -1, "9000": 1}


def test_a_node_that_cannot_catch_up_is_not_called_equal(cluster):
    cluster.feeders[0].stop()
    try:
        stale = cluster.ctl("verify", "--timeout", 0, check=False)
    finally:
        cluster.feeders[0].start()
    assert stale.returncode == 1 and stale.stdout.count("could not be compared") == 4


def test_status_shows_every_member_and_a_dead_one_as_dead(cluster):
    cluster.sync()
    wait_until(lambda: [feeder["status"]["state"] for feeder in status(cluster)["feeders"]] == ["active"])
    assert {node["address"]: node["column"] for node in status(cluster)["nodes"]} == {
        node.address: index % 2 for index, node in enumerate(cluster.nodes)
    }
    cluster.nodes[3].kill()
    wait_until(lambda: f"{cluster.nodes[3].address}, column 1: DEAD" in cluster.ctl("status").stdout)
    assert "is dead, and is left out" in cluster.ctl("verify").stdout


def test_the_verdict_names_rows_that_cannot_be_indexed_and_strict_fails_on_them(make_cluster):
    config = """
        [collections.items]
        source = "select id, 100 / (price - price) as price from items"
        key = "id"
        watch = [{table = "items"}]
        fields.price = "integer"
    """
    cluster = make_cluster(config, ITEMS_SCHEMA).start()
    report = cluster.ctl("verify").stdout
    assert "equal" not in report and '"7" is set aside: "division by zero"' in report
    assert "20 of 20 rows of items" in report.splitlines()[-1]
    assert cluster.ctl("verify", "--strict", check=False).returncode == 1
    cluster.primary.sql("update items set price = null")
    assert "equal" in cluster.ctl("verify", "--strict").stdout
