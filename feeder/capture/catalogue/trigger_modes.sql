-- How the triggers named $2 fire, on the table $1 and on its partitions, which have copies of its row triggers.
select t.tgenabled
from pg_catalog.pg_trigger t
where t.tgname = $2 and t.tgrelid = any(array(
  with recursive partitions as (
    select pg_catalog.to_regclass($1)::oid as oid
    union
    select i.inhrelid from pg_catalog.pg_inherits i join partitions on i.inhparent = partitions.oid
  )
  select oid from partitions
))
