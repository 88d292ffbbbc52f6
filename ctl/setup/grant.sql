set local search_path = pg_catalog, pg_temp;
do $grants$
declare
  statement text;
begin
  for statement in
    {{missing}}  loop
    execute statement;
  end loop;
end
$grants$;
