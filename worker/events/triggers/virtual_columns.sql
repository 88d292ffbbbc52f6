-- The columns that are virtual in the table $1, or in one of its descendants.
with recursive family as (
  select $1::regclass::oid as oid
  union
  select i.inhrelid from pg_catalog.pg_inherits i join family on i.inhparent = family.oid)
select distinct a.attname
from family join pg_catalog.pg_attribute a on a.attrelid = family.oid
where a.attgenerated = 'v' and not a.attisdropped
order by 1
