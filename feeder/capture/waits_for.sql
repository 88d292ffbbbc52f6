-- What the backend $1 waits for, in words.
select case when wait_event = 'SyncRep' then 'its commit waits for a synchronous standby'
            when wait_event_type = 'Lock'
            then 'it waits for a lock of the backend ' || pg_catalog.array_to_string(pg_catalog.pg_blocking_pids(pid), ', ')
            when state like 'idle%' then 'its backend ' || pid || ' has not taken it up; that is frozen, or cut off'
            else 'its backend ' || pid || ' is at work, or frozen' || coalesce(', in ' || wait_event, '') end
from pg_catalog.pg_stat_activity
where pid = $1
