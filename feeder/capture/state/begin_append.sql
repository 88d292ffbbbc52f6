-- Records that the append numbered $1 is about to be made. setval always writes WAL, so the commit also waits until all
-- that this transaction has read is durable, unless $2 leaves that to the append. Gives no row if somebody else has
-- moved the counter.
select case when last_value < $1 or {{wal_is_unflushed}}
            then pg_catalog.setval('freshet.capture_begun', $1) end,
       case when $2 then pg_catalog.set_config('synchronous_commit', 'off', true) end
from freshet.capture_begun
where last_value in ($1::bigint - 1, $1)
