"""The chart, installed and upgraded by Helm on a real API server. scripts/test-deploy runs this."""

import itertools
import json
import subprocess
import tomllib
import urllib.error
import urllib.request

import pytest
import yaml
from localcluster import wait_until
from localcluster.network import Network

from tests.deploy.container import DEPLOY
from tests.deploy.control_plane import CORE, ControlPlane
from tests.deploy.kubelet import Kubelet
from tests.support.capture import ITEMS_CONFIG, ITEMS_SCHEMA, repeating
from tests.support.embedder import Embedder

CHART = DEPLOY / "helm" / "freshet"
CONFIG = (
    '[keys.operator]\nsecret = "${ADMIN_KEY}"\nadmin = true\n'
    + ITEMS_CONFIG
    + '[jobs.tick]\nevery = "1s"\nsql = "insert into ticks default values"\n'
)
KEY = "the-operator-s-key"
EMBEDDER_KEY = "the-embedder-s-key"
PETS_SCHEMA = """
create table pets (id bigint primary key, title text);
create table wishes (id bigint primary key, q text);
create table notices (pair text);
"""
PETS_CONFIG = """
[analytics]
flush_interval = "1s"

[embedders.mock]
url = "{url}"
model = "mock"
api_key = "${{EMBEDDER_KEY}}"
query_timeout = "10s"

[collections.pets]
table = "pets"
language = "pl"
fields = {{ title = "text", meaning = {{ type = "vector", dimensions = 4, embedder = "mock", from = ["title"] }} }}

[alerts.wishes]
collection = "pets"
source = "select * from wishes"
event = "PET.WANTED"

[consumers.notices]
events = ["PET.WANTED"]
roles = []
sql = "insert into notices values ($1)"
"""


def render(tmp_path, config=CONFIG, **values):
    (tmp_path / "values.json").write_text(json.dumps({"config": config, "primary": {"secret": "db"}} | values))
    command = ["helm", "template", "a-release-with-a-name-that-is-far-too-long-for-a-pod", CHART, "-f", "values.json"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    if done.returncode != 0:
        raise ValueError(done.stderr)
    return {each["kind"]: each for each in reversed(list(yaml.safe_load_all(done.stdout))) if each}


@pytest.mark.parametrize(
    "values, words",
    [
        ({"config": ""}, "--set-file config"),
        ({"config": ITEMS_CONFIG}, "nodes.allowAnonymous"),
        ({"config": CONFIG + '[primary]\nurl = "x"'}, r"take \[primary\] out"),
        ({"primary": {"secret": ""}}, "primary.secret"),
        ({"cluster": {"transport": "multicast"}}, "cluster.transport"),
        ({"columns": 0}, "columns"),
        ({"replica": 3}, "replica"),
    ],
)
def test_wrong_values_are_named(tmp_path, values, words):
    with pytest.raises(ValueError, match=words):
        render(tmp_path, **values)


@pytest.mark.parametrize("http", ["", "[http] # for browsers\r\nmax_live = 3\r\n"])
def test_the_options_reach_the_config_and_the_pods(tmp_path, http):
    objects = render(
        tmp_path,
        "\ufeff" + CONFIG + http,
        cluster={"repair_mb": 32, "lease": "2s"},
        searchdb={"secret": "search"},
        nodes={"tlsSecret": "tls", "persistence": {"enabled": False}, "nodeSelector": {"disk": "ssd"}},
        monitoring={"podMonitor": True, "rules": True, "adminKey": {"secret": "keys", "key": "admin"}},
    )
    config = tomllib.loads(objects["ConfigMap"]["data"]["freshet.toml"])
    assert (config["cluster"]["repair_mb"], config["cluster"]["lease"]) == (32, "2s")
    assert (config["http"]["tls_key"], "max_live" in config["http"]) == ("/run/tls/tls.key", bool(http))
    pod = objects["StatefulSet"]["spec"]["template"]["spec"]
    volumes = {volume["name"]: volume for volume in pod["volumes"]}
    assert set(volumes) == {mount["name"] for mount in pod["containers"][0]["volumeMounts"]}
    assert [source["secret"]["name"] for source in volumes["secrets"]["projected"]["sources"]] == ["search"]
    assert pod["nodeSelector"] == {"disk": "ssd"} and len(objects["StatefulSet"]["metadata"]["name"]) <= 52
    assert objects["PrometheusRule"]["spec"] == yaml.safe_load((CHART / "monitoring" / "alerts.yaml").read_text())


class Release:
    def __init__(self, plane, kubelet, database):
        self.plane, self.kubelet, self.database = plane, kubelet, database
        self.turns = itertools.count()
        self.values = {
            "config": CONFIG,
            "columns": 2,
            "primary": {"secret": "shop", "key": "runner"},
            "hooks": {
                "primary": {"secret": "shop", "key": "owner"},
                "grant": "runner",
                "args": ["--allow-publication"],
            },
            "nodes": {"secrets": {"ADMIN_KEY": {"secret": "shop", "key": "admin"}}, "args": ["--threads=2"]},
            "monitoring": {"dashboard": True},
        }

    def try_upgrade(self, **changes):
        path = self.plane.folder / "values.json"
        path.write_text(json.dumps(self.values | changes))
        done = self.plane.helm("upgrade", "--install", "freshet", CHART, "-f", path, "--wait", "--timeout=240s")
        self.kubelet.raise_failures()
        return done

    def upgrade(self, **changes):
        done = self.try_upgrade(**changes)
        assert done.returncode == 0 and "Warning" not in done.stderr, done.stderr
        self.values |= changes

    def get(self, target):
        """From one of the Service's endpoints after the other."""
        addresses = sorted(
            f"{endpoint['addresses'][0]}:{part['ports'][0]['port']}"
            for part in self.plane.items("apis/discovery.k8s.io/v1", "endpointslices")
            if part["metadata"]["labels"]["kubernetes.io/service-name"] == "freshet"
            for endpoint in part["endpoints"] or []
            if endpoint["conditions"]["ready"]
        )
        url = f"http://{addresses[next(self.turns) % len(addresses)]}{target}"
        request = urllib.request.Request(url, headers={"Authorization": f"Bearer {KEY}"})
        try:
            with urllib.request.urlopen(request, timeout=60) as response:
                return json.load(response)
        except urllib.error.HTTPError as error:
            raise AssertionError(f"{url}: {error.read().decode()}") from None

    def bid_and_search(self):
        price = next(self.turns) + 1000
        xid = self.database.write("update items set price = %s where id = %s", [price, price % 20 + 1])
        found = self.get(f"/v1/collections/items/search?q=item&sort=price:desc&after_xid={xid}&timeout_ms=30000")
        assert (found["total"], found["hits"][0]["doc"]["price"]) == (20, price)

    def await_health(self, nodes):
        def healthy():
            status = self.get("/v1/status")
            assert status["health"]["problems"] == [], status["health"]
            return [node["status"]["replicas"][0]["source"] for node in status["nodes"]] == ["datagrams"] * nodes

        wait_until(healthy, f"{nodes} healthy nodes", 120)

    def ctl(self, *args):
        done = self.kubelet.running("feeder")[0].execute("freshetctl", *args)
        assert done.exit_code == 0, done.log()

    def enforce_network_policies(self, strangers):
        """By nftables, on the pods of the moment. The bridge's own address stands for the kubelet."""

        def chosen(selector, labels):
            return selector.get("matchLabels", {}).items() <= labels.items()

        pods = self.kubelet.running()
        peers = [(pod.host, pod.labels) for pod in pods] + [(host, {}) for host in strangers]
        for policy in (each["spec"] for each in self.plane.items("apis/networking.k8s.io/v1", "networkpolicies")):
            script = ["flush ruleset", "table ip policies { chain input { type filter hook input priority 0;"]
            script.append(f"ip saddr {self.kubelet.network.address} accept")
            for rule in policy.get("ingress", []):
                for (host, labels), source, port in itertools.product(peers, rule["from"], rule["ports"]):
                    if chosen(source["podSelector"], labels):
                        ports = f"{port['protocol'].lower()} dport {port.get('port', '1-65535')}"
                        script.append(f"ip saddr {host.address} {ports} accept")
            script += ["meta l4proto udp counter drop", "tcp flags & (syn | ack) == syn drop", "}", "}", ""]
            for pod in pods:
                if chosen(policy["podSelector"], pod.labels):
                    subprocess.run([*pod.host.prefix, "nft", "-f", "-"], input="\n".join(script), text=True, check=True)


@pytest.fixture
def release(make_postgres, tmp_path):
    database = make_postgres().create_database()
    with database.connect(user="postgres") as admin:
        admin.execute("create role runner login")
    database.sql(ITEMS_SCHEMA + PETS_SCHEMA + "create table ticks ()")
    database.sql("grant select on items, pets, wishes to runner; grant insert on ticks, notices to runner")
    with Network() as network, ControlPlane(tmp_path, network.address) as plane, Kubelet(plane, network) as kubelet:
        with (database.server.data / "pg_hba.conf").open("a") as rules:
            rules.write(f"host all runner {network.address}/24 trust\n")
        owner = network.attach(database)
        texts = {"owner": owner, "runner": owner.replace("user=owner", "user=runner"), "admin": KEY + "\n"}
        texts["embedder"] = EMBEDDER_KEY
        plane.call("POST", f"{CORE}/secrets", {"metadata": {"name": "shop"}, "stringData": texts})
        yield Release(plane, kubelet, database)


def test_a_release_is_installed_restarted_and_resized_and_no_search_fails(release):
    plane, kubelet = release.plane, release.kubelet

    def nodes():
        return {pod.name: pod.host.address for pod in kubelet.running("node")}

    def columns():
        return release.get("/v1/status")["generations"][0]["columns"]

    release.upgrade()
    release.await_health(4)
    wait_until(lambda: release.database.value("select count(*) from ticks"), "a job to run")
    assert all(json.loads(line)["message"] for pod in kubelet.running() for line in pod.log().splitlines())
    assert "Read-only file system" in kubelet.running("node")[0].execute("touch", "/var/tmp/x").log()
    first = nodes()

    with repeating(release.bid_and_search, 0.1):
        # A wrong config stops at the first hook, and a collection's settings restart no node.
        assert release.try_upgrade(config=CONFIG.replace('table = "items"', 'table = "itemz"')).returncode != 0
        release.upgrade(config=CONFIG.replace('table = "items"', 'table = "items"\nsynonyms = [["item", "thing"]]'))
        assert release.get("/v1/collections/items/search?q=thing")["total"] == 20
        assert nodes() == first

        release.upgrade(cluster={"encrypt": True})
        release.await_health(4)
        second = nodes()
        assert second.keys() == first.keys() and not set(second.values()) & set(first.values())
        assert all("restored a checkpoint" in pod.log() for pod in kubelet.running("node"))

        release.upgrade(columns=3)
        release.await_health(6)
        assert columns() == 3 and nodes().items() >= second.items()

        release.upgrade(columns=1, replicas=3)
        release.await_health(3)
        assert columns() == 1

        def evict(name):
            eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
            return plane.call("POST", f"{CORE}/pods/{name}/eviction", eviction)

        before = nodes()
        evict("freshet-column-0-0")
        with pytest.raises(urllib.error.HTTPError, match="disruption budget"):
            evict("freshet-column-0-1")
        wait_until(lambda: nodes().get("freshet-column-0-0") not in (None, before["freshet-column-0-0"]), timeout=120)
        release.await_health(3)

    stranger = kubelet.network.add_host()
    release.enforce_network_policies([stranger])

    def reaches(component, port):
        url = f"{kubelet.running(component)[0].host.address}:{port}/healthz"
        return subprocess.run([*stranger.prefix, "curl", "-sf", "--connect-timeout", "2", url]).returncode == 0

    assert (reaches("node", 7480), reaches("feeder", 7481), reaches("worker", 7482)) == (True, False, False)
    release.bid_and_search()
    release.await_health(3)
    assert [pod.name for pod in kubelet.running() if pod.host.dropped()] == []
    release.ctl("verify")
    release.ctl("status", "--check")


def test_an_upgrade_adds_an_alert_an_embedder_analytics_and_a_dictionary(release):
    database = release.database
    release.upgrade(columns=1)
    secrets = {"EMBEDDER_KEY": {"secret": "shop", "key": "embedder"}}
    nodes = release.values["nodes"] | {"secrets": release.values["nodes"]["secrets"] | secrets}

    def search(query):
        return release.get(f"/v1/collections/pets/search?{query}&after=now&timeout_ms=30000")

    with Embedder(release.kubelet.network.address) as embedder, repeating(release.bid_and_search, 0.1):
        config = CONFIG + PETS_CONFIG.format(url=embedder.url)
        release.upgrade(config=config, nodes=nodes, workers={"secrets": secrets})
        with database.connect() as shopper:  # on the bids' connection, both could fall into one transaction
            shopper.execute("insert into wishes values (7, 'pies')")
            shopper.execute("insert into pets values (42, 'buda dla psa')")
        wait_until(lambda: database.sql("select pair from notices") == [('["7","42"]',)], "the notice")
        assert search("q=pies")["total"] == 1
        wait_until(lambda: search("q=kot&semantic=1")["total"] == 1, "the document's vector")
        assert {request["authorization"] for request in embedder.requests} == {f"Bearer {EMBEDDER_KEY}"}
        wait_until(lambda: "pies" in json.dumps(release.get("/v1/analytics")["top_queries"]), "the report")
        release.await_health(2)

        running = {pod.uid for pod in release.kubelet.running("node")}
        release.upgrade(config=config.replace('event = "PET.WANTED"', 'event = "PET.WANTED"\nmax_per_hour = 5'))
        assert database.value("select max_per_hour from freshet.alerts") == 5
        assert {pod.uid for pod in release.kubelet.running("node")} == running
