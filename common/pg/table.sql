-- The relation that $1 names: as SQL reads it, or else to the letter.
with recursive named as (
  select coalesce(pg_catalog.to_regclass($1), pg_catalog.to_regclass(pg_catalog.quote_ident($1)))::oid as oid
), heirs as (
  select i.inhrelid as oid from pg_catalog.pg_inherits i join named on i.inhparent = named.oid
  union
  select i.inhrelid from pg_catalog.pg_inherits i join heirs on i.inhparent = heirs.oid
)
select pg_catalog.format('%I.%I', n.nspname, c.relname),
       c.relkind,
       c.relkind = 'p' or exists (select from pg_catalog.pg_inherits where c.oid in (inhrelid, inhparent)),
       array(select pg_catalog.format('%I.%I', hn.nspname, h.relname)
             from heirs
             join pg_catalog.pg_class h on h.oid = heirs.oid and not h.relispartition
             join pg_catalog.pg_namespace hn on hn.oid = h.relnamespace
             order by 1),
       array(select a.attname::text
             from pg_catalog.pg_constraint k
             cross join pg_catalog.unnest(k.conkey) with ordinality part(attnum, position)
             join pg_catalog.pg_attribute a on a.attrelid = c.oid and a.attnum = part.attnum
             where k.conrelid = c.oid and k.contype = 'p'
             order by part.position),
       (select sum(greatest(r.reltuples, 0))::bigint
        from pg_catalog.pg_class r
        where r.relkind = 'r' and r.oid = any(array(select oid from heirs) || c.oid))
from named
join pg_catalog.pg_class c on c.oid = named.oid
join pg_catalog.pg_namespace n on n.oid = c.relnamespace
