"""What a listener on the cluster's own bridge sees, and switching and rotating while searches go on."""

import base64
import hmac
import http.client
import json
import os
import shutil
import socket
import ssl
import subprocess
import threading
from contextlib import ExitStack, contextmanager
from urllib.parse import urlencode

import pytest
from localcluster import wait_until
from localcluster.network import Network

from tests.support.capture import ITEMS_CONFIG, ITEMS_SCHEMA, bidding, repeating

WORD = "zanzibarite"
SECRET = "select secret from freshet_search.cluster"
ALL_PROTOCOLS = 3


@contextmanager
def capturing(hosts):
    """Gives the IPv4 packets that pass these hosts' ports on the bridge, by the name of their protocol."""
    packets = {"tcp": [], "udp": []}
    names = {socket.IPPROTO_TCP: "tcp", socket.IPPROTO_UDP: "udp"}

    def drain(port):
        try:
            while frame := port.recv(1 << 17, socket.MSG_DONTWAIT):
                if frame[12:14] == b"\x08\x00" and frame[23] in names:
                    packets[names[frame[23]]].append(frame)
        except BlockingIOError:
            pass

    with ExitStack() as stack:
        for host in hosts:
            port = stack.enter_context(socket.socket(socket.AF_PACKET, socket.SOCK_RAW))
            port.bind((host.name, ALL_PROTOCOLS))
            stack.callback(drain, port)
            stack.enter_context(repeating(lambda port=port: drain(port)))
        yield packets


def showing_text(packets):
    return {name for name, frames in packets.items() if any(WORD.encode() in frame for frame in frames)}


def certify(server):
    """One certificate for PostgreSQL and the nodes. Gives its files, and a client's context that trusts it."""
    certificate, key = server.directory / "host.crt", server.directory / "host.key"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=host -days 1".split()
    subprocess.run([*command, "-out", certificate, "-keyout", key], check=True, capture_output=True)
    if os.geteuid() == 0:
        shutil.chown(key, server.data.owner())
    server.process.command += ["--ssl=on", f"--ssl_cert_file={certificate}", f"--ssl_key_file={key}"]
    trust = ssl.create_default_context(cafile=certificate)
    trust.check_hostname = False
    return certificate, key, trust


def test_a_capture_on_the_bridge_shows_no_document_text(make_cluster, make_postgres):
    server = make_postgres()
    certificate, key, trust = certify(server)
    with Network() as network:
        cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA, primary=server.create_database(), columns=2)
        url = network.attach(cluster.primary)
        cluster.env |= dict.fromkeys(cluster.env, f"{url} sslmode=disable")
        cluster.ctl("init")
        network.add_host().start_feeder(cluster)
        for column in range(2):
            network.add_host().start_node(cluster, column)

        def get(node, route, secure, **params):
            connect = http.client.HTTPSConnection if secure else http.client.HTTPConnection
            connection = connect(node.address, timeout=60, **({"context": trust} if secure else {}))
            connection.request("GET", f"/v1/collections/items/{route}?{urlencode(params)}")
            return connection.getresponse()

        def work(secure):
            """Text goes every way: in datagrams, repairs, calls, answers, pushes, and to and from the databases."""
            for node in cluster.nodes:
                wait_until(lambda: get(node, "search", secure, after="now").status == 200)
            live = get(cluster.node, "live", secure, filter="_id <= 20", limit=20)
            network.hosts[1].lose_udp(30, outgoing=False)
            for round in range(10):
                xid = cluster.primary.write("update items set title = %s", [f"{WORD} {secure} round{round}"])
                asked = {"q": WORD, "limit": 20, "after_xid": xid, "timeout_ms": 30_000}
                answer = json.load(get(cluster.nodes[round % 2], "search", secure, **asked))
                assert {hit["doc"]["title"] for hit in answer["hits"]} == {f"{WORD} {secure} round{round}"}
            assert any(line.count(f"{secure} round9".encode()) == 20 for line in live)
            assert cluster.ctl("verify").stdout.count(": equal") == 2

        with capturing(network.hosts) as packets:
            work(secure=False)
        assert showing_text(packets) == {"tcp", "udp"}

        cluster.configure(f'[http]\ntls_cert = "{certificate}"\ntls_key = "{key}"\n{ITEMS_CONFIG}', encrypt=True)
        cluster.stop()
        cluster.node.start()
        wait_until(lambda: "is not encrypted; add sslmode" in cluster.node.log(), "a warning about the search DB")
        cluster.stop()
        cluster.env |= dict.fromkeys(cluster.env, f"{url} sslmode=require")
        with capturing(network.hosts) as packets:
            for service in cluster.services:
                service.env |= cluster.env
                service.start()
            work(secure=True)
        assert min(len(frames) for frames in packets.values()) > 20
        assert showing_text(packets) == set()
        assert "is not encrypted" not in cluster.feeders[0].log()
        cluster.stop()


def fed_by_datagrams(cluster):
    return all(node.get("/v1/status").json()["node"]["replicas"][0]["source"] == "datagrams" for node in cluster.nodes)


def signed_call(node, secret):
    """The status of a plain call, as a node of the first release makes it."""
    generation = node.get("/v1/status").json()["generations"][0]["id"]
    target = f"/internal/documents?generation={generation}&collection=items"
    signature = base64.urlsafe_b64encode(hmac.digest(secret, f"http/1\n{target}\n".encode(), "sha256")).rstrip(b"=")
    return node.request("POST", target, b"", {"Freshet-Signature": signature.decode()}).status


def test_encryption_is_switched_on_process_by_process_with_no_failed_search(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA, columns=2, transport="unicast").start(replicas=2)
    secret = cluster.primary.value(SECRET)
    assert signed_call(cluster.node, secret) == 200
    # Whoever holds a node's lock keeps searches away from it, as a load balancer would.
    rotation = {node: threading.Lock() for node in cluster.nodes}

    def search():
        for node, lock in rotation.items():
            if lock.acquire(blocking=False):
                with ExitStack() as stack:
                    stack.callback(lock.release)
                    assert node.search("items", q="item", timeout_ms=30_000)["total"] == 20

    cluster.configure(ITEMS_CONFIG, encrypt=True)
    with bidding(cluster), repeating(search, pause=0.02):
        # For a while all of one column encrypts, as does the feeder, and none of the other.
        for service in (cluster.nodes[1], cluster.nodes[3], cluster.feeders[0], cluster.nodes[0], cluster.nodes[2]):
            with rotation.get(service, ExitStack()):
                assert service.stop() == 0
                service.start()
                service.wait_ready("/readyz" if service in rotation else "/healthz")
            if service is cluster.nodes[1]:
                wait_until(lambda: "partly_encrypted" in cluster.ctl("status", "--json").stdout, "status to tell")
    wait_until(lambda: "partly_encrypted" not in cluster.ctl("status", "--json").stdout, "the switch to be whole")
    wait_until(lambda: fed_by_datagrams(cluster), "datagrams to flow")
    assert signed_call(cluster.node, secret) == 404
    assert cluster.ctl("verify").stdout.count(": equal") == 4


@pytest.mark.parametrize("settings", [{"encrypt": True, "transport": "unicast"}, {}], ids=["encrypted", "plain"])
def test_the_secret_is_rotated_with_no_failed_search_and_no_datagram_refused(make_cluster, settings):
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA, columns=2, **settings).start()
    standby = cluster.start_feeder()
    wait_until(lambda: "standing by" in standby.log())
    old = cluster.primary.value(SECRET)

    def search():
        for node in cluster.nodes:
            assert node.search("items", q="item", after="now", timeout_ms=30_000)["total"] == 20

    with bidding(cluster), repeating(search, pause=0.02):
        cluster.ctl("rotate-secret")
        assert cluster.feeders[0].metric("freshet_publish_foreign_datagrams_total") == 0
        cluster.feeders[0].stop()
        wait_until(lambda: standby.metric("freshet_feeder_active") == 1 and fed_by_datagrams(cluster), "the takeover")
    new = cluster.primary.value(SECRET)
    assert len(new) == 32 and new != old
    assert [node.metric("freshet_subscribe_foreign_datagrams_total") for node in cluster.nodes] == [0, 0]
    assert [signed_call(cluster.node, secret) for secret in (old, new)] == [404, 404 if settings else 200]
    assert cluster.ctl("verify").stdout.count(": equal") == 2


def test_a_rotation_that_a_member_holds_up_names_it_and_is_finished_later(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA, columns=2, encrypt=True).start()
    old = cluster.primary.value(SECRET)
    stuck = {"secret_id": cluster.node.get("/v1/status").json()["node"]["secret_id"]}
    member = "insert into freshet_search.member values ('node', 'stuck', '', null, '{}', %s, now() + interval '1 h')"
    cluster.primary.sql(member, [json.dumps(stuck)])
    held = cluster.ctl("rotate-secret", "--timeout", 2, check=False)
    assert held.returncode == 1 and "node stuck" in held.stderr
    assert len(cluster.primary.value(SECRET)) == 64
    assert cluster.node.search("items", after="now", timeout_ms=30_000)["total"] == 20

    cluster.primary.sql("delete from freshet_search.member where id = 'stuck'")
    cluster.ctl("rotate-secret")
    assert len(cluster.primary.value(SECRET)) == 32 and cluster.primary.value(SECRET) != old
    assert cluster.node.search("items", after="now", timeout_ms=30_000)["total"] == 20
