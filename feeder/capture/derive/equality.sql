-- The types of the operands of $1, if that is the equality of a default B-tree class, and a bare `=` finds it.
select pg_catalog.unnest(array[o.oprleft, o.oprright])
from pg_catalog.pg_operator o
where o.oid = $1 and o.oprname = '=' and pg_catalog.pg_operator_is_visible(o.oid)
  and exists (select
              from pg_catalog.pg_amop member
              join pg_catalog.pg_opclass class on class.opcfamily = member.amopfamily and class.opcdefault
              join pg_catalog.pg_am method on method.oid = class.opcmethod and method.amname = 'btree'
              where member.amopopr = o.oid and member.amopstrategy = 3)
