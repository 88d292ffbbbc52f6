"""Rights, the audit, health and copies, in a cluster that has every feature that keeps something in the databases."""

import subprocess

import pytest
from localcluster import wait_until
from localcluster.postgres import postgres_program

from tests.support.alerts import take_matches
from tests.support.capture import status, values
from tests.support.embedder import Embedder

SCHEMA = """
create table items (id bigint primary key, product int, title text, brand text, photo real[], ends_at timestamptz);
create table saved_searches (id bigint primary key, q text);
create table synonyms (words text[]);
create table rules (id int primary key, query text, pin bigint[]);
"""
ROWS = """
insert into items
select n, n / 3, '<b>Lamp</b> ' || n, (array['Acme', 'ACME'])[n % 2 + 1], array[0.123, n, -7.7],
  now() + (n - 5) * interval '1h'
from generate_series(1, 30) n;
insert into saved_searches values (1, 'vase'), (2, 'chair');
insert into synonyms values ('{lamp, light}'), ('{vase, urn}');
insert into rules values (1, 'lamp', '{7}'), (2, 'vase', '{8}');
"""
CONFIG = """
[analytics]
flush_interval = "1s"

[embedders.mini]
url = "EMBEDDER"
model = "tiny"

[consumers.mailer]
events = ["SEARCH.MATCHED"]
roles = []

[alerts.wishes]
collection = "items"
source = "select * from saved_searches"
event = "SEARCH.MATCHED"

[collections.items]
table = "items"
distinct = "product"
expires = "ends_at"
synonyms_from = "select words from synonyms"
rules_from = "select * from rules"

[collections.items.fields]
product = "integer"
title = { type = "text", html = true }
brand = { type = "keyword", fold = true }
photo = { type = "vector", dimensions = 3, quantize = true }
meaning = { type = "vector", dimensions = 4, embedder = "mini", from = ["title"] }
ends_at = "timestamp"
"""


@pytest.fixture(scope="module")
def config():
    with Embedder() as embedder:
        yield CONFIG.replace("EMBEDDER", embedder.url)


@pytest.fixture(scope="module")
def original(make_module_cluster, config):
    """Its processes run as a role that owns nothing, in a database whose transactions are serializable."""
    cluster = make_module_cluster(config, SCHEMA + ROWS, columns=2, encrypt=True)
    with cluster.primary.connect(user="postgres") as admin:
        admin.execute("create role shopkeeper login")
    cluster.primary.sql("grant select on all tables in schema public to shopkeeper")
    cluster.ctl("init", "--grant", "shopkeeper")
    cluster.primary.sql(f"alter database {cluster.primary.name} set default_transaction_isolation = serializable")
    cluster.env = dict.fromkeys(cluster.env, cluster.primary.server.url(cluster.primary.name, "shopkeeper"))
    return run(cluster)


def run(cluster):
    cluster.start_feeder("--audit-rate", 50_000)
    cluster.start_worker()
    for column in range(2):
        cluster.start_node(column)
    cluster.sync()
    return cluster


def assert_all_of_it_works(cluster):
    take_matches(cluster)
    cluster.primary.sql("insert into items (id, product, title) values (77, 77, 'Vase')")
    assert take_matches(cluster) == {(1, 77): 1}
    wait_until(lambda: values(cluster, "meaning", q="urn", fields="meaning").get("77"), "the embedding")
    wait_until(lambda: cluster.primary.value("select count(*) from freshet_analytics.queries"), "the analytics")

    def passes():
        audits = status(cluster)["feeders"][0]["status"]["audit"]["collections"]
        assert len(audits) == 4
        return min(audit["passes"] for audit in audits)

    goal = wait_until(passes) + 2
    wait_until(lambda: passes() >= goal, "the audit of every collection")
    cluster.ctl("verify", "--strict")
    assert status(cluster)["health"]["problems"] == []
    for service in cluster.services:
        assert "permission denied" not in service.log() and "could not serialize" not in service.log()


def test_a_role_that_owns_nothing_runs_it_and_the_audit_finds_no_drift(original):
    assert_all_of_it_works(original)


@pytest.mark.parametrize("option", ["--schema-only", "--exclude-table-data=freshet.*"])
def test_a_copy_becomes_a_cluster_of_its_own_and_can_be_uninstalled(original, make_cluster, config, option):
    copy = make_cluster(config, columns=2)
    dump = subprocess.run([postgres_program("pg_dump"), option, original.primary.url], capture_output=True, check=True)
    psql = [postgres_program("psql"), "-q", "-v", "ON_ERROR_STOP=1", copy.primary.url]
    subprocess.run(psql, input=dump.stdout, capture_output=True, check=True)
    copy.primary.sql("truncate items, saved_searches, synonyms, rules;" + ROWS)
    copy.ctl("init")
    copy.ctl("init", "--check")
    assert_all_of_it_works(run(copy))
    copy.stop()
    copy.ctl("uninstall")
    assert copy.primary.sql("select nspname from pg_namespace where nspname like 'freshet%'") == []
