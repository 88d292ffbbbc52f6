"""Searches while one generation takes the place of another."""

from concurrent.futures import ThreadPoolExecutor

from localcluster import wait_until

from tests.support.capture import ITEMS_CONFIG, ITEMS_SCHEMA


def test_a_waiting_search_moves_to_the_next_generation(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA, columns=2).start()
    with cluster.primary.connect(autocommit=False) as writer, ThreadPoolExecutor(1) as pool:
        [(xid,)] = writer.execute("update items set price = -1 where id = 3 returning pg_current_xact_id()::text")
        found = pool.submit(cluster.node.ids, "items", filter="price < 0", after_xid=xid, timeout_ms=60_000)
        wait_until(lambda: all(node.metric("freshet_searches_waiting") for node in cluster.nodes), "it to wait")
        cluster.ctl("reindex", "--no-wait")
        wait_until(lambda: all("searches now read" in node.log() for node in cluster.nodes), "the next generation")
        writer.commit()
        assert found.result(timeout=30) == ["3"]
