-- Ends the backends of feeders that fed before. One whose client gave up on it, as in a commit that waits for an absent
-- standby, would otherwise stay, and be joined by another at each try. session_settings.sql takes the lock.
select pg_catalog.pg_terminate_backend(pid)
from pg_catalog.pg_locks
join pg_catalog.pg_stat_activity a using (pid)
where locktype = 'advisory' and (classid, objid, objsubid) = (1718773107, 1717921124, 2)
  and a.datname = pg_catalog.current_database() and a.usename = current_user and pid <> pg_catalog.pg_backend_pid()
