-- $1 token, $2 holder, $3 repair address, $4 milliseconds.
-- The clock keeps epochs rising even if the search DB is restored from a backup.
update freshet_search.lease
set epoch = greatest(epoch + 1, extract(epoch from clock_timestamp())::bigint),
    token = $1, holder = $2, repair_address = $3,
    expires_at = clock_timestamp() + $4::float8 * interval '1 millisecond'
where expires_at < clock_timestamp()
returning epoch
