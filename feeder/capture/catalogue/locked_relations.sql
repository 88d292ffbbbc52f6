-- The tables and views that this transaction has touched, each with the tables whose rows include its own.
select pg_catalog.format('%I.%I', n.nspname, c.relname), c.relkind = 'v',
       array(with recursive ancestors as (
               select c.oid
               union
               select i.inhparent from pg_catalog.pg_inherits i join ancestors on i.inhrelid = ancestors.oid
             )
             select pg_catalog.format('%I.%I', an.nspname, a.relname)
             from ancestors
             join pg_catalog.pg_class a on a.oid = ancestors.oid
             join pg_catalog.pg_namespace an on an.oid = a.relnamespace)
from pg_catalog.pg_class c
join pg_catalog.pg_namespace n on n.oid = c.relnamespace
where c.oid in (select relation from pg_catalog.pg_locks where pid = pg_catalog.pg_backend_pid())
  and c.relkind in ('r', 'p', 'v', 'm', 'f') and n.nspname <> 'pg_catalog'
order by 2
