-- The foreign keys from and to the table $1: the referring table and its columns, then the referred one and its.
select pg_catalog.format('%I.%I', fn.nspname, f.relname),
       array(select a.attname::text
             from pg_catalog.unnest(k.conkey) with ordinality part(attnum, position)
             join pg_catalog.pg_attribute a on a.attrelid = f.oid and a.attnum = part.attnum
             order by part.position),
       pg_catalog.format('%I.%I', tn.nspname, t.relname),
       array(select a.attname::text
             from pg_catalog.unnest(k.confkey) with ordinality part(attnum, position)
             join pg_catalog.pg_attribute a on a.attrelid = t.oid and a.attnum = part.attnum
             order by part.position)
from pg_catalog.pg_constraint k
join pg_catalog.pg_class f on f.oid = k.conrelid
join pg_catalog.pg_namespace fn on fn.oid = f.relnamespace
join pg_catalog.pg_class t on t.oid = k.confrelid
join pg_catalog.pg_namespace tn on tn.oid = t.relnamespace
where k.contype = 'f' and k.conparentid = 0 and $1::regclass in (f.oid, t.oid)
  and pg_catalog.has_table_privilege(f.oid, 'select') and pg_catalog.has_table_privilege(t.oid, 'select')
order by 1, 2, 3
