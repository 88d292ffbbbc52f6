select role, id, address, col, pg_catalog.array_to_string(ready, ' '), status,
       greatest(0, date_part('epoch', clock_timestamp() - seen_at) * 1000::float8)::bigint
from freshet_search.member
order by role, col, id
