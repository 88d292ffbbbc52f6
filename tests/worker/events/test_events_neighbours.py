"""What is slow or stuck in a worker harms neither the application nor other events, and its status says why."""

import email.utils
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from localcluster import wait_until

from tests.support.events import await_empty_queue, dead_letters, worker_status
from tests.support.webhook import Webhook

SCHEMA = """
create table items (id int primary key, price int not null default 0);
insert into items select generate_series(0, 100);
create table handled (key int, xid xid8 default pg_current_xact_id());
"""


def initialised(make_cluster, config, schema=""):
    cluster = make_cluster(config, SCHEMA + schema)
    cluster.ctl("init")
    return cluster


def waiting_backends(cluster):
    return cluster.primary.value(
        "select count(*) from pg_stat_activity where datname = current_database() and pg_blocking_pids(pid) <> '{}'"
    )


def test_a_batch_that_turns_slow_ends_at_its_deadline(make_cluster):
    handler = """
    create function handle(key int) returns void language sql as $$
      update items set price = price + 1 + length(pg_sleep(0.04)::text) where id = key and key > 0;
      insert into handled values (key) $$"""
    config = '[consumers.c]\nevents = ["*"]\nsql = "select handle($1::int)"\nconcurrency = 1\nmax_attempts = 1'
    cluster = initialised(make_cluster, config, handler)
    cluster.primary.sql("analyze items")  # as autovacuum may, after which the handler scans the table
    cluster.primary.sql("select freshet.emit('A', greatest(n, 0)::text) from generate_series(-2999, 40) n")
    cluster.start_worker()
    await_empty_queue(cluster)
    assert cluster.primary.sql("select count(*), count(distinct key) from handled") == [(3040, 41)]
    assert cluster.primary.value("select sum(price) from items") == 40 and dead_letters(cluster) == []
    sizes = "select max(count) from (select count(*) from handled where key {} 0 group by xid::text) batches"
    assert cluster.primary.value(sizes.format("=")) > 2 >= cluster.primary.value(sizes.format(">"))


def test_batches_stay_large_where_each_transaction_is_slow_whatever_its_size(make_cluster):
    """As with a slow disk, or a distant server."""
    cluster = initialised(make_cluster, '[consumers.c]\nevents = ["*"]\nsql = "insert into handled values ($1::int)"')
    cluster.primary.sql(
        "create function dawdle() returns trigger language plpgsql "
        "as 'begin perform pg_sleep(0.025); return null; end';"
        "create trigger dawdle after delete on freshet.queue execute function dawdle();"
        "select freshet.emit('A', n::text) from generate_series(1, 500) n"
    )
    cluster.start_worker()
    await_empty_queue(cluster)
    assert cluster.primary.value("select count(*) from handled") == 500
    assert cluster.primary.value("select count(distinct xid::text) from handled") < 400


# It locks item 1, waits for the advisory lock, and then wants item 2.
CROSSING = """
create function cross_over() returns void language sql as $$
  update items set price = price + 1 where id = 1;
  select pg_advisory_xact_lock(7);
  update items set price = price + 1 where id = 2 $$"""


@pytest.mark.parametrize(
    "config",
    [
        '[consumers.c]\nevents = ["*"]\nsql = "select cross_over()"\nmax_attempts = 1',
        '[jobs.j]\nevery = "1s"\nsql = "select cross_over() from items where id = 1 and price < 11"\nbackoff = "10ms"',
    ],
    ids=["consumer", "job"],
)
def test_in_a_deadlock_the_worker_gives_way_although_the_application_waited_first(make_cluster, config):
    cluster = initialised(make_cluster, config, CROSSING)
    with cluster.primary.connect(user="postgres") as admin:
        # PostgreSQL would then never choose the worker.
        admin.execute(f"alter database {cluster.primary.name} set deadlock_timeout = '1h'")
    with cluster.primary.connect(autocommit=False, user="postgres") as application, ThreadPoolExecutor() as threads:
        application.execute("set deadlock_timeout = '20s'; set lock_timeout = '90s'")
        application.execute("update items set price = price + 10 where id = 2")
        cluster.primary.sql("select pg_advisory_lock(7), freshet.emit('A', '1')")
        cluster.start_worker()
        wait_until(lambda: waiting_backends(cluster) == 1)
        bid = threads.submit(application.execute, "update items set price = price + 10 where id = 1")
        wait_until(lambda: waiting_backends(cluster) == 2)
        cluster.primary.sql("select pg_advisory_unlock(7)")
        bid.result()
    wait_until(lambda: cluster.primary.sql("select price from items where id in (1, 2)") == [(11,), (11,)])
    assert dead_letters(cluster) == [] and "gave way in a deadlock" in cluster.workers[0].log()


def test_a_handler_that_only_waits_for_the_application_is_left_to_wait(make_cluster):
    cluster = initialised(make_cluster, '[consumers.c]\nevents = ["*"]\nsql = "select cross_over()"', CROSSING)
    cluster.primary.sql("select pg_advisory_lock(7), freshet.emit('A', '1')")
    cluster.start_worker()
    guard = "select count(*) from pg_stat_activity where datname = current_database() and query like '%blockers%'"
    wait_until(lambda: waiting_backends(cluster) == 1 and cluster.primary.value(guard + " and pid <> pg_backend_pid()"))
    cluster.primary.sql("select pg_advisory_unlock(7)")
    await_empty_queue(cluster)
    assert "gave way" not in cluster.workers[0].log() and "failed" not in cluster.workers[0].log()


@pytest.mark.parametrize("hanging", [4, 8])
def test_readbacks_that_hang_fail_no_other_event(make_cluster, hanging):
    readback = "select $1::int as id from pg_sleep(case when $1::int < 0 then 600 else 0 end)"
    with Webhook() as webhook:
        options = f'readback = "{readback}"\nconcurrency = 12\ntimeout = "2s"\nmax_attempts = 1'
        cluster = initialised(make_cluster, f'[consumers.c]\nevents = ["*"]\nwebhook = "{webhook.url}"\n{options}')
        cluster.primary.sql("select freshet.emit('A', n::text) from generate_series(%s::int, 3) n", [-hanging])
        cluster.start_worker()
        await_empty_queue(cluster)
    assert sorted(request.event["row"]["id"] for request in webhook.requests) == [0, 1, 2, 3]
    assert sorted(int(dead["key"]) for dead in dead_letters(cluster)) == list(range(-hanging, 0))


@pytest.mark.parametrize(
    "retry_after, least, most",
    [("3600", 3400, 3600), (7200, 7000, 7200), ("99999999", 86000, 86400), ("1", 100, 600), ("soon", 100, 600)],
)
def test_a_retry_waits_for_the_longer_of_its_backoff_and_retry_after(make_cluster, retry_after, least, most):
    if isinstance(retry_after, int):
        retry_after = email.utils.formatdate(time.time() + retry_after, usegmt=True)
    with Webhook(lambda event: 429, headers={"Retry-After": retry_after}) as webhook:
        cluster = initialised(
            make_cluster, f'[consumers.c]\nevents = ["*"]\nwebhook = "{webhook.url}"\nbackoff = "10m"'
        )
        cluster.primary.sql("select freshet.emit('A', '1')")
        cluster.start_worker()
        wait = "select extract(epoch from due_at - now()) from freshet.queue where attempt = 1 and receipt is null"
        ((seconds,),) = wait_until(lambda: cluster.primary.sql(wait))
    assert least < seconds <= most + 1


@pytest.mark.parametrize("readback", ["", 'readback = "select price from items where id = $1::int"'])
def test_with_a_stable_body_an_idempotency_key_stands_for_one_body(make_cluster, readback):
    def status(event):
        if len(webhook.requests) == 2:
            with cluster.primary.connect() as application:
                application.execute("update items set price = 5")
        return 200 if len(webhook.requests) == 3 else 500

    with Webhook(status) as webhook:
        options = f'backoff = "10ms"\nstable_body = true\n{readback}'
        cluster = initialised(make_cluster, f'[consumers.c]\nevents = ["*"]\nwebhook = "{webhook.url}"\n{options}')
        cluster.primary.sql("select freshet.emit('A', '1')")
        cluster.start_worker()
        await_empty_queue(cluster)
    first, second, third = [(request.headers["Idempotency-Key"], request.body) for request in webhook.requests]
    assert first == second and (third[0] != first[0]) == (third[1] != first[1]) == bool(readback)
    assert [request.headers["Freshet-Attempt"] for request in webhook.requests] == ["1", "2", "3"]
    assert {request.headers["webhook-id"] for request in webhook.requests} == {webhook.requests[0].event["id"]}


def test_a_worker_behind_a_pooler_says_so(make_cluster, pgbouncer):
    cluster = initialised(make_cluster, '[jobs.tick]\nevery = "1s"\nsql = "select 1"')
    cluster.env["FRESHET_PRIMARY_URL"] = f"host=127.0.0.1 port={pgbouncer} user=owner dbname={cluster.primary.name}"
    cluster.start_worker()
    cluster.env["FRESHET_PRIMARY_URL"] = cluster.primary.url
    wait_until(lambda: "job tick" in (worker_status(cluster)["problem"] or ""))
    assert "is a pooler" in cluster.ctl("status", check=False).stdout


def test_a_problem_ends_with_its_cause_and_a_failing_consumer_shows_its_error(make_cluster):
    cluster = initialised(make_cluster, '[consumers.c]\nevents = ["*"]\nsql = "select 1 / $1::int"\nmax_attempts = 1')
    cluster.primary.sql("update freshet.versions set version = 0 where part = 'events'; select freshet.emit('A', '0')")
    cluster.start_worker()
    wait_until(lambda: "freshetctl init" in (worker_status(cluster)["problem"] or ""))
    cluster.primary.sql("update freshet.versions set version = 1 where part = 'events'")
    status = wait_until(lambda: (now := worker_status(cluster))["dead_letters"] and not now["problem"] and now)
    assert status["dead_letters"][0]["error"] == "division by zero"
    wait_until(lambda: worker_status(cluster)["consumers"][0]["last_error"] == "division by zero")
    cluster.ctl("events", "discard", "c", "--all")
    wait_until(lambda: worker_status(cluster)["consumers"][0]["last_error"] is None)
