-- Ends the transactions that have locked an expired lease and now wait for their client, which must be frozen or cut off.
select pg_terminate_backend(a.pid)
from pg_locks l join pg_stat_activity a on a.pid = l.pid
where l.database = (select oid from pg_database where datname = current_database())
  and l.relation = 'freshet_search.lease'::regclass
  and l.mode in ('RowShareLock', 'RowExclusiveLock')
  and a.wait_event_type = 'Client'
  and a.xact_start < clock_timestamp() - interval '200 milliseconds'
  and (select expires_at < clock_timestamp() from freshet_search.lease)
