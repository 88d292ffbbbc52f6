"""Jobs run once, whatever happens to workers and to the database."""

import itertools
import json

import pytest
from localcluster import wait_until

SCHEMA = "create table runs (due timestamptz, began timestamptz, ended timestamptz); create table done (n int);"
NOTE = "insert into runs select current_setting('freshet.scheduled_at')::timestamptz, now(), clock_timestamp()"


def started(make_cluster, config, workers, **options):
    cluster = make_cluster(config, SCHEMA, **options)
    cluster.ctl("init")
    for _ in range(workers):
        cluster.start_worker()
    return cluster


def await_more_runs(cluster, count):
    enough = cluster.primary.value("select count(*) from runs") + count
    wait_until(lambda: cluster.primary.value("select count(*) from runs") >= enough, f"{count} more runs")


def history(cluster, job):
    return json.loads(cluster.ctl("jobs", "history", job, "--json").stdout)


def test_three_workers_run_a_job_once_a_second_through_a_kill_and_a_restart(make_cluster, make_postgres):
    server = make_postgres()
    cluster = started(make_cluster, f'[jobs.tick]\nevery = "1s"\nsql = "{NOTE}"', 3, primary=server.create_database())
    await_more_runs(cluster, 3)
    cluster.workers[0].kill()
    await_more_runs(cluster, 3)
    server.crash()
    server.start()
    await_more_runs(cluster, 4)
    due = [float(time) for time, in cluster.primary.sql("select extract(epoch from due) from runs order by 1")]
    steps = [after - before for before, after in itertools.pairwise(due)]
    # Only the restart may leave a gap.
    assert all(time.is_integer() for time in due) and min(steps) == 1 and steps.count(1) >= len(steps) - 1


def test_a_slow_job_never_overlaps_itself_and_missed_ticks_give_one_run(make_cluster):
    cluster = started(make_cluster, f'[jobs.slow]\nevery = "100ms"\nsql = "{NOTE} from pg_sleep(0.45)"', 3)
    await_more_runs(cluster, 5)
    runs = cluster.primary.sql("select * from runs order by began")
    for (due, _, ended), (next_due, began, _) in itertools.pairwise(runs):
        assert began >= ended and (next_due - due).total_seconds() >= 0.3


def test_chunks_resume_under_another_worker_and_each_counts_once(make_cluster):
    chunk = """
        insert into done select coalesce($1::int, 0) + 1 from pg_advisory_xact_lock_shared(coalesce($1::int, 0))
        returning nullif(n, 10)"""
    cluster = started(make_cluster, f"[jobs.long]\nevery = '1s'\nchunked = true\nsql = '''{chunk}'''", 0)
    with cluster.primary.connect() as holder:
        holder.execute("select pg_advisory_lock(5)")
        first = cluster.start_worker()
        wait_until(lambda: cluster.primary.value("select count(*) from done") == 5)
        cluster.start_worker()
        first.kill()
    wait_until(lambda: cluster.primary.value("select max(n) from done") == 10)
    assert cluster.primary.sql("select n from done order by xmin::text::int limit 10") == [(n,) for n in range(1, 11)]


def test_a_job_that_fails_or_hangs_is_retried_and_holds_up_no_other(make_cluster):
    config = f"""
    [jobs.broken]
    every = "1s"
    command = ["sh", "-c", "echo out of paper; exit 3"]
    backoff = "10ms"
    [jobs.hanging]
    every = "1s"
    sql = "insert into done select 1 from pg_sleep(600)"
    timeout = "200ms"
    max_attempts = 1
    [jobs.tick]
    every = "100ms"
    sql = "{NOTE}"
    """
    cluster = started(make_cluster, config, 1)
    for job, attempts, error in (("broken", 3, "out of paper"), ("hanging", 1, "time")):
        run = wait_until(lambda: next((run for run in history(cluster, job) if run["state"] == "failed"), None))
        assert run["attempts"] == attempts and error in run["error"]
    await_more_runs(cluster, 3)
    assert cluster.workers[0].metric("freshet_job_attempts_total", job="broken", outcome="failed") >= 3
    series = [line for line in cluster.workers[0].get("/metrics").text.splitlines() if 'job="tick"' in line]
    assert series and all('name="tick"' in line for line in series)


def test_a_job_is_run_by_hand_without_a_worker(make_cluster):
    config = '[jobs.once]\nsql = "insert into done values (1)"\n[jobs.wrong]\nsql = "select 1 / count(*) from runs"'
    cluster = started(make_cluster, config, 0)
    cluster.ctl("jobs", "run", "once")
    assert cluster.primary.sql("select * from done") == [(1,)]
    assert [run["state"] for run in history(cluster, "once")] == ["succeeded"]
    failed = cluster.ctl("jobs", "run", "wrong", check=False)
    assert failed.returncode == 1 and "division by zero" in failed.stdout + failed.stderr
    unknown = cluster.ctl("jobs", "run", "onse", check=False)
    assert unknown.returncode == 2 and "once" in unknown.stderr
    assert "failed" in cluster.ctl("jobs", "list").stdout


@pytest.mark.parametrize("setting", ["statement_timeout", "transaction_timeout"])
def test_the_timeouts_of_its_role_do_not_end_a_job(make_cluster, postgres, setting):
    if setting == "transaction_timeout" and postgres.version < 17:
        pytest.skip("transaction_timeout came with PostgreSQL 17")
    cluster = started(make_cluster, '[jobs.slow]\nsql = "insert into done select 1 from pg_sleep(1.2)"', 0)
    cluster.primary.sql(f"alter role owner in database {cluster.primary.name} set {setting} = '1s'")
    cluster.ctl("jobs", "run", "slow")
    assert cluster.primary.sql("select * from done") == [(1,)]
