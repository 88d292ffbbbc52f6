-- The roles that may execute a function which this role makes in the schema freshet, as a list for REVOKE.
select pg_catalog.concat('public', pg_catalog.string_agg(distinct ', ' || given.grantee::regrole::text, ''))
from pg_catalog.pg_default_acl defaults, pg_catalog.aclexplode(defaults.defaclacl) given
where defaults.defaclobjtype = 'f' and pg_catalog.pg_get_userbyid(defaults.defaclrole) = current_user
  and defaults.defaclnamespace in (0::oid, pg_catalog.to_regnamespace('freshet')::oid)
  and given.grantee not in (0::oid, defaults.defaclrole)
