"""Events reach every consumer at least once, whatever happens to workers and to the database."""

import json
import sys

from localcluster import wait_until

from tests.support.events import await_empty_queue
from tests.support.webhook import Webhook

SCHEMA = """
create table items (id bigint primary key, price integer);
create table effects (key text, name text);
"""
EVENTS = """
[[events]]
name = "ITEM.NEW"
table = "items"
on = "insert"
"""
# Notes that it has begun, waits for the file `go`, and then notes that it is done.
COMMAND = 'read -r event; echo "$event" >>begun; until [ -e go ]; do sleep 0.05; done; echo "$event" >>done'


def keys_in(path):
    return [int(json.loads(line)["key"]) for line in path.read_text().splitlines()]


def test_three_consumers_get_all_that_committed_through_kills_and_a_restart(make_cluster, make_postgres):
    server = make_postgres()
    with Webhook() as webhook:
        config = f"""{EVENTS}
        [consumers.sql]
        events = ["ITEM.*"]
        sql = "insert into effects select $1, $2 from pg_advisory_xact_lock_shared(1)"
        lease = "1s"
        [consumers.hook]
        events = ["ITEM.NEW"]
        webhook = "{webhook.url}"
        lease = "1s"
        [consumers.command]
        events = ["*"]
        command = ["sh", "-c", {json.dumps(COMMAND)}]
        lease = "1s"
        """
        cluster = make_cluster(config, SCHEMA, primary=server.create_database())
        cluster.ctl("init")
        primary, folder = cluster.primary, cluster.directory
        workers = [cluster.start_worker(), cluster.start_worker()]

        def insert(ids):
            with primary.connect(autocommit=False) as writer:
                for id in ids:
                    writer.execute("insert into items values (%s)", [id])
                    writer.rollback() if id % 5 == 0 else writer.commit()

        # All three handlers are held, so that the kill finds each in the middle of an event.
        webhook.gate.clear()
        with primary.connect() as holder:
            holder.execute("select pg_advisory_lock(1)")
            insert(range(1, 100))
            wait_until(lambda: webhook.requests and keys_in(folder / "begun"))
            wait_until(
                lambda: primary.value("select count(*) from pg_locks where locktype = 'advisory' and not granted")
            )
            for worker in workers:
                worker.kill()
                worker.start()
        webhook.gate.set()
        (folder / "go").touch()
        insert(range(100, 200))
        server.crash()
        server.start()
        insert(range(200, 300))
        workers[0].kill()
        await_empty_queue(cluster)

    committed = [id for id in range(1, 300) if id % 5]
    assert primary.sql("select key::int, name from effects order by 1") == [(id, "ITEM.NEW") for id in committed]
    hooked = [int(request.event["key"]) for request in webhook.requests]
    assert sorted(set(hooked)) == sorted(set(keys_in(folder / "done"))) == committed
    assert len(hooked) > len(committed) and len(keys_in(folder / "begun")) > len(committed)
    assert primary.value("select count(*) from freshet.dead_letters") == 0


def test_a_pulled_event_is_held_by_one_receipt_at_a_time(make_cluster):
    cluster = make_cluster('[consumers.mail]\nevents = ["A.*"]\nmax_attempts = 3\nbackoff = "1ms"', SCHEMA)
    cluster.ctl("init")
    primary = cluster.primary
    xid = primary.write("select freshet.emit('A.B', 'it''s'), freshet.emit('AxB', 'no subscriber')")

    def receive(lease):
        return primary.sql(
            "select receipt, name, key, xid::text, attempt from freshet.receive('mail', 10, %s)", [lease]
        )

    ((expired, *event),) = receive("50 ms")
    assert event == ["A.B", "it's", xid, 1]
    ((second, *_, attempt),) = wait_until(lambda: receive("1 h"))
    assert attempt == 2 and receive("1 h") == []
    assert primary.sql("select freshet.ack(%s), freshet.nack(%s, 'late')", [expired, expired]) == [(False, False)]
    assert primary.value("select freshet.nack(%s, 'try again')", [second])
    ((third, *_),) = wait_until(lambda: receive("1 h"))
    assert [primary.value("select freshet.ack(%s)", [third]) for _ in range(2)] == [True, False]
    assert primary.value("select count(*) from freshet.queue") == 0


def test_a_receipt_whose_lease_ran_out_acknowledges_nothing_even_if_nobody_took_over(make_cluster):
    cluster = make_cluster('[consumers.mail]\nevents = ["*"]', SCHEMA)
    cluster.ctl("init")
    cluster.primary.sql("select freshet.emit('A', '1')")
    receipt = cluster.primary.value("select receipt from freshet.receive('mail', 1, '1 ms'), pg_sleep(0.01)")
    cluster.primary.sql("select pg_sleep(0.01)")
    assert not cluster.primary.value("select freshet.ack(%s)", [receipt])
    assert cluster.primary.value("select count(*) from freshet.queue") == 1


def test_a_lease_is_renewed_while_a_handler_works(make_cluster):
    with Webhook() as webhook:
        cluster = make_cluster(f'[consumers.hook]\nevents = ["*"]\nwebhook = "{webhook.url}"\nlease = "1s"', SCHEMA)
        cluster.ctl("init")
        cluster.start_worker(), cluster.start_worker()
        webhook.gate.clear()
        cluster.primary.sql("select freshet.emit('A', '1')")
        wait_until(lambda: webhook.requests)
        cluster.primary.sql("select pg_sleep(2.5)")  # the lease's length is what is tested
        webhook.gate.set()
        await_empty_queue(cluster)
    assert len(webhook.requests) == 1


def test_a_command_gets_the_row_as_it_is_now_and_no_shell(make_cluster):
    command = [
        sys.executable,
        "-c",
        "import sys; print(sys.stdin.read().strip(), file=open(sys.argv[1], 'a'))",
        "$x; y",
    ]
    readback = "select * from items where id = $1::bigint"
    config = f'{EVENTS}[consumers.c]\nevents = ["*"]\ncommand = {json.dumps(command)}\nreadback = "{readback}"'
    cluster = make_cluster(config, SCHEMA)
    cluster.ctl("init")
    cluster.primary.sql(
        "insert into items values (1, 200), (2, 200); update items set price = 250; delete from items where id = 2"
    )
    cluster.start_worker()
    await_empty_queue(cluster)
    events = map(json.loads, (cluster.directory / "$x; y").read_text().splitlines())
    assert {event["key"]: event["row"] for event in events} == {"1": {"id": 1, "price": 250}, "2": None}
