select array(select {{key}} from new_rows r limit {{most}}), array(select {{key}} from old_rows r limit {{most}})
    into keys, old_keys;
    if keys <> old_keys then
      keys := keys || old_keys;
    end if;
