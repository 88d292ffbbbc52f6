-- A copy without rows has lost the list of what `freshetctl init` made, so that is told by name.
insert into freshet.objects
select made.type, made.identity
from pg_catalog.pg_depend d, pg_catalog.pg_identify_object(d.classid, d.objid, 0) made,
     pg_catalog.regexp_match(made.identity, '^freshet[.]"?([[:alnum:]_]+)') bare
where d.refclassid = 'pg_catalog.pg_namespace'::regclass and d.refobjid = 'freshet'::regnamespace
  and (bare[1] = any ({{names}}::text[]) or pg_catalog.starts_with(bare[1], 'freshet_'))
on conflict do nothing;
