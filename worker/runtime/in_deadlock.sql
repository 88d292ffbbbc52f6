-- Whether the backend $1 waits, through others, for itself. With $2, its statement is then cancelled.
with recursive blockers (pid) as (
  select pg_catalog.unnest(pg_catalog.pg_blocking_pids(a.pid))
  from pg_catalog.pg_stat_get_activity($1::int) a where a.wait_event_type = 'Lock'
  union
  select pg_catalog.unnest(pg_catalog.pg_blocking_pids(pid)) from blockers)
select case when $2::boolean then pg_catalog.pg_cancel_backend(pid) end from blockers where pid = $1::int
