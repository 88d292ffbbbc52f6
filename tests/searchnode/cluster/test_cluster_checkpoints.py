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


def with_increments(make_cluster, folder):
    """Also gives the checkpoint's inode and size after each round of changes. Each clean stop writes a checkpoint."""
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA)
    cluster.primary.sql("insert into items select n, md5(n::text), 1 from generate_series(21, 900) n")
    cluster.start(replicas=0).start_node(0, "--data-dir", folder, "--checkpoint-seconds", 3600)
    cluster.sync()
    sizes = []
    for change in ["select", "update items set price = price + 7 where id < 100", "delete from items where id = 3"]:
        cluster.primary.sql(change)
        cluster.sync()
        assert cluster.node.stop() == 0
        [checkpoint] = folder.glob("*.checkpoint")
        sizes.append((checkpoint.stat().st_ino, checkpoint.stat().st_size))
        assert loads_at_restart(cluster) == 0
    cluster.node.kill()
    return cluster, checkpoint, sizes


def test_a_checkpoint_adds_what_changed_and_outlives_a_crash_while_it_does(make_cluster, tmp_path):
    cluster, checkpoint, [_, (file, before), (same_file, after)] = with_increments(make_cluster, tmp_path)
    assert file == same_file and 0 < after - before < before / 20

    checkpoint.write_bytes(checkpoint.read_bytes()[:-9])
    assert loads_at_restart(cluster) == 0
    assert cluster.node.log().count(f"is used only up to byte {before}") == 1
    cluster.node.stop()
    assert loads_at_restart(cluster) == 0
    assert cluster.node.log().count("is used only up to") == 1


def test_a_checkpoint_is_written_whole_if_it_is_gone_and_before_it_grows_large(make_cluster, tmp_path):
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA)
    cluster.primary.sql("insert into items select n, md5(n::text), 1 from generate_series(21, 900) n")
    cluster.start(replicas=0).start_node(0, "--data-dir", tmp_path / "data", "--checkpoint-seconds", 0.1)
    cluster.sync()
    checkpoint = wait_until(lambda: next((tmp_path / "data").glob("*.checkpoint"), None), "a checkpoint")
    whole = checkpoint.stat().st_size
    checkpoint.unlink()
    for _ in range(6):
        written = cluster.node.metric("freshet_checkpoint_bytes_total")
        cluster.primary.sql("update items set title = md5(title)")
        wait_until(lambda: cluster.node.metric("freshet_checkpoint_bytes_total") > written + whole / 2, "a checkpoint")
    assert checkpoint.stat().st_size < 5 * whole
    cluster.node.kill()
    assert loads_at_restart(cluster) == 0


def test_two_nodes_cannot_share_a_folder(make_cluster, tmp_path):
    cluster, _ = with_checkpoint(make_cluster, tmp_path)
    loads_at_restart(cluster)
    second = cluster.start_node(0, "--data-dir", tmp_path)
    assert second.wait() == 2 and "another node" in second.log()
