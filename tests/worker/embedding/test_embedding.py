"""Texts on their way to an embedder, and vectors on their way back."""

import itertools
import json
import threading
import time

import pytest
from localcluster import wait_until

from tests.support.embedder import Embedder, entries_for, vector_of
from tests.support.events import await_empty_queue, dead_letters, worker_status

SCHEMA = "create table items (id int primary key, title text, price int default 1)"
CONFIG = """
[embedders.mini]
url = "{url}"
model = "tiny"
api_key = "sesame"
batch = 8
timeout = "2s"
lease = "1s"
backoff = "20ms"
max_backoff = "100ms"
max_attempts = 2

[collections.items]
table = "items"
[collections.items.fields]
title = "text"
price = "integer"
meaning = {{ type = "vector", dimensions = 4, embedder = "mini", from = ["title"] }}
"""
CONSUMER = "embedders.mini"
IDS = itertools.count(1)


@pytest.fixture(scope="module")
def server():
    with Embedder() as embedder:
        yield embedder


@pytest.fixture(scope="module")
def cluster(make_module_cluster, server):
    cluster = make_module_cluster(CONFIG.format(url=server.url), SCHEMA, columns=2).start()
    cluster.start_worker()
    return cluster


@pytest.fixture
def embedder(server, cluster):
    yield server
    server.answer = entries_for
    await_empty_queue(cluster)
    assert dead_letters(cluster) == []
    server.requests.clear()


def add(cluster, *titles):
    ids = [next(IDS) for _ in titles]
    cluster.primary.write("insert into items select * from unnest(%s::int[], %s::text[])", [ids, list(titles)])
    return {str(id): title for id, title in zip(ids, titles)}


def numbered(cluster, noun, count):
    return add(cluster, *(f"{noun} {n}" for n in range(count)))


def vectors(cluster, ids):
    hits = cluster.node.search("items", fields="meaning", limit=1000, after="now", timeout_ms=30_000)["hits"]
    return {hit["id"]: hit["doc"]["meaning"] for hit in hits if hit["id"] in ids}


def await_vectors(cluster, texts):
    expected = {id: vector_of(text) for id, text in texts.items()}
    wait_until(lambda: vectors(cluster, texts) == expected, "the vectors")


def consumer_state(cluster):
    (state,) = worker_status(cluster)["consumers"]
    return state


def await_problem(cluster, words):
    wait_until(lambda: words in (consumer_state(cluster)["problem"] or ""), f"a problem with {words}")


def test_no_text_is_paid_for_twice(cluster, embedder):
    lamps = numbered(cluster, "lamp", 30)
    await_vectors(cluster, lamps)
    assert max(len(request["input"]) for request in embedder.requests) == 8
    assert {(request["model"], request["authorization"]) for request in embedder.requests} == {
        ("tiny", "Bearer sesame")
    }
    twin = add(cluster, "lamp 7")
    assert vectors(cluster, twin) == {id: vector_of("lamp 7") for id in twin}

    cluster.primary.write("update items set price = price + 1")
    for service in cluster.feeders + cluster.workers:
        service.stop()
        service.start()
    cluster.ctl("reindex")
    cluster.sync()
    assert vectors(cluster, lamps) == {id: vector_of(text) for id, text in lamps.items()}
    await_empty_queue(cluster)
    assert sorted(embedder.texts) == sorted(lamps.values())
    cluster.ctl("verify")


def test_while_it_is_down_words_work_and_no_old_vector_stays(cluster, embedder):
    vases = numbered(cluster, "vase", 20)
    await_vectors(cluster, vases)
    embedder.stop()
    try:
        cluster.primary.write("update items set title = 'blue ' || title where title like 'vase%'")
        assert cluster.node.search("items", q="blue", after="now")["total"] == 20
        for _ in range(3):
            cluster.primary.write("update items set price = price + 1")
            assert vectors(cluster, vases) == dict.fromkeys(vases)
        await_problem(cluster, "connect")
        wait_until(lambda: cluster.workers[0].metric("freshet_events_queued", consumer=CONSUMER) == 20)
        (state,) = json.loads(cluster.ctl("status", "--json", check=False).stdout)["consumers"]
        assert (state["name"], state["kind"], state["queued"], state["dead"]) == (CONSUMER, "embedder", 20, 0)
        cluster.feeders[0].kill()
        cluster.feeders[0].start()
    finally:
        embedder.start()
    await_vectors(cluster, {id: "blue " + title for id, title in vases.items()})
    assert len(embedder.texts) == 40
    wait_until(lambda: consumer_state(cluster)["problem"] is None)


def test_a_text_that_changes_while_it_is_embedded_gets_the_vector_of_the_last(cluster, embedder):
    gate = threading.Event()
    embedder.answer = lambda texts: (texts != ["draft"] or gate.wait()) and entries_for(texts)
    (id,) = add(cluster, "draft")
    wait_until(lambda: "draft" in embedder.texts)
    cluster.primary.write(f"update items set title = 'final' where id = {id}")
    await_vectors(cluster, {id: "final"})
    gate.set()
    await_empty_queue(cluster)
    assert vectors(cluster, [id]) == {id: vector_of("final")}


def test_a_slow_embedder_gets_smaller_batches_and_leases_are_kept(cluster, embedder):
    def slowly(texts):
        time.sleep(3 if len(texts) > 4 else 1.2 if "tent 0" in texts else 0)
        return entries_for(texts)

    embedder.answer = slowly
    await_vectors(cluster, numbered(cluster, "tent", 8))
    assert sum("tent 0" in request["input"] and len(request["input"]) <= 4 for request in embedder.requests) == 1


def test_a_rate_limit_is_waited_out_and_kills_nothing(cluster, embedder):
    arrivals = []

    def limited(texts):
        arrivals.append(time.monotonic())
        return (429, {"Retry-After": "1"} if len(arrivals) == 1 else {}) if len(arrivals) < 6 else entries_for(texts)

    embedder.answer = limited
    await_vectors(cluster, add(cluster, "radio"))
    assert len(arrivals) == 6 and arrivals[1] - arrivals[0] > 0.99


def test_vectors_in_another_order_reach_their_own_documents(cluster, embedder):
    embedder.answer = lambda texts: entries_for(texts)[::-1]
    await_vectors(cluster, numbered(cluster, "chair", 20))


@pytest.mark.parametrize(
    "answer, words",
    [
        (lambda texts: entries_for(texts, 5), "5 dimensions, but the field has 4"),
        (lambda texts: entries_for(texts)[1:], "0 vectors for 1 texts"),
        (lambda texts: [entry | {"index": 1} for entry in entries_for(texts)], "index"),
        (lambda texts: [{"embedding": [1, 2, 3, float("nan")]} for _ in texts], "no JSON"),
        (lambda texts: (401, {}), "HTTP status 401"),
    ],
    ids=["size", "count", "order", "nan", "key"],
)
def test_nothing_of_a_wrong_answer_is_stored(cluster, embedder, answer, words):
    embedder.answer = answer
    items = numbered(cluster, words, 3)
    await_problem(cluster, words)
    assert vectors(cluster, items) == dict.fromkeys(items)
    embedder.answer = entries_for
    await_vectors(cluster, items)


def test_only_the_text_that_is_refused_becomes_a_dead_letter(cluster, embedder):
    embedder.answer = lambda texts: (500, {}) if any("poison" in text for text in texts) else entries_for(texts)
    items = add(cluster, *(f"{'poison' if n in (3, 11) else 'bag'} {n}" for n in range(20)))
    bad = sorted(id for id, title in items.items() if "poison" in title)
    await_vectors(cluster, {id: title for id, title in items.items() if id not in bad})
    await_empty_queue(cluster)
    cluster.primary.write("update items set price = price + 1")
    assert vectors(cluster, bad) == dict.fromkeys(bad)
    dead = sorted(dead_letters(cluster), key=lambda letter: letter["key"])
    assert [(letter["name"], letter["key"], letter["attempts"]) for letter in dead] == [
        ("items.meaning", id, 2) for id in bad
    ]
    assert "HTTP status 500" in dead[0]["error"]

    embedder.answer = entries_for
    cluster.ctl("events", "replay", CONSUMER, "--id", dead[0]["id"])
    await_vectors(cluster, {bad[0]: items[bad[0]]})
    assert cluster.ctl("events", "discard", CONSUMER, "--all").stdout == "discarded 1 event\n"
    cluster.primary.write("update items set price = price + 1")
    await_vectors(cluster, items)


def test_pruning_keeps_what_documents_have(cluster, embedder):
    items = numbered(cluster, "teapot", 5)
    await_vectors(cluster, items)
    cluster.ctl("prune-embeddings")
    cluster.primary.write("delete from items where title in ('teapot 0', 'teapot 1')")
    assert "would delete 2 vectors" in cluster.ctl("prune-embeddings", "--dry-run").stdout
    assert "deleted 2 vectors" in cluster.ctl("prune-embeddings").stdout
    distinct = cluster.primary.value("select count(distinct title) from items")
    assert cluster.primary.value("select count(*) from freshet.embeddings") == distinct
    cluster.ctl("verify")


JOINED = """
create table shops (id int primary key, name text);
create table lines (shop int, sku text, title text, tags text[], specs jsonb, primary key (shop, sku));
insert into shops values (1, 'Attic'), (2, null);
insert into lines values
  (1, 'a"b,{}', ' it''s \\ "é" ', '{x,y z}', '{"size": "M", "for": ["cats"]}'),
  (2, 'blank', E' \\n', '{}', '{}'), (2, 'long', 'x' || repeat('é', 9000), null, 'null');
"""
JOINED_CONFIG = """
[embedders.e5]
url = "${URL}"
model = "small"
document_prefix = "it's: "
send_dimensions = true
max_attempts = 1

[collections.items]
source = "select l.*, s.name from lines l join shops s on s.id = l.shop"
key = ["shop", "sku"]
[collections.items.fields]
title = "text"
tags = "keyword"
specs = "attributes"
seller = { type = "keyword", column = "name" }
meaning = { type = "vector", dimensions = 4, embedder = "e5", from = ["title", "seller", "tags", "specs"] }
"""


def test_the_text_of_a_joined_row_and_a_change_of_model(make_cluster):
    with Embedder() as embedder:
        cluster = make_cluster(JOINED_CONFIG, JOINED)
        cluster.ctl("init")  # which needs no URL
        cluster.env["URL"] = embedder.url
        worker = cluster.start().start_worker()
        ids = {json.loads(id)[1]: id for id in cluster.node.ids("items")}
        text = "it's: it's \\ \"é\"\n{}\nx, y z\nfor: cats, size: M"
        long = "it's: x" + 3996 * "é" + "\ufffd"
        await_vectors(cluster, {ids['a"b,{}']: text.format("Attic"), ids["long"]: long})
        cluster.primary.write("update shops set name = 'Loft' where id = 1")
        await_vectors(cluster, {ids['a"b,{}']: text.format("Loft")})
        assert vectors(cluster, [ids["blank"]]) == {ids["blank"]: None}
        assert len(embedder.texts) == 3 and embedder.requests[0]["dimensions"] == 4

        cluster.configure(JOINED_CONFIG.replace('"small"', '"large"'))
        assert cluster.ctl("init", "--check", check=False).returncode == 1
        cluster.ctl("reindex")
        dead = wait_until(lambda: len(dead_letters(cluster)) == 2 and dead_letters(cluster))
        assert 'made for the model "large"' in dead[0]["error"] and len(embedder.texts) == 3
        worker.stop()
        worker.start()
        cluster.ctl("events", "replay", "embedders.e5", "--all")
        await_vectors(cluster, {ids["long"]: long})
        assert embedder.requests[-1]["model"] == "large"
        cluster.stop()
        cluster.ctl("uninstall")
        assert cluster.primary.value("select to_regnamespace('freshet')") is None


def test_a_new_text_goes_before_the_backlog_of_a_scan(make_cluster):
    with Embedder() as embedder:
        schema = SCHEMA + "; insert into items select -n, 'old ' || n from generate_series(1, 100) n"
        cluster = make_cluster(CONFIG.format(url=embedder.url), schema).start()
        add(cluster, "new")
        wait_until(lambda: cluster.primary.value("select count(*) from freshet.queue") == 101)
        cluster.start_worker()
        await_empty_queue(cluster)
        assert embedder.texts.index("new") < 50


@pytest.mark.parametrize(
    "old, new, words",
    [
        ('embedder = "mini"', 'embedder = "mimi"', 'no [embedders.mimi]; did you mean "mini"'),
        ('["title"]', '["titel"]', 'did you mean "title"'),
        ('["title"]', '["meaning"]', "is not a text"),
        ('model = "tiny"', "", "model"),
        ("batch = 8", "batch = 0", "batch"),
    ],
)
def test_a_wrong_config_is_named(make_cluster, old, new, words):
    done = make_cluster(CONFIG.format(url="http://127.0.0.1:1/").replace(old, new), SCHEMA).ctl("init", check=False)
    assert done.returncode == 2 and words in done.stderr
