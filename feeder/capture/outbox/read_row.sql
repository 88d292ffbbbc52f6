keys := array[{{new_key}}];
    old_keys := array[{{old_key}}];
    if keys <> old_keys then
      keys := keys || old_keys;
    elsif {{unchanged}} then
      keys := '{}';
    end if;
