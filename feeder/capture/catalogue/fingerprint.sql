-- What the catalogue says about the relations $1, their triggers $2 and the functions $3, as far as it can change documents without a
-- write that triggers see. Each entry comes as a hash, and with whether it brings rows with it when it is new.
-- So do the columns $4, which are read: `json_agg(t)` takes in each one that is added.
with recursive family as (
  select pg_catalog.to_regclass(name)::oid as oid, true as named from pg_catalog.unnest($1::text[]) name
  union
  select i.inhrelid, false from pg_catalog.pg_inherits i join family on i.inhparent = family.oid
), relations as (
  select c.*, c.oid in (select oid from family where named) as named
  from pg_catalog.pg_class c
  where c.oid = any(array(select oid from family))
), columns as (
  select a.*, pg_catalog.format('%I.%I.%I', n.nspname, r.relname, a.attname) = any($4::text[]) as is_read
  from relations r
  join pg_catalog.pg_namespace n on n.oid = r.relnamespace
  join pg_catalog.pg_attribute a on a.attrelid = r.oid and a.attnum > 0 and not a.attisdropped
  where r.named
), entries(entry, brings_rows) as (
  -- A rewrite or a TRUNCATE changes the file. A crash empties an unlogged table, and ends this backend.
  select pg_catalog.concat_ws(' ', 'relation', oid, relfilenode,
                              case relpersistence when 'u' then pg_catalog.pg_backend_pid() end),
         not relispartition or relkind = 'f' or pg_catalog.pg_relation_size(oid) > 0
  from relations
  union all
  select pg_catalog.concat_ws(' ', 'parent', i.inhrelid, i.inhparent, i.xmin), false
  from relations r join pg_catalog.pg_inherits i on i.inhrelid = r.oid
  union all
  select pg_catalog.concat_ws(' ', 'view', w.oid, w.xmin), true
  from relations r join pg_catalog.pg_rewrite w on w.ev_class = r.oid and w.ev_type = '1'
  union all
  select pg_catalog.concat_ws(' ', 'column', attrelid, attnum, attname, atttypid), is_read from columns
  union all
  -- SET EXPRESSION on a virtual column rewrites nothing.
  select pg_catalog.concat_ws(' ', 'expression', d.oid, d.xmin), false
  from columns c
  join pg_catalog.pg_attrdef d on (d.adrelid, d.adnum) = (c.attrelid, c.attnum)
  where c.attgenerated = 'v'
  union all
  select pg_catalog.concat_ws(' ', 'label', e.oid, e.enumlabel), false
  from columns c
  join pg_catalog.pg_type t on t.oid = c.atttypid
  join pg_catalog.pg_enum e on e.enumtypid in (t.oid, t.typelem, t.typbasetype)
  union all
  -- A concurrent refresh keeps the file.
  select pg_catalog.concat_ws(' ', 'refresh', oid, xmin), false from pg_catalog.pg_class
  where oid in (select oid from relations where relkind = 'm')
  union all
  select pg_catalog.concat_ws(' ', 'function', oid, xmin), false from pg_catalog.pg_proc where oid = any($3::oid[])
  union all
  -- Its xmin shows a trigger that was disabled and enabled again, even within one transaction.
  select pg_catalog.concat_ws(' ', 'trigger', t.oid, t.xmin), r.named or not r.relispartition
  from relations r join pg_catalog.pg_trigger t on t.tgrelid = r.oid and t.tgname = any($2::name[])
)
select ('x' || pg_catalog.left(pg_catalog.md5(entry), 16))::bit(64)::bigint, brings_rows from entries
