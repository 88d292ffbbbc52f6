-- The columns of table $1, with domains resolved to their base types.
with recursive typed as (
  select attnum, atttypid as type, atttypmod as modifier, attnotnull as not_null, null::text collate "C" as type_default
  from pg_attribute where attrelid = $1::regclass and attnum > 0 and not attisdropped
  union all
  select c.attnum, t.typbasetype, greatest(c.modifier, t.typtypmod), c.not_null or t.typnotnull,
         coalesce(c.type_default, t.typdefault)
  from typed c join pg_type t on t.oid = c.type and t.typtype = 'd')
select a.attname, format_type(c.type, c.modifier), t.typname, t.typcategory,
       case when c.type = 'numeric'::regtype and c.modifier >= 4 then (((c.modifier - 4) & 2047) # 1024) - 1024 end,
       c.not_null, a.attgenerated <> '', a.attidentity = 'a', s.name,
       case when a.attidentity <> '' then format('nextval(%L)', s.name)
            else coalesce(pg_get_expr(d.adbin, d.adrelid), c.type_default) end
from typed c
     join pg_type t on t.oid = c.type and t.typtype <> 'd'
     join pg_attribute a on a.attrelid = $1::regclass and a.attnum = c.attnum
     left join pg_attrdef d on d.adrelid = a.attrelid and d.adnum = a.attnum,
     pg_get_serial_sequence($1::regclass::text, a.attname) as s (name)
order by a.attnum
