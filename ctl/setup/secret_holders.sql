-- Other roles that may read the secret; whether they can be one of our processes, all of which write to `member`; and
-- whether default privileges name them.
select distinct case given.grantee when 0 then 'public' else given.grantee::regrole::text end,
       given.grantee <> 0 and pg_catalog.has_table_privilege(given.grantee, 'freshet_search.member', 'insert'),
       exists (select from pg_catalog.pg_default_acl defaults, pg_catalog.aclexplode(defaults.defaclacl) named
               where defaults.defaclobjtype = 'r' and defaults.defaclrole = c.relowner
                 and defaults.defaclnamespace in (0::oid, c.relnamespace) and named.grantee = given.grantee)
from pg_catalog.pg_class c, pg_catalog.aclexplode(c.relacl) given
where c.oid = 'freshet_search.cluster'::regclass::oid and given.grantee <> c.relowner and given.privilege_type = 'SELECT'
order by 1
