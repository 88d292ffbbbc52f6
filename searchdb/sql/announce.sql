-- $1 role, $2 id, $3 address, $4 column, $5 ready generations, $6 status. Not worth a wait for the disk.
-- An address leads to one node: another that had it is gone.
with forgotten as (
  delete from freshet_search.member
  where (role, id) in (select role, id from freshet_search.member
                       where (seen_at < now() - interval '1 hour' or role = 'node' and role = $1 and address = $3)
                         and (role, id) <> ($1, $2)
                       for update skip locked)
)
insert into freshet_search.member (role, id, address, col, ready, status, seen_at)
values ($1, $2, $3, $4, $5, $6, clock_timestamp())
on conflict (role, id) do update
set address = excluded.address, col = excluded.col, ready = excluded.ready, status = excluded.status,
    seen_at = excluded.seen_at
returning set_config('synchronous_commit', 'off', true)
