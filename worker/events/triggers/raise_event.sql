declare
  -- As PostgreSQL 15 and older write them in a condition.
  new_1 alias for new;
  old_1 alias for old;
  freshet_wanted boolean;
  freshet_key text;
  freshet_error text;
begin
  -- Only the reading is guarded: a write inside the block would cost a subtransaction id for each row.
  begin
    {{before_when}}freshet_wanted := ({{when}}
    );
  exception when others or assert_failure then
    freshet_error := 'its "when" raised an error: ' || sqlerrm;
  end;
  if freshet_wanted or freshet_error is not null then
    begin
      {{before_key}}freshet_key := {{key}};
    exception when others then
      freshet_error := coalesce(freshet_error, 'its key cannot be read: ' || sqlerrm)
                       || '; the row is ' || left({{row}}::text, 1000);
    end;
    if freshet_error is null then
      perform freshet.emit({{name}}, freshet_key);
    else
      perform freshet.emit_dead({{name}}, freshet_key, freshet_error);
    end if;
  end if;
end;
