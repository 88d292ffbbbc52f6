-- A page of the rows that a snapshot sees and the previous one did not, after a first row with the snapshot itself.
-- $1: the snapshot, or null to take this statement's; $2: transactions that were in progress in the previous one;
-- $3: its xmax; ($4, $5): where the last page ended; $6: the page size.
with pinned as materialized (select coalesce($1::pg_snapshot, pg_catalog.pg_current_snapshot()) as snapshot)
select null::xid8 as xid, null::bigint as position, null::bigint as tap, array[snapshot::text] as keys, pg_catalog.now()
from pinned
union all
(
  select o.xid, o.position, o.tap, {{keys}}, null
  from pinned
  cross join pg_catalog.unnest($2::xid8[]) waited(xid)
  cross join lateral (
    select * from freshet.outbox
    where xid = waited.xid and position > case when waited.xid = $4::xid8 then $5::bigint else 0 end
      and waited.xid >= $4 and pg_catalog.pg_visible_in_snapshot(waited.xid, pinned.snapshot)
    order by position
    limit $6
  ) o
  limit $6
)
union all
(
  select xid, position, tap, {{keys}}, null
  from freshet.outbox
  where (xid, position) > (greatest($3::xid8, $4), case when $4 >= $3 then $5 else 0 end)
    and xid < (select pg_catalog.pg_snapshot_xmax(snapshot) from pinned)
    and pg_catalog.pg_visible_in_snapshot(xid, (select snapshot from pinned))
  order by xid, position
  limit $6
)
order by xid nulls first, position
limit $6 + 1
