-- Deletes the rows that the snapshot $1 sees, and one with the in-progress list $2 and the xmax $3 did not.
with waited as (
  delete from freshet.outbox
  where xid = any(array(select xid from pg_catalog.unnest($2::xid8[]) xid
                        where pg_catalog.pg_visible_in_snapshot(xid, $1::pg_snapshot)))
)
delete from freshet.outbox
where xid >= $3::xid8 and xid < pg_catalog.pg_snapshot_xmax($1) and pg_catalog.pg_visible_in_snapshot(xid, $1)
