"""Searches as server-sent events."""

import socket
from contextlib import ExitStack

import pytest
from localcluster import wait_until

from tests.support.capture import ITEMS_SCHEMA, repeating
from tests.support.live import Live

CONFIG = """
[http]
max_live = 6

[collections.items]
table = "items"
expires = "ends_at"
fields = { title = "text", price = "integer", ends_at = "timestamp" }

[collections.plain]
table = "items"
fields = { title = "text", price = "integer" }
"""


@pytest.fixture(scope="module")
def running(make_module_cluster):
    return make_module_cluster(CONFIG, ITEMS_SCHEMA + "alter table items add ends_at timestamptz", columns=2).start()


@pytest.fixture
def cluster(running):
    wait_until(lambda: running.node.metric("freshet_live_subscribers") == 0, "earlier subscribers to leave")
    running.sync()
    return running


def ids(result):
    return [hit["id"] for hit in result["hits"]]


def test_each_change_of_the_result_is_pushed_from_whichever_column(cluster):
    with Live(cluster.node, "plain", q="item", sort="price:desc", limit=1) as live:
        assert live.response.headers["Content-Type"] == "text/event-stream"
        assert ids(live.next()[1]) == ["20"]
        for id in range(1, 11):
            cluster.primary.sql("update items set price = 0 where id = 15")  # changes no result, and pushes none
            cluster.primary.sql("update items set price = %s where id = %s", [100 + id, id])
            assert ids(live.next()[1]) == [str(id)]
        cluster.primary.sql("delete from items where id = 10")
        assert ids(live.next()[1]) == ["9"]


def test_a_word_that_comes_to_exist_and_a_listing_that_expires_are_pushed(cluster):
    with Live(cluster.node, q="gramophone") as live:
        assert live.next()[1]["total"] == 0
        cluster.primary.sql("insert into items values (50, 'gramophones', 1, null)")
        assert ids(live.next()[1]) == ["50"]
        cluster.primary.sql("update items set ends_at = now() + interval '0.5 s' where id = 50")
        live.until(lambda result: result["total"] == 0)


def test_a_quiet_stream_has_a_heartbeat_that_a_page_can_see(cluster):
    with Live(cluster.node, "plain", heartbeat_ms=1000) as live:
        assert [live.next()[0] for _ in range(3)] == ["result", "heartbeat", "heartbeat"]
    with Live(cluster.node, heartbeat_ms="often") as live:
        assert live.response.status == 400


def test_a_burst_is_coalesced_and_ends_with_the_truth(cluster):
    with Live(cluster.node, "plain", filter="_id = 1") as live:
        live.next()
        burst = "do $$ begin for n in 1..2000 loop update items set price = -n where id = 1; commit; end loop; end $$"
        cluster.primary.sql(burst)
        assert len(live.until(lambda result: result["hits"][0]["doc"]["price"] == -2000)) < 1000


def test_subscribers_are_bounded_and_a_bad_search_is_a_400(cluster):
    with Live(cluster.node, filter="prise = 1") as bad:
        assert bad.response.status == 400
    wait_until(lambda: cluster.node.metric("freshet_live_subscribers") == 0)
    with ExitStack() as stack:
        streams = [stack.enter_context(Live(cluster.node)).response for _ in range(7)]
        assert [stream.status for stream in streams] == [200] * 6 + [503]
        assert streams[-1].headers["Retry-After"]
        wait_until(lambda: cluster.node.metric("freshet_live_searches") == 1, "equal searches to be shared")


def test_a_subscriber_that_does_not_read_is_dropped_and_harms_no_other(cluster):
    cluster.primary.sql("insert into items values (60, repeat('long ', 100000), 0, null)")
    host, port = cluster.node.address.split(":")
    with Live(cluster.node, "plain", filter="_id = 2") as other, socket.create_connection((host, int(port))) as slow:
        slow.sendall(b"GET /v1/collections/plain/live?filter=_id%3D60 HTTP/1.1\r\n\r\n")
        wait_until(lambda: cluster.node.metric("freshet_live_subscribers") == 2)
        with cluster.primary.connect() as writer:
            with repeating(lambda: writer.execute("update items set price = price + 1 where id = 60"), pause=0.02):
                wait_until(lambda: cluster.node.metric("freshet_live_subscribers") == 1, "the slow one to be dropped")
        cluster.primary.sql("update items set price = 777 where id = 2")
        other.until(lambda result: result["hits"][0]["doc"]["price"] == 777)


def test_a_lost_column_is_told_and_the_stream_goes_on_when_it_returns(cluster):
    with Live(cluster.node, "plain", filter="price = 888") as live:
        live.next()
        cluster.nodes[1].kill()
        name, problem = live.next()
        assert (name, problem["status"]) == ("problem", 503)
        cluster.primary.sql("update items set price = 888 where id <= 8")
        cluster.nodes[1].start()
        live.until(lambda result: result["total"] == 8)
