select role, id, address, col, array_to_string(ready, ' '), status,
       greatest(0, extract(epoch from clock_timestamp() - seen_at) * 1000)::bigint
from freshet_search.member
order by role, col, id
