"""Each pair is raised exactly once, whatever happens to the programs and the log."""

import itertools
from collections import Counter
from contextlib import contextmanager

from localcluster import wait_until

from tests.support.alerts import CONFIG, SCHEMA, await_alerts, take_matches
from tests.support.capture import await_stall, repeating
from tests.support.events import dead_letters

UNLIMITED = CONFIG + "max_per_hour = 1000000\n"
ROWS = """
insert into items select -n, 'lamp', 1 from generate_series(1, 50) n;
insert into saved_searches values (1, 'lamp', 'price < 10');
"""


@contextmanager
def listing(cluster):
    """Lists lamps for as long as the block lasts, and then expects one event for each."""
    ids = itertools.count(1)
    with cluster.primary.connect() as connection:
        with repeating(lambda: connection.execute("insert into items values (%s, 'lamp', 1)", [next(ids)]), 0.02):
            yield
    assert take_matches(cluster) == Counter((1, id) for id in range(1, next(ids)))
    assert dead_letters(cluster) == []


def generation(cluster):
    return cluster.primary.value("select generation from freshet.alerts")


def test_through_a_late_start_crashes_and_a_frozen_worker(make_cluster):
    cluster = make_cluster(UNLIMITED, SCHEMA + ROWS, columns=2).start()
    with listing(cluster):
        cluster.sync()
        first = cluster.start_worker()
        for service in (first, cluster.feeders[0], first):
            await_alerts(cluster)
            service.kill()
            service.start()
        await_alerts(cluster)
        cluster.start_worker()
        first.freeze()
        await_alerts(cluster)
        first.thaw()
        wait_until(lambda: "taken this alert over" in first.log(), "the first worker to notice")


def test_through_reindexes_with_and_without_a_worker(make_cluster):
    cluster = make_cluster(UNLIMITED, SCHEMA + ROWS).start()
    worker = cluster.start_worker()
    with listing(cluster):
        await_alerts(cluster)
        first = generation(cluster)
        cluster.configure(UNLIMITED, columns=2)
        cluster.start_node(1)
        cluster.ctl("apply")
        wait_until(lambda: generation(cluster) != first, "the alert to move on")
        worker.kill()
        for fields in ('brand = "text"', 'brand = "path"'):
            cluster.configure(UNLIMITED.replace('brand = "keyword"', fields))
            cluster.ctl("reindex")
        cluster.searchdb.sql("update freshet_search.generation set changed_at = now() - interval '1 hour'")
        left = "select count(*) from freshet_search.generation where id = %s"
        wait_until(lambda: cluster.searchdb.value(left, [first]) == 0, "compaction")
        worker.start()


def test_what_a_stalled_generation_missed_is_raised_after_the_reindex(make_cluster):
    cluster = make_cluster(UNLIMITED, SCHEMA + ROWS + "insert into items values (1, 'lamp', 50)").start()
    cluster.start_worker()
    cluster.primary.sql("insert into items values (2, 'lamp', 1)")
    assert take_matches(cluster) == {(1, 2): 1}
    cluster.primary.sql("alter table items rename brand to maker")
    await_stall(cluster, "items", "cannot be read")
    cluster.primary.sql("update items set price = 2; insert into items values (3, 'lamp', 1)")
    cluster.primary.sql("delete from items where id = 2")
    cluster.configure(UNLIMITED.replace("brand =", "maker ="))
    cluster.ctl("reindex")
    assert take_matches(cluster) == {(1, 1): 1, (1, 3): 1}
    pairs = "select array_agg(document order by document) from freshet.alert_pairs"
    wait_until(lambda: cluster.primary.value(pairs) == ["1", "3"], "the deleted item to be forgotten")


def test_the_log_is_kept_for_an_absent_worker_until_max_delay(make_cluster):
    filler = '[collections.notes]\ntable = "notes"\nfields.body = "json"\n'
    cluster = make_cluster(UNLIMITED + filler, SCHEMA + ROWS + "create table notes (id serial primary key, body text)")
    worker = cluster.start().start_worker()

    def folded():
        return cluster.searchdb.value("select next from freshet_search.fold")

    def write_much():
        cluster.primary.sql("insert into notes (body) select repeat('x', 200000) from generate_series(1, 25)")
        cluster.sync()

    def await_compaction():
        rounds = "select from pg_stat_activity where application_name = 'freshet compaction' and query_start > %s"
        for _ in range(2):
            now = cluster.primary.value("select clock_timestamp()")
            wait_until(lambda: len(cluster.primary.sql(rounds, [now])) == 2, "a round of compaction")

    await_alerts(cluster)
    cluster.feeders[0].freeze()
    worker.stop()
    cluster.feeders[0].thaw()
    cluster.primary.sql("insert into items values (1, 'lamp', 1)")
    write_much()
    held = cluster.primary.value("select next[1] from freshet.alerts")
    cluster.primary.sql("update freshet.alerts set earlier = '[]', caught_up_at = now() - interval '23 hours'")
    await_compaction()
    assert folded() <= held
    worker.start()
    assert take_matches(cluster) == {(1, 1): 1}
    # For a while, a fail-over that loses commits can still take the alert back there.
    await_alerts(cluster)
    await_compaction()
    assert folded() <= held
    age = "update freshet.alerts set earlier = jsonb_set(earlier, '{0,at}', '\"2000-01-01\"')"
    is_aged = "select from freshet.alerts where earlier -> 0 ->> 'at' = '2000-01-01'"
    for _ in range(3):
        cluster.primary.sql(age)
        wait_until(lambda: not cluster.primary.sql(is_aged), "the next position to be noted")
    wait_until(lambda: folded() > held, "the log to be folded")

    worker.stop()
    held = cluster.primary.value("select next[1] from freshet.alerts")
    cluster.primary.sql("insert into items values (2, 'lamp', 1)")
    write_much()
    cluster.primary.sql("update freshet.alerts set caught_up_at = now() - interval '25 hours'")
    wait_until(lambda: folded() > held, "the log to be folded")
    cluster.primary.sql("insert into items values (3, 'lamp', 1)")
    worker.start()
    assert take_matches(cluster) == {(1, 3): 1}
    (gap,) = dead_letters(cluster)
    assert gap["key"] is None and "may have missed matches" in gap["error"]


def test_an_alert_is_added_to_a_running_cluster_and_removed(make_cluster):
    without = UNLIMITED[: UNLIMITED.index("[alerts")]
    cluster = make_cluster(without, SCHEMA + ROWS).start()
    cluster.configure(UNLIMITED)
    cluster.ctl("apply")
    worker = cluster.start_worker()
    cluster.primary.sql("insert into items values (1, 'lamp', 1)")
    assert take_matches(cluster) == {(1, 1): 1}
    assert cluster.ctl("init", "--check").returncode == 0 and cluster.ctl("verify").returncode == 0
    worker.stop()
    cluster.configure(without)
    cluster.ctl("reindex")
    assert cluster.primary.sql("select from freshet.alerts union all select from freshet.alert_pairs") == []
    cluster.stop()
    cluster.ctl("uninstall")
