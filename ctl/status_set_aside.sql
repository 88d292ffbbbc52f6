-- The first few set-aside rows of each collection, each with the count of them all.
select collection, id, problem, pg_catalog.to_json(since) #>> '{}', total
from (
  select *, count(*) over (partition by collection) as total,
         row_number() over (partition by collection order by since, id) as place
  from freshet.set_aside
  where generation = $1
) ranked
where place <= 20
order by collection, place
