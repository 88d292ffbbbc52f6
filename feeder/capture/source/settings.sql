-- For a session that reads sources. What a row gives must not depend on the role's or the server's defaults.
set default_transaction_isolation = 'read committed';  -- an older snapshot finds a rewritten table empty
set row_security = off;                                -- a policy is then an error, and not missing rows
set timezone = 'UTC';
set datestyle = 'ISO, YMD';
set intervalstyle = postgres;
set bytea_output = hex;
set extra_float_digits = 1;
set statement_timeout = 0;
select pg_catalog.set_config(name, '0', false) from pg_catalog.pg_settings
where name in ('transaction_timeout', 'idle_session_timeout');  -- which older servers lack

-- Reads are small and by key. Compiling them, or starting workers for them, takes longer than running them.
set jit = off;
set max_parallel_workers_per_gather = 0;
set random_page_cost = 1.1;
