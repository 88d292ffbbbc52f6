-- The columns of the relation $1. A NOT NULL that is not validated yet promises nothing.
select a.attnum, a.attname, pg_catalog.quote_ident(a.attname), a.atttypid,
       a.attnotnull and not exists (select from pg_catalog.pg_constraint
                                    where conrelid = a.attrelid and contype = 'n' and not convalidated),
       exists (select from pg_catalog.pg_constraint
               where conrelid = a.attrelid and contype = 'p' and a.attnum = any(conkey)),
       (select adbin::text from pg_catalog.pg_attrdef
        where adrelid = a.attrelid and adnum = a.attnum and a.attgenerated = 'v')
from pg_catalog.pg_attribute a
where a.attrelid = $1 and a.attnum > 0 and not a.attisdropped
