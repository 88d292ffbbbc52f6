"""Hosts on a bridge, between which nftables drops datagrams."""

import random

import pytest
from localcluster import wait_until
from localcluster.network import Network

from tests.support.capture import ITEMS_CONFIG, ITEMS_SCHEMA, repeating

SCHEMA = ITEMS_SCHEMA + "insert into items select n, 'item', n from generate_series(21, 2000) n"


@pytest.fixture
def spread(make_cluster):
    """spread(**settings) gives a cluster of 2 columns × 2 nodes, and the hosts of those nodes."""
    with Network() as network:

        def start(**settings):
            cluster = make_cluster(ITEMS_CONFIG, SCHEMA, columns=2, **settings)
            cluster.ctl("init")
            network.add_host().start_feeder(cluster)
            hosts = [network.add_host() for _ in range(4)]
            for number, host in enumerate(hosts):
                host.start_node(cluster, number % 2)
            cluster.sync()
            wait_until(lambda: all(replica(node)["source"] == "datagrams" for node in cluster.nodes))
            return cluster, hosts

        yield start


def replica(node):
    return node.get("/v1/status").json()["node"]["replicas"][0]


def counts(cluster, name):
    return [node.metric(f"freshet_subscribe_{name}_total") for node in cluster.nodes]


def writing(connection):
    """Bids, new listings, deletes, and titles that take several datagrams."""
    chance = random.Random(1)

    def write():
        id = chance.randrange(1, 2000)
        connection.execute("update items set price = price + 1 where id between %s and %s + 30", [id, id])
        title = chance.randbytes(chance.choice([5, 3000])).hex()
        connection.execute("delete from items where id = %s", [id + 1])
        connection.execute(
            "insert into items values (%s, %s, 0) on conflict do nothing", [chance.randrange(2500), title]
        )

    return repeating(write)


def assert_all_equal(cluster):
    assert cluster.ctl("verify").stdout.count(": equal") == 4


@pytest.mark.parametrize("transport", ["multicast", "unicast"])
def test_naks_repair_a_fifth_of_all_datagrams(spread, transport):
    cluster, hosts = spread(transport=transport)
    from_log = counts(cluster, "log_updates")
    for host in hosts:
        host.lose_udp(20)
    with cluster.primary.connect() as connection, writing(connection):
        wait_until(lambda: min(counts(cluster, "repairs")) >= 100, "NAKs to bring repairs")
    assert_all_equal(cluster)
    assert min(host.dropped() for host in hosts) >= 100 and min(counts(cluster, "naks")) > 0
    # A node that is starved of CPU for half a second turns to the log, so that may have brought a few.
    for node, before, after in zip(cluster.nodes, from_log, counts(cluster, "log_updates")):
        assert after - before < replica(node)["sequence"] / 4


def test_the_very_last_datagram_is_repaired(spread):
    cluster, hosts = spread()
    before = counts(cluster, "repairs")
    for host in hosts:
        host.split_segments()
        # Heartbeats are short, so this takes the first data and nothing after it.
        host.drop("udp length > 600 quota until 1400 bytes")
    xid = cluster.primary.write("update items set title = 'last ' || repeat('x', 800) where id = 1")
    for node in cluster.nodes:
        assert node.ids("items", q="last", after_xid=xid) == ["1"]
    assert_all_equal(cluster)
    assert sum(host.dropped() for host in hosts) == 2
    # The repair is multicast, so one node's NAK may serve the other too.
    assert sum(counts(cluster, "repairs")) - sum(before) in (1, 2)


def test_nothing_is_lost_when_the_feeder_and_a_node_are_killed_under_load_and_loss(spread):
    cluster, hosts = spread()
    for host in hosts:
        host.lose_udp(20)
    with cluster.primary.connect() as connection, writing(connection):
        for victim in (cluster.feeders[0], cluster.nodes[1], cluster.feeders[0]):
            enough = counts(cluster, "repairs")[0] + 20
            wait_until(lambda: counts(cluster, "repairs")[0] > enough, "updates to flow")
            victim.kill()
            victim.start()
            cluster.sync()
    assert_all_equal(cluster)


def test_a_node_that_hears_nothing_follows_the_log_and_says_why(spread):
    cluster, hosts = spread()
    hosts[0].drop("meta l4proto udp")
    cluster.primary.sql("update items set price = -1")
    assert_all_equal(cluster)
    wait_until(lambda: "IGMP snooping" in replica(cluster.node)["note"] and "follows the log" in cluster.node.log())
    hosts[0].heal()
    wait_until(lambda: replica(cluster.node)["source"] == "datagrams")
