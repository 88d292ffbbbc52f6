"""The local embedding server with its real model, which scripts/test has fetched."""

import base64
import math
import subprocess
from array import array

import pytest
from localcluster.embedder import RUN, running_embedder

from tests.support.events import await_empty_queue

TITLES = [
    "Wool mittens",
    "Cast iron frying pan",
    "Carbon road bicycle",
    "Acoustic guitar with case and six new strings",
]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("embedder")
    with running_embedder(folder, "--cache", folder / "cache") as server:
        yield server


def embed(server, texts, **more):
    answer = server.request("POST", "/v1/embeddings", {"model": "all-MiniLM-L6-v2", "input": texts, **more})
    assert answer.status == 200, answer.text
    return [entry["embedding"] for entry in answer.json()["data"]]


def dot(one, other):
    return math.fsum(x * y for x, y in zip(one, other, strict=True))


def test_a_vector_depends_on_its_text_alone(server):
    texts = [*TITLES, "", "lamp " * 5000, "\ud800 🙂", "one two three four five six seven eight nine ten eleven"]
    texts.append(texts[-1] + " twelve")
    together = embed(server, texts)
    # A space changes no token, and gets past the cache.
    alone = [embed(server, " " + text)[0] for text in texts]
    assert [dot(one, other) for one, other in zip(together, alone)] == len(texts) * [pytest.approx(1, abs=1e-4)]
    assert embed(server, texts[::-1]) == together[::-1]
    (packed,) = embed(server, TITLES[0], encoding_format="base64")
    assert array("f", base64.b64decode(packed)).tolist() == together[0]


def test_a_wrong_request_is_refused(server):
    for body in ["{", "[]", {}, {"input": []}, {"input": [1]}, {"input": [["a"]]}, {"input": 2049 * ["a"]}]:
        assert server.request("POST", "/v1/embeddings", body).status == 400, body
    other = server.request("POST", "/v1/embeddings", {"input": "a", "model": "e5-small-v2"})
    assert other.status == 404 and "all-MiniLM-L6-v2" in other.text


def test_a_folder_without_a_model_is_named(tmp_path):
    done = subprocess.run([RUN, "--model", tmp_path], capture_output=True, text=True)
    assert done.returncode == 1 and str(tmp_path) in done.stderr and "tokenizer.json" in done.stderr


def test_documents_get_vectors_that_mean_something(server, make_cluster):
    config = f"""
        [embedders.mini]
        url = "{server.url}/v1/embeddings"
        model = "all-MiniLM-L6-v2"
        [collections.items]
        table = "items"
        fields.title = "text"
        fields.meaning = {{ type = "vector", dimensions = 384, embedder = "mini", from = ["title"] }}"""
    cluster = make_cluster(config, "create table items (id serial primary key, title text)")
    cluster.primary.sql("insert into items (title) select unnest(%s::text[])", [TITLES])
    cluster.start().start_worker()
    await_empty_queue(cluster)
    docs = [hit["doc"] for hit in cluster.node.search("items", fields="*,meaning", after_xid=cluster.sync())["hits"]]
    queries = ["something to keep my hands warm", "for cooking eggs", "a fast bike", "musical instrument"]
    nearest = [max(docs, key=lambda doc: dot(doc["meaning"], query))["title"] for query in embed(server, queries)]
    assert nearest == TITLES
