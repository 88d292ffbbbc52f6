declare
  freshet_key text;
  freshet_wanted boolean := true;
begin
  -- Only the reading is guarded: a write inside the block would cost a subtransaction id for each row.
  begin
    freshet_wanted := ({{when}}
    );
  exception when others or assert_failure then
    declare
      freshet_error text := 'its "when" raised an error: ' || sqlerrm;
    begin
      begin
        freshet_key := {{key}};
      exception when others then
        freshet_error := freshet_error || '; the row is ' || left({{row}}::text, 1000);
      end;
      perform freshet.emit_dead({{name}}, freshet_key, freshet_error);
      return null;
    end;
  end;
  if freshet_wanted then
    begin
      freshet_key := {{key}};
    exception when others then
      perform freshet.emit_dead({{name}}, null,
                                'its key cannot be read: ' || sqlerrm || '; the row is ' || left({{row}}::text, 1000));
      return null;
    end;
    perform freshet.emit({{name}}, freshet_key);
  end if;
  return null;
end
