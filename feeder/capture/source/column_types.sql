-- Describes the types $1, in their order. The server has already replaced a domain by its base type.
select t.typname, pg_catalog.format_type(t.oid, -1), t.typcategory
from pg_catalog.unnest($1::oid[]) with ordinality given(oid, position)
join pg_catalog.pg_type t on t.oid = given.oid
order by given.position
