-- Default privileges may just have given other roles the table that holds the secret.
do $$
declare
  other text;
begin
  for other in
    select distinct case given.grantee when 0 then 'public' else given.grantee::regrole::text end
    from pg_catalog.pg_class c, pg_catalog.aclexplode(c.relacl) given
    where c.oid = 'freshet_search.cluster'::regclass::oid and given.grantee <> c.relowner
  loop
    execute 'revoke all on freshet_search.cluster from ' || other;
    execute 'grant select (singleton, version, id) on freshet_search.cluster to ' || other;
  end loop;
end
$$;
