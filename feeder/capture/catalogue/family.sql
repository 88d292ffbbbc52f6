-- The oids that catalogue_version.sql needs for the relations named $1, each with its kind.
with recursive named as (
  select c.oid
  from pg_catalog.unnest($1::text[]) name
  join pg_catalog.pg_class c on c.oid = pg_catalog.to_regclass(name)
), family as (
  select oid from named
  union
  select i.inhrelid from pg_catalog.pg_inherits i join family on i.inhparent = family.oid
)
select 0, oid from named
union
select 1, oid from family
union
select 2, e.enumtypid
from named
join pg_catalog.pg_attribute a on a.attrelid = named.oid
join pg_catalog.pg_type t on t.oid = a.atttypid
join pg_catalog.pg_enum e on e.enumtypid in (t.oid, t.typelem, t.typbasetype)
order by 1, 2
