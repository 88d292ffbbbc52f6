-- Never with CASCADE, which would take the application's views and columns along. Each round drops what nothing
-- depends on any more.
do $$
declare
  statements text[] := array(select format('drop %s if exists %s', kind, identity) from freshet.objects);
  statement text;
  blocked text[];
  reason text;
  reasons text;
begin
  while cardinality(statements) > 0 loop
    blocked := '{}';
    reasons := null;
    foreach statement in array statements loop
      begin
        execute statement;
      exception when dependent_objects_still_exist then
        get stacked diagnostics reason = pg_exception_detail;
        blocked := blocked || statement;
        reasons := concat_ws('; ', reasons, reason);
      end;
    end loop;
    if cardinality(blocked) = cardinality(statements) then
      raise exception 'other objects depend on Freshet''s: %', reasons using hint = 'Drop them, then uninstall again.';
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
