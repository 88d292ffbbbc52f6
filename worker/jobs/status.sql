-- `error` is that of the latest attempt to end, and so outlasts the start of the next run.
select j.name, j.schedule, j.next_at, r.state, date_trunc('milliseconds', r.started_at) as started_at,
       (date_part('epoch', coalesce(r.finished_at, clock_timestamp()) - r.started_at) * 1000)::bigint as duration_ms,
       date_trunc('milliseconds', j.last_success_at) as last_success_at,
       case when (r.state is null or r.finished_at is not null) and j.next_at < clock_timestamp()
            then date_part('epoch', clock_timestamp() - greatest(j.next_at, r.finished_at))::bigint end as overdue_s,
       (select case when state <> 'succeeded' then left(error, 300) end
        from freshet.job_runs where job = j.name and (state <> 'running' or error is not null)
        order by scheduled_at desc limit 1) as error
from freshet.jobs j
     left join lateral (select * from freshet.job_runs where job = j.name order by scheduled_at desc limit 1) r on true
where j.schedule is not null
order by j.name
