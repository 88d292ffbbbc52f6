-- Ends run $2 of job $1 in state $3 with the result or error $4, and keeps the latest $5 runs.
with finished as (
  update freshet.job_runs
  set state = $3, finished_at = clock_timestamp(), result = case when $3 = 'succeeded' then left($4, 4000) end,
      error = case when $3 = 'failed' then left($4, 4000) else error end
  where job = $1 and scheduled_at = $2),
noted as (update freshet.jobs set last_success_at = clock_timestamp() where name = $1 and $3 = 'succeeded')
delete from freshet.job_runs
where job = $1 and finished_at is not null and scheduled_at <= (
  select scheduled_at from freshet.job_runs where job = $1 order by scheduled_at desc offset $5 limit 1)
