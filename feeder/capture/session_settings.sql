-- Planning a readback would take longer than running it.
set plan_cache_mode = force_generic_plan;

-- Far below deadlock_timeout: when a migration and a readback wait for each other, it is the readback that gives way.
set lock_timeout = '50ms';

-- This session's commits are what makes the primary flush its WAL.
select pg_catalog.set_config('synchronous_commit', 'on', false)
where pg_catalog.current_setting('synchronous_commit') = 'off';

-- Marks this backend for end_predecessors.sql. The numbers spell "fres" and "feed".
select pg_catalog.pg_advisory_lock_shared(1718773107, 1717921124);

-- From PostgreSQL 14, a long read ends when its feeder has gone.
select pg_catalog.set_config(name, '1s', false) from pg_catalog.pg_settings where name = 'client_connection_check_interval';
