declare
  freshet_row_id text := concat('[', tg_relid, old.ctid, ']');
  freshet_moving text := current_setting('freshet.moving');
  freshet_old text := '';
begin
  if strpos(freshet_moving, freshet_row_id) = 0 then
    -- It has arrived, and the trigger for that fires next. Partitions may order their columns differently.
    begin
      execute format('select $1::%s::text', pg_partition_root(tg_relid)) into freshet_old using old;
    exception when others then
      null;  -- that trigger makes dead letters
    end;
    perform set_config('freshet.moved_' || pg_trigger_depth(), freshet_old, true);
    return null;
  end if;
  -- Another trigger has called off the update or the insert, and so the row was deleted.
  perform set_config('freshet.moving', replace(freshet_moving, freshet_row_id, ''), true);
{{delete_events}}  return null;
end
