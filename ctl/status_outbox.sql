-- The count stops early, since a stopped feeder may have left a great many rows.
select (select count(*) from (select from freshet.outbox limit $1) counted),
       pg_catalog.pg_total_relation_size('freshet.outbox')
