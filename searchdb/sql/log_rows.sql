-- $1 generation, $2 column, $3 sequence, $4 where to stop.
-- The row that holds it and some megabytes more; none if it was trimmed.
with start as (
  select first, weight from freshet_search.log
  where generation = $1 and col = $2 and first <= $3 order by first desc limit 1
)
select page.first, page.weight, page.updates, page.progress
from start, lateral (
  select first, next, weight, updates, progress from freshet_search.log
  where generation = $1 and col = $2 and first >= start.first order by first limit 2048
) page
where page.next > $3 and page.next <= $4::bigint and page.weight <= start.weight + 4194304
order by page.first
