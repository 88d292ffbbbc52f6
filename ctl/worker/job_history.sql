select job, scheduled_at, state, attempt as attempts, date_trunc('milliseconds', started_at) as started_at,
       (date_part('epoch', coalesce(finished_at, clock_timestamp()) - started_at) * 1000)::bigint as duration_ms,
       result, error
from freshet.job_runs
where $1 in ('', job)
order by scheduled_at desc
limit $2
