-- Who may execute one of our trigger functions, and owns neither it nor a table that calls it.
select distinct p.proname, case given.grantee when 0 then 'public' else given.grantee::regrole::text end
from pg_catalog.pg_proc p, pg_catalog.aclexplode(coalesce(p.proacl, pg_catalog.acldefault('f', p.proowner))) given
where p.pronamespace = pg_catalog.to_regnamespace('freshet')::oid and p.prorettype = 'pg_catalog.trigger'::regtype::oid
  and pg_catalog.starts_with(p.proname::text, 'freshet_') and given.grantee <> p.proowner
  and not exists (select from pg_catalog.pg_trigger t join pg_catalog.pg_class c on c.oid = t.tgrelid
                  where t.tgfoid = p.oid and c.relowner = given.grantee)
order by 1, 2
