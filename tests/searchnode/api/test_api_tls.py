"""HTTPS, and a certificate that is renewed while the node runs."""

import http.client
import json
import socket
import ssl
import subprocess

import pytest
from localcluster import wait_until

from tests.support.capture import ITEMS_CONFIG, ITEMS_SCHEMA


def issue(folder, name):
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=node -days 1".split()
    files = ["-out", folder / f"{name}.crt", "-keyout", folder / f"{name}.key"]
    subprocess.run([*command, "-addext", "subjectAltName=IP:127.0.0.1", *files], check=True, capture_output=True)
    return ssl.create_default_context(cafile=folder / f"{name}.crt")


def get(node, trust, target):
    connection = http.client.HTTPSConnection(node.address, context=trust, timeout=60)
    connection.request("GET", target)
    return connection.getresponse()


@pytest.fixture
def secured(make_cluster, tmp_path):
    trust = issue(tmp_path, "node")
    config = f'[http]\ntls_cert = "{tmp_path}/node.crt"\ntls_key = "{tmp_path}/node.key"\n' + ITEMS_CONFIG
    schema = ITEMS_SCHEMA + "update items set title = repeat('long ', 100000) where id = 20"
    cluster = make_cluster(config, schema, columns=2).start(replicas=0)
    for column in range(2):
        cluster.start_node(column)
    wait_until(lambda: get(cluster.node, trust, "/v1/collections/items/search").status == 200)
    return cluster, trust


def test_clients_need_tls_while_probes_and_the_cluster_go_on(secured):
    cluster, trust = secured
    answer = json.load(get(cluster.node, trust, "/v1/collections/items/search?limit=20"))
    assert len(answer["hits"]) == 20 and max(len(hit["doc"]["title"]) for hit in answer["hits"]) == 500_000
    for path in ("/v1/collections/items/search", "/metrics", "/"):
        assert cluster.node.get(path).json()["code"] == "tls_required"
    assert cluster.node.get("/readyz").status == 200
    cluster.ctl("verify")

    live = get(cluster.node, trust, "/v1/collections/items/live?filter=price%3D777")
    cluster.primary.sql("update items set price = 777 where id = 3")
    assert any(b'"total":1' in line for line in live)
    cluster.node.stop()
    assert b"this node is stopping" in live.read()


def test_nothing_older_than_tls_1_2_is_spoken(secured):
    cluster, _ = secured
    command = ["openssl", "s_client", "-connect", cluster.node.address, "-cipher", "ALL:@SECLEVEL=0"]
    for version, works in (("-tls1_1", False), ("-tls1_2", True), ("-tls1_3", True)):
        assert (subprocess.run([*command, version], input=b"", capture_output=True).returncode == 0) == works
    host, port = cluster.node.address.split(":")
    with socket.create_connection((host, int(port)), timeout=60) as broken:
        broken.sendall(b"\x16\x03\x01\x00\x05hello")
        assert not broken.recv(100).startswith(b"HTTP")


def test_a_renewed_certificate_is_served_once_its_key_fits(secured, tmp_path):
    cluster, old = secured
    new = issue(tmp_path, "renewed")
    (tmp_path / "renewed.crt").replace(tmp_path / "node.crt")
    wait_until(lambda: get(cluster.node, old, "/healthz").status == 200 and "stays in use" in cluster.node.log())
    (tmp_path / "renewed.key").replace(tmp_path / "node.key")
    wait_until(lambda: get(cluster.node, new, "/healthz").status == 200, "the new certificate")

    (tmp_path / "node.key").unlink()
    late = cluster.start_node(0)
    assert late.wait() == 2 and "node.key" in late.log()
