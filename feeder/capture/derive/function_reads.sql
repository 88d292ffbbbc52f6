-- What the functions $1 may read. PostgreSQL records that only for standard SQL bodies, so a body of text is taken to
-- use every table, view and function whose name stands in it: too many, at worst. Functions in C, and those of
-- PostgreSQL and its extensions, are taken to read no table, but for the few that run a query which they are given.
with recursive bodies as not materialized (
  select p.oid, p.prosrc, l.lanname, p.provolatile,
         pg_catalog.regexp_split_to_array(pg_catalog.lower(pg_catalog.concat(p.prosrc, ' ', p.proconfig)), '[^\w$]+')
           as words
  from pg_catalog.pg_proc p
  join pg_catalog.pg_language l on l.oid = p.prolang
  where l.lanname not in ('c', 'internal') and p.oid >= 16384
    and not exists (select from pg_catalog.pg_depend
                    where classid = 'pg_catalog.pg_proc'::regclass and objid = p.oid and deptype = 'e')
), reached(class, oid, caller) as (
  select 'pg_catalog.pg_proc'::regclass::oid, oid, oid from pg_catalog.unnest($1::oid[]) oid
  union
  select used.class, used.oid, reached.caller
  from reached
  cross join lateral (
    select d.refclassid, d.refobjid
    from (
      select reached.class, reached.oid where reached.class <> 'pg_catalog.pg_class'::regclass
      union all
      select w.tableoid, w.oid
      from pg_catalog.pg_rewrite w
      join pg_catalog.pg_class v on v.oid = w.ev_class and v.relkind = 'v'
      where reached.class = v.tableoid and v.oid = reached.oid and w.ev_type = '1'
    ) dependent(class, oid)
    join pg_catalog.pg_depend d on d.classid = dependent.class and d.objid = dependent.oid
    where d.refclassid = any('{pg_catalog.pg_class, pg_catalog.pg_proc, pg_catalog.pg_operator}'::regclass[])
    union all
    select named.class, named.oid
    from (select * from bodies where reached.class = 'pg_catalog.pg_proc'::regclass and oid = reached.oid offset 0) body
    cross join lateral (
      select tableoid, oid, pg_catalog.lower(relname::text collate "default"), relnamespace
      from pg_catalog.pg_class
      where relkind in ('r', 'p', 'v', 'm', 'f') and relpersistence <> 't' and oid >= 16384
        and body.words && '{from, table}'
      union all
      select tableoid, oid, pg_catalog.lower(proname::text collate "default"), pronamespace from pg_catalog.pg_proc
    ) named(class, oid, name, schema)
    join pg_catalog.pg_namespace n on n.oid = named.schema and n.nspname not in ('freshet', 'freshet_search')
    where (named.name = any(body.words)
           or named.name ~ '[^\w$]' and pg_catalog.strpos(pg_catalog.lower(body.prosrc), named.name) > 0)
      and (n.nspname = any(pg_catalog.current_schemas(true))
           or pg_catalog.regexp_split_to_array(pg_catalog.lower(n.nspname::text collate "default"), '[^\w$]+')
              <@ body.words)
  ) used(class, oid)
)
select finding, reached.oid, reached.caller::regproc || '()'
from reached
left join pg_catalog.pg_proc p on p.tableoid = reached.class and p.oid = reached.oid
left join lateral (select * from bodies where oid = p.oid offset 0) body on true
cross join lateral (
  select 'relation' where reached.class = 'pg_catalog.pg_class'::regclass and reached.oid >= 16384
  union all
  select 'function' where body.oid is not null
  union all
  select 'unknowable'
  where body.lanname = 'plpgsql' and 'execute' = any(body.words)
     or body.lanname not in ('sql', 'plpgsql') and body.provolatile <> 'i'
     or body.oid is null and p.proname ~ '^(\w+_to_xml\w*|dblink\w*|crosstab\d?|connectby|ts_stat)$'
  union all
  select 'clock'
  where p.oid < 16384 and p.proname in ('now', 'clock_timestamp', 'statement_timestamp', 'transaction_timestamp')
) findings(finding)
order by 3, 2
