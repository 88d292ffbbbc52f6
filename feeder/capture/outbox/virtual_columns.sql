-- The virtual generated columns of the table $1, each with its expression and the columns that this reads.
select a.attname, pg_catalog.pg_get_expr(d.adbin, d.adrelid),
       array(select input.attname::text
             from pg_catalog.pg_depend
             join pg_catalog.pg_attribute input on (input.attrelid, input.attnum) = (refobjid, refobjsubid)
             where classid = 'pg_catalog.pg_attrdef'::regclass and objid = d.oid
               and refclassid = 'pg_catalog.pg_class'::regclass and input.attnum <> a.attnum
             order by input.attnum)
from pg_catalog.pg_attribute a
join pg_catalog.pg_attrdef d on (d.adrelid, d.adnum) = (a.attrelid, a.attnum)
where a.attrelid = $1::regclass and a.attgenerated = 'v'
