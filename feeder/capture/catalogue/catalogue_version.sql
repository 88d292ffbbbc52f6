-- Changes whenever a catalogue row that fingerprint.sql reads does. It runs before every watermark, so it is only a few index
-- scans. $1: names of relations; $2: their oids; $3: those and their descendants'; $4: enum types;
-- $5: functions.
select pg_catalog.concat(pg_catalog.sum(pg_catalog.hashtext(version::text)),
                         array(select pg_catalog.to_regclass(name)::oid from pg_catalog.unnest($1::text[]) name))
from (
  select xmin from pg_catalog.pg_class where oid = any($3::oid[])
  union all
  select xmin from pg_catalog.pg_inherits where inhparent = any($3::oid[])
  union all
  select xmin from pg_catalog.pg_trigger where tgrelid = any($3::oid[])
  union all
  select xmin from pg_catalog.pg_rewrite where ev_class = any($2::oid[])
  union all
  select xmin from pg_catalog.pg_attribute where attrelid = any($2::oid[]) and attnum > 0
  union all
  select xmin from pg_catalog.pg_enum where enumtypid = any($4::oid[])
  union all
  select xmin from pg_catalog.pg_proc where oid = any($5::oid[])
) versions(version)
