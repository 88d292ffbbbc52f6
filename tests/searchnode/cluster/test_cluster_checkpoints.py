"""Restarts from --data-dir."""

import shutil

import pytest
from localcluster import wait_until

from tests.support.capture import ITEMS_CONFIG, ITEMS_SCHEMA, assert_prices_match


def with_checkpoint(make_cluster, folder):
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA).start(replicas=0)
    cluster.start_node(0, "--data-dir", folder)
    cluster.sync()
    checkpoint = wait_until(lambda: next(folder.glob("*.checkpoint"), None), "a checkpoint")
    cluster.node.kill()
    cluster.primary.sql("update items set price = -id where id < 5; delete from items where id = 9")
    return cluster, checkpoint


def loads_at_restart(cluster):
    cluster.node.start()
    cluster.sync()
    assert_prices_match(cluster)
    return cluster.node.metric("freshet_subscribe_loads_total")


def test_a_killed_node_goes_on_from_its_checkpoint(make_cluster, tmp_path):
    cluster, checkpoint = with_checkpoint(make_cluster, tmp_path)
    assert checkpoint.stat().st_mode & 0o077 == 0
    assert loads_at_restart(cluster) == 0


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[:-9], lambda data: data[:-40] + bytes([data[-40] ^ 1]) + data[-39:], lambda data: b"PK\x03\x04"],
    ids=["cut short", "a flipped bit", "another kind of file"],
)
def test_a_damaged_checkpoint_is_set_aside(make_cluster, tmp_path, damage):
    cluster, checkpoint = with_checkpoint(make_cluster, tmp_path)
    damaged = damage(checkpoint.read_bytes())
    checkpoint.write_bytes(damaged)
    assert loads_at_restart(cluster) == 1
    assert (tmp_path / "checkpoint.set-aside").read_bytes() == damaged and "set aside" in cluster.node.log()


def test_another_cluster_s_checkpoint_is_set_aside_whatever_its_name(make_cluster, tmp_path):
    _, foreign = with_checkpoint(make_cluster, tmp_path / "other")
    cluster, checkpoint = with_checkpoint(make_cluster, tmp_path / "own")
    shutil.copy(foreign, checkpoint)
    shutil.copy(foreign, checkpoint.parent)
    assert loads_at_restart(cluster) == 1
    assert cluster.node.log().count("is set aside") == 2


def test_two_nodes_cannot_share_a_folder(make_cluster, tmp_path):
    cluster, _ = with_checkpoint(make_cluster, tmp_path)
    loads_at_restart(cluster)
    second = cluster.start_node(0, "--data-dir", tmp_path)
    assert second.wait() == 2 and "another node" in second.log()
