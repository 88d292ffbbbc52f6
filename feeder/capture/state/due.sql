-- How many rows of the collection $2 in the generation $1 are set aside, beside up to $3 of those that are due a try.
select total.count, due.id
from (select count(*) from freshet.set_aside where generation = $1 and collection = $2) total
left join (
  select id
  from freshet.set_aside
  where generation = $1 and collection = $2
    and pg_catalog.now() - tried_at >= least(greatest(tried_at - since, interval '2 seconds'), interval '5 minutes')
  order by tried_at
  limit $3
) due on true
