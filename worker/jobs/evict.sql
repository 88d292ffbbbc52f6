select pg_terminate_backend(pid) from pg_locks
where locktype = 'advisory' and (classid, objid, objsubid) = ($1::oid, $2::oid, 2) and granted
  and database = (select oid from pg_database where datname = current_database())
  and exists (select from freshet.job_runs where job = $3 and state = 'running' and overdue_at < clock_timestamp())
