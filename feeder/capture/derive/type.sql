-- The type $1, or what it is a domain over.
with recursive bases as (
  select $1::oid as oid
  union all
  select t.typbasetype from bases join pg_catalog.pg_type t on t.oid = bases.oid and t.typtype = 'd'
)
select t.oid, pg_catalog.format_type(t.oid, -1), t.typcategory, case t.typcategory when 'A' then t.typelem end
from bases
join pg_catalog.pg_type t on t.oid = bases.oid and t.typtype <> 'd'
