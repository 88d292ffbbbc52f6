-- The run exists already if the clock was set back.
with advanced as (update freshet.jobs set next_at = coalesce($3, next_at) where name = $1)
insert into freshet.job_runs (job, scheduled_at, state, due_at) values ($1, $2, 'retrying', now())
on conflict do nothing
