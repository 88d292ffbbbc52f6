-- The roles that are strangers to the table $1, since they can act neither as we do nor as its owner; and the schemas of
-- others in which one of them may create objects. Other queries begin with this.
with strangers as (
  select 0::oid as oid  -- public
  union all
  select r.oid from pg_roles r, pg_class t
  where t.oid = $1::regclass
    and not pg_has_role(r.oid, current_user, 'member') and not pg_has_role(r.oid, t.relowner, 'member')),
open_schemas as (
  select n.oid, n.nspname, n.nspowner from pg_namespace n
  where exists (select from aclexplode(n.nspacl) granted
                where granted.privilege_type = 'CREATE' and granted.grantee <> n.nspowner
                  and granted.grantee in (select oid from strangers)))
