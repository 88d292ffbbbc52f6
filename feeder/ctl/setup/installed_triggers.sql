-- Each trigger function that `freshetctl init` has made, with the table of each trigger that calls it, and the ways in
-- which that trigger and its copies on partitions fire.
select p.proname,
       d.description,
       t.tgname,
       (select pg_catalog.format('%I.%I', n.nspname, c.relname)
        from pg_catalog.pg_class c join pg_catalog.pg_namespace n on n.oid = c.relnamespace
        where c.oid = t.tgrelid),
       (select pg_catalog.string_agg(distinct copy.tgenabled::text, '') from pg_catalog.pg_trigger copy where copy.tgfoid = p.oid)
from pg_catalog.pg_proc p
join pg_catalog.pg_description d on d.objoid = p.oid and d.classoid = 'pg_catalog.pg_proc'::regclass
left join pg_catalog.pg_trigger t on t.tgfoid = p.oid and t.tgparentid = 0
where p.pronamespace = pg_catalog.to_regnamespace('freshet') and d.description like 'Freshet trigger %'
order by 1
