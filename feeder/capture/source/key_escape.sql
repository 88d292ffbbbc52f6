-- A key with a byte that has no UTF-8 form would fail every query that sends it. It travels in this ASCII form.
create function freshet.escape_key(key text) returns text
language plpgsql stable strict set search_path = pg_catalog, pg_temp as $$
begin
  if not starts_with(key collate "C", 'not UTF-8: ') then
    perform convert_to(key, 'UTF8');
    return key;
  end if;
  raise untranslatable_character;
exception when untranslatable_character or character_not_in_repertoire then
  return 'not UTF-8: ' || encode(convert_to(key, 'SQL_ASCII'), 'escape');
end $$;

create function freshet.unescape_key(key text) returns text
language sql stable strict set search_path = pg_catalog, pg_temp as $$
  select case when starts_with(key collate "C", 'not UTF-8: ')
              then convert_from(decode(substr(key, 12), 'escape'), getdatabaseencoding())
              else key end
$$;
