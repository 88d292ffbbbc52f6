-- Each trigger function that `freshetctl init` has made, with the table of each trigger that calls it, the ways in which
-- that trigger and its copies on partitions fire, and whether the table's owner may make further copies.
select p.proname,
       d.description,
       t.tgname,
       pg_catalog.quote_ident(n.nspname) || '.' || pg_catalog.quote_ident(c.relname),
       (select pg_catalog.string_agg(distinct copy.tgenabled::text, '')
        from pg_catalog.pg_trigger copy
        where copy.tgfoid = p.oid),
       pg_catalog.has_function_privilege(c.relowner, p.oid, 'execute')
from pg_catalog.pg_proc p
left join pg_catalog.pg_description d on d.objoid = p.oid and d.classoid = 'pg_catalog.pg_proc'::regclass
left join pg_catalog.pg_trigger t on t.tgfoid = p.oid and t.tgparentid = 0
left join pg_catalog.pg_class c on c.oid = t.tgrelid
left join pg_catalog.pg_namespace n on n.oid = c.relnamespace
where p.pronamespace = pg_catalog.to_regnamespace('freshet')
  and (d.description like 'Freshet trigger %'
       -- A dump may have left the comments out.
       or d.description is null and p.prorettype = 'pg_catalog.trigger'::regtype::oid
          and pg_catalog.starts_with(p.proname::text, 'freshet_'))
order by 1
