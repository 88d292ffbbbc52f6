"""Retries, dead letters, webhooks, and failures that must harm nothing else."""

import base64
import hmac
import subprocess

import pytest
from localcluster import wait_until

from tests.support.capture import ITEMS_CONFIG, ITEMS_SCHEMA
from tests.support.events import dead_letters
from tests.support.webhook import Webhook

SCHEMA = ITEMS_SCHEMA + "create table effects (key int check (key <> 7));"
EVENTS = """
[[events]]
name = "ITEM.PRICED"
table = "items"
on = "update"
when = "100 / new.price >= 0"

[consumers.sql]
events = ["*"]
sql = "insert into effects values ($1::int)"
max_attempts = 3
backoff = "10ms"
"""


def started(make_cluster, config):
    cluster = make_cluster(config, SCHEMA)
    cluster.ctl("init")
    cluster.start_worker()
    return cluster


def effects(cluster):
    return [key for key, in cluster.primary.sql("select key from effects order by 1")]


def test_an_event_that_always_fails_dies_alone_and_can_be_replayed(make_cluster):
    cluster = started(make_cluster, EVENTS)
    cluster.primary.sql("update items set price = price + 1")
    (dead,) = wait_until(lambda: dead_letters(cluster, "sql"))
    assert (dead["key"], dead["attempts"]) == ("7", 3) and "effects_key_check" in dead["error"]
    wait_until(lambda: effects(cluster) == [key for key in range(1, 21) if key != 7])
    wait_until(lambda: cluster.workers[0].metric("freshet_events_dead", consumer="sql") == 1)
    cluster.primary.sql("alter table effects drop constraint effects_key_check")
    cluster.ctl("events", "replay", "sql", "--id", dead["id"])
    wait_until(lambda: effects(cluster) == list(range(1, 21)))
    assert dead_letters(cluster, "sql") == []


@pytest.mark.parametrize(
    "write, error",
    [
        ("update items set price = 0 where id = 1", "division by zero"),
        ("alter table items rename price to cost; update items set cost = 5 where id = 1", "price"),
    ],
)
def test_a_when_that_raises_fails_no_write(make_cluster, write, error):
    cluster = started(make_cluster, EVENTS)
    cluster.primary.sql(write)
    (dead,) = dead_letters(cluster, "sql")
    assert dead["key"] == "1" and error in dead["error"]
    cluster.ctl("events", "discard", "sql", "--all")
    assert dead_letters(cluster, "sql") == effects(cluster) == []


def test_a_webhook_that_hangs_delays_neither_other_consumers_nor_search(make_cluster):
    with Webhook() as webhook:
        webhook.gate.clear()
        hook = f'[consumers.hook]\nevents = ["*"]\nwebhook = "{webhook.url}"\ntimeout = "2s"\nmax_attempts = 1\n'
        cluster = make_cluster(ITEMS_CONFIG + EVENTS + hook, SCHEMA).start()
        cluster.start_worker()
        xid = cluster.primary.write("update items set price = 99 where id < 5")
        wait_until(lambda: webhook.requests and effects(cluster) == [1, 2, 3, 4])
        assert cluster.node.search("items", filter="price = 99", after_xid=xid)["total"] == 4
        wait_until(lambda: len(dead_letters(cluster, "hook")) == 4)
        assert all("time" in dead["error"].lower() for dead in dead_letters(cluster, "hook"))


def test_a_webhook_is_signed_and_retried_under_one_id(make_cluster):
    key = b"0123456789abcdef0123456789abcdef"
    with Webhook(lambda event: {1: 500, 2: 302}.get(event["attempt"], 204)) as webhook:
        config = f'[consumers.hook]\nevents = ["*"]\nwebhook = "{webhook.url}"\nbackoff = "10ms"\n'
        cluster = started(make_cluster, config + f'secret = "whsec_{base64.b64encode(key).decode()}"')
        cluster.primary.sql("select freshet.emit('A', %s)", ['"é\r\nX: 1'])
        wait_until(lambda: cluster.primary.value("select count(*) from freshet.queue") == 0)
    assert [(r.event["attempt"], r.event["key"]) for r in webhook.requests] == [(n, '"é\r\nX: 1') for n in (1, 2, 3)]
    for headers, body, _ in webhook.requests:
        assert headers["webhook-id"] == headers["Idempotency-Key"] == webhook.requests[0].event["id"]
        signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
        assert headers["webhook-signature"] == "v1," + base64.b64encode(hmac.digest(key, signed, "sha256")).decode()


def test_https_is_delivered_only_to_a_trusted_certificate(make_cluster, tmp_path):
    pem = tmp_path / "server.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=hook -addext subjectAltName=IP:127.0.0.1".split()
    subprocess.run([*request, "-keyout", pem, "-out", pem], check=True, capture_output=True)
    with Webhook(certificate=pem) as webhook:
        cluster = started(
            make_cluster, f'[consumers.hook]\nevents = ["*"]\nwebhook = "{webhook.url}"\nmax_attempts = 1'
        )
        cluster.primary.sql("select freshet.emit('A', '1')")
        (dead,) = wait_until(lambda: dead_letters(cluster, "hook"))
        assert "certificate" in dead["error"] and not webhook.requests
        cluster.workers[0].stop()
        cluster.env["SSL_CERT_FILE"] = str(pem)
        cluster.start_worker()
        cluster.ctl("events", "replay", "hook", "--all")
        wait_until(lambda: webhook.requests)


@pytest.mark.parametrize(
    "config, words",
    [
        ('[consumers.c]\nevents = ["*"]\nsql = "select nothing($1)"', "nothing"),
        ('[consumers.c]\nevents = ["*"]\nsql = "select 1"\nwebhook = "http://127.0.0.1/"', "webhook"),
        ('[[events]]\nname = "A"\ntable = "items"\non = "update"\nwhen = "new.prise > 1"', "prise"),
        ('[[events]]\nname = "A"\ntable = "items"\non = "upsert"', "upsert"),
    ],
)
def test_init_names_what_is_wrong(make_cluster, config, words):
    refused = make_cluster(config, SCHEMA).ctl("init", check=False)
    assert refused.returncode == 2 and words in refused.stderr
