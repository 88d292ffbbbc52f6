-- Deletes up to $6 of the rows after ($4, $5) that the snapshot $1 sees, and one with the in-progress list $2 and the
-- xmax $3 did not. Gives the last of them, with their number.
with doomed as materialized (
  (
    select ctid, xid, position
    from freshet.outbox
    where xid = any(array(select xid from pg_catalog.unnest($2::xid8[]) xid
                          where xid >= $4::xid8 and pg_catalog.pg_visible_in_snapshot(xid, $1::pg_snapshot)))
      and (xid, position) > ($4, $5::bigint)
    order by xid, position
    limit $6
  )
  union all
  (
    select ctid, xid, position
    from freshet.outbox
    where (xid, position) > (greatest($3::xid8, $4), case when $4 >= $3 then $5 else 0 end)
      and xid < pg_catalog.pg_snapshot_xmax($1) and pg_catalog.pg_visible_in_snapshot(xid, $1)
    order by xid, position
    limit $6
  )
  order by xid, position
  limit $6
), deleted as (
  delete from freshet.outbox where ctid = any(array(select ctid from doomed))
)
select xid, position, count(*) over () from doomed order by xid desc, position desc limit 1
