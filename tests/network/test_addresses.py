"""Addresses that are IPv6, that are names, that change, and that are not there yet."""

import subprocess

import pytest
from localcluster import wait_until
from localcluster.network import Network

from tests.support.capture import ITEMS_CONFIG, ITEMS_SCHEMA, status, values


@pytest.fixture
def network():
    with Network() as made:
        yield made


def ip(host, command):
    subprocess.run([*(host.prefix if host else []), "ip", *command.split()], check=True)


def with_hosts_file(host, path):
    """A prefix under which `path` is /etc/hosts. `ip netns exec` gives each command mounts of its own."""
    return [*host.prefix, "sh", "-c", 'mount --bind "$0" /etc/hosts && exec "$@"', path]


def await_datagrams(cluster):
    def fed(node):
        return node.get("/v1/status").json()["node"]["replicas"][0]["source"] == "datagrams"

    cluster.sync()
    wait_until(lambda: all(map(fed, cluster.nodes)), "datagrams to reach every node")


def members(cluster):
    return {node["name"]: node["address"] for node in status(cluster)["nodes"]}


@pytest.mark.parametrize("settings", [{"transport": "unicast"}, {"group": "ff15::70:1"}], ids=["unicast", "multicast"])
def test_a_cluster_runs_on_ipv6_alone_and_repairs_losses(make_cluster, network, settings):
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA, columns=2, interface="eth0", **settings)
    cluster.ctl("init")
    ip(None, f"address add fd77::1/64 dev {network.bridge} nodad")
    hosts = [network.add_host() for _ in range(3)]
    for number, host in enumerate(hosts, 2):
        ip(host, "-4 address flush dev eth0")
        ip(host, f"address add fd77::{number}/64 dev eth0")  # which is unusable until it is known to be no duplicate
    cluster.start_feeder(address="[fd77::2]:7479", prefix=hosts[0].prefix)
    for column, host in enumerate(hosts[1:]):
        cluster.start_node(column, "--allow-anonymous", address=f"[fd77::{column + 3}]:7480", prefix=host.prefix)
    await_datagrams(cluster)

    hosts[1].lose_udp(30, outgoing=False)

    def repaired():
        cluster.primary.sql("update items set price = price + 1")
        return hosts[1].dropped() > 3 and cluster.node.metric("freshet_subscribe_repairs_total") > 0

    wait_until(repaired, "a repair")
    assert values(cluster, "price") == dict(cluster.primary.sql("select id::text, price from items"))
    cluster.ctl("verify")


def test_an_ipv6_interface_with_an_ipv4_group_is_told_what_to_set(make_cluster):
    node = make_cluster(ITEMS_CONFIG, interface="::1").start_node()
    assert node.wait() == 2 and 'cluster.group = "ff15::70:1"' in node.log()


def test_every_program_waits_for_its_interface_and_its_address(make_cluster, network):
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA, interface="wg0")
    cluster.ctl("init")
    host = network.add_host()
    for command in ["link set eth0 down", "address flush dev eth0"]:
        ip(host, command)
    cluster.start_feeder(prefix=host.prefix)
    cluster.start_worker(address=f"{host.address}:7482", prefix=host.prefix)
    cluster.start_node(0, "--allow-anonymous", address=f"{host.address}:7480", prefix=host.prefix)
    wait_until(lambda: all("waiting: this host has no usable address" in each.log() for each in cluster.services))
    assert '"wg0"; it has 127.0.0.1 (lo)' in cluster.feeders[0].log()
    for service in cluster.services:
        assert service.stop() == 0
        service.start()
    wait_until(lambda: all(each.log().count("waiting: this host") >= 2 for each in cluster.services))

    for command in ["link set eth0 name wg0 up", f"address add {host.address}/24 dev wg0"]:
        ip(host, command)
    await_datagrams(cluster)
    cluster.workers[0].wait_ready("/healthz")


def test_a_named_node_comes_back_at_another_address_and_leaves_no_dead_member(make_cluster, network, tmp_path):
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA, columns=2, transport="unicast")
    cluster.ctl("init")
    network.add_host().start_feeder(cluster)
    steady = network.add_host().start_node(cluster, 0)
    names = tmp_path / "hosts"

    def start_at(host):
        options = ("--allow-anonymous", "--interface", "search1", "--data-dir", tmp_path / "data")
        node = cluster.start_node(1, *options, address="search1:7480", prefix=with_hosts_file(host, names))
        node.address = f"{host.address}:7480"
        return node

    first, second = network.add_host(), network.add_host()
    names.write_text(f"127.0.1.1 search1\n{first.address} search1\n")
    node = start_at(first)
    await_datagrams(cluster)
    assert members(cluster)["search1:7480"] == node.address
    node.kill()
    cluster.nodes.remove(node)

    # The name still leads to the old address, as it does until a name server has caught up.
    names.write_text(f"{first.address} search1\n")
    node = start_at(second)
    wait_until(lambda: f"which stands for {first.address}" in node.log(), "the node to wait for its name")
    names.write_text(f"{second.address} search1\n")
    await_datagrams(cluster)
    assert len(steady.ids("items", limit=100)) == 20
    assert members(cluster) == {steady.address: steady.address, "search1:7480": f"{second.address}:7480"}
    wait_until(lambda: node.get("/v1/status").json()["health"] == {"verdict": "healthy", "problems": []})

    def links_to_the_old_address():
        steady.ids("items")
        sockets = ["nsenter", f"--net=/proc/{steady.pid}/ns/net", "ss", "-Htn", "dst", first.address]
        return subprocess.check_output(sockets).splitlines()

    assert len(links_to_the_old_address()) == 0

    # Another node inherits the address of one that died.
    node.kill()
    heir = second.start_node(cluster, 1)
    cluster.sync()
    wait_until(lambda: set(members(cluster)) == {steady.address, heir.address}, "the dead member to go")


def test_with_no_host_a_program_listens_on_both_families_and_workers_stay_apart(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA).start()
    with Network() as network:
        hosts = [network.add_host() for _ in range(2)]
        for host in hosts:
            cluster.start_worker(address=":7482", prefix=host.prefix)
        wait_until(lambda: len(status(cluster)["workers"]) == 2, "both workers to be listed")
        for address in ["127.0.0.1", "[::1]"]:
            subprocess.run([*hosts[0].prefix, "curl", "-sfg", "--noproxy", "*", f"{address}:7482/healthz"], check=True)
