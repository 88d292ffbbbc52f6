-- Rows that came in a dump carry another server's transaction ids, which this one may not reach for years.
update freshet.outbox set xid = pg_catalog.pg_current_xact_id()
where xid >= pg_catalog.pg_snapshot_xmax(pg_catalog.pg_current_snapshot())
