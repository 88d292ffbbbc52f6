-- $1 epoch, $2 token, $3 milliseconds. A renewal that a crash undoes costs no more than an early takeover.
update freshet_search.lease
set expires_at = clock_timestamp() + $3::float8 * interval '1 millisecond'
where epoch = $1 and token = $2
returning set_config('synchronous_commit', 'off', true)
