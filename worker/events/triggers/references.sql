-- Follows open_schemas.sql. What the view freshet_when refers to, but for what is built in.
select distinct pg_describe_object(d.refclassid, d.refobjid, d.refobjsubid) as object,
       a.attname as table_column,
       p.oid is not null as is_call,
       -- Its body looks names up as it runs.
       coalesce(l.lanispl or l.lanname = 'sql', false) and not exists (
         select from unnest(p.proconfig) setting where starts_with(setting, 'search_path='))
         or coalesce(c.relkind = 'v' or c.relrowsecurity and c.oid <> $1::regclass, false) as follows_path,
       -- A stranger may have put it there to be found.
       (select owner.refobjid::regrole::text from pg_shdepend owner
        where owner.dbid = (select oid from pg_database where datname = current_database())
          and (owner.classid, owner.objid, owner.deptype) = (d.refclassid, d.refobjid, 'o')
          and owner.refobjid <> o.nspowner and owner.refobjid in (select oid from strangers)) as stranger,
       -- One for the very types of its arguments would be chosen over it.
       case when exists (select from pg_type t where t.oid = any (p.proargtypes) and t.typtype = 'p')
            then quote_ident(o.nspname) end as overloadable_in
from pg_rewrite r
     join pg_depend d on (d.classid, d.objid) = ('pg_rewrite'::regclass, r.oid) and d.refobjid <> r.ev_class
     left join pg_class c on (d.refclassid, d.refobjid) = ('pg_class'::regclass, c.oid)
     left join pg_attribute a on c.oid = $1::regclass and (a.attrelid, a.attnum) = (c.oid, d.refobjsubid)
     left join pg_operator op on (d.refclassid, d.refobjid) = ('pg_operator'::regclass, op.oid)
     left join pg_proc p on p.oid = case when d.refclassid = 'pg_proc'::regclass then d.refobjid else op.oprcode end
     left join pg_language l on l.oid = p.prolang
     left join open_schemas o on quote_ident(o.nspname) = (pg_identify_object(d.refclassid, d.refobjid, 0)).schema
where r.ev_class = 'pg_temp.freshet_when'::regclass
order by 1
