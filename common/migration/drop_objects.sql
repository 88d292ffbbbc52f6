-- Never with CASCADE, which would take the application's views and columns along. Each round drops what nothing
-- depends on any more.
do $$
declare
  statements text[] := array(select pg_catalog.format('drop %s if exists %s', kind, identity) from freshet.objects);
  statement text;
  blocked text[];
  reason text;
  reasons text;
begin
  while pg_catalog.cardinality(statements) > 0 loop
    blocked := '{}';
    reasons := null;
    foreach statement in array statements loop
      begin
        execute statement;
      exception when dependent_objects_still_exist then
        get stacked diagnostics reason = pg_exception_detail;
        blocked := blocked || statement;
        reasons := pg_catalog.concat_ws('; ', reasons, reason);
      end;
    end loop;
    if pg_catalog.cardinality(blocked) = pg_catalog.cardinality(statements) then
      raise exception 'other objects depend on Freshet''s: %', reasons using hint = 'Drop them, then try again.';
    end if;
    statements := blocked;
  end loop;
  begin
    drop schema freshet;
  exception when dependent_objects_still_exist or insufficient_privilege then
    null;  -- it holds somebody else's objects, or is somebody else's
  end;
end
$$;
