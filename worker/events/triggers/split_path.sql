-- Follows open_schemas.sql. Of the schemas $2, those that are closed, as a search path, and those that are open.
select concat('pg_catalog, ', string_agg(quote_ident(s.name) || ', ', '' order by s.position) filter (where o.oid is null),
              'pg_temp'),
       string_agg(quote_ident(s.name), ', ' order by s.position) filter (where o.oid is not null)
from unnest($2::text[]) with ordinality s (name, position) left join open_schemas o on o.nspname = s.name
where s.name not in ('pg_catalog', 'freshet', 'freshet_search') and not starts_with(s.name, 'pg_temp_')
