-- $1 name, $2 token, $3 lease. Takes the alert unless another worker's connection still holds it. A row for each column.
with taken as (
  update freshet.alerts
  set token = $2, backend = pg_backend_pid(), lease_ends = clock_timestamp() + $3::interval
  where name = $1 and (lease_ends < clock_timestamp() or not exists (select from pg_stat_activity where pid = backend))
  returning *
)
select generation, floor, poll, caught_up_at <= now() - max_delay, n.next
from taken left join unnest(taken.next) with ordinality n(next, place) on true
order by n.place
