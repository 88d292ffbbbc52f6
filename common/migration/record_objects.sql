insert into freshet.objects
select made.type, made.identity
from pg_catalog.pg_depend d, pg_catalog.pg_identify_object(d.classid, d.objid, 0) made
where d.refclassid = 'pg_catalog.pg_namespace'::regclass and d.refobjid = 'freshet'::regnamespace
  and d.xmin = pg_catalog.xid(pg_catalog.pg_current_xact_id())
on conflict do nothing;
