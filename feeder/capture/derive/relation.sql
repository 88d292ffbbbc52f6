-- The relation $1: its name, its kind, the tables whose rows include its own, and a view's query.
select pg_catalog.format('%I.%I', n.nspname, c.relname),
       c.relkind,
       array(with recursive ancestors as (
               select c.oid
               union
               select i.inhparent from pg_catalog.pg_inherits i join ancestors on i.inhrelid = ancestors.oid
             )
             select pg_catalog.format('%I.%I', an.nspname, a.relname)
             from ancestors
             join pg_catalog.pg_class a on a.oid = ancestors.oid
             join pg_catalog.pg_namespace an on an.oid = a.relnamespace),
       (select ev_action::text from pg_catalog.pg_rewrite where ev_class = c.oid and ev_type = '1' and c.relkind = 'v')
from pg_catalog.pg_class c
join pg_catalog.pg_namespace n on n.oid = c.relnamespace
where c.oid = $1
