-- For the session that polls the outbox and keeps the feeder's state.
set default_transaction_isolation = 'read committed';
set statement_timeout = 0;

-- The outbox is empty whenever it is analysed, and full of dead rows when it is read: only the index is safe.
set enable_seqscan = off;
set enable_bitmapscan = off;
set jit = off;
set plan_cache_mode = force_generic_plan;

-- What a crash takes back here is merely done again.
set synchronous_commit = off;
