select j.name, j.schedule, j.next_at, r.state, date_trunc('milliseconds', r.started_at) as started_at,
       (date_part('epoch', coalesce(r.finished_at, clock_timestamp()) - r.started_at) * 1000)::bigint as duration_ms,
       date_trunc('milliseconds', j.last_success_at) as last_success_at
from freshet.jobs j
     left join lateral (select * from freshet.job_runs where job = j.name order by scheduled_at desc limit 1) r on true
where j.schedule is not null
order by j.name
