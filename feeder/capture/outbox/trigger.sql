declare
  keys text[];
  old_keys text[];
begin
  -- Only reading is guarded: a write in here would use up a subtransaction id.
  begin
    {{read}}
  exception when others then
    keys := null;
  end;
  if keys is null or cardinality(keys) >= {{most}} then
    insert into freshet.outbox (tap, keys) values ({{tap}}, null);
  elsif cardinality(keys) > {{chunk}} then
    insert into freshet.outbox (tap, keys)
    select {{tap}}, array_agg(part order by position)
    from unnest(keys) with ordinality parts(part, position)
    group by (position - 1) / {{chunk}};
  elsif cardinality(keys) > 0 then
    insert into freshet.outbox (tap, keys) values ({{tap}}, keys);
  end if;
  return null;
end
