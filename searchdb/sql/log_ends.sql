-- $1 generation. A row for each column.
select last.next, last.weight, greatest(m.progress, last.progress), m.state
from freshet_search.fold f
join freshet_search.mark m on m.generation = f.generation
left join lateral (
  select next, weight, progress from freshet_search.log
  where generation = f.generation and col = f.col order by first desc limit 1
) last on true
where f.generation = $1
order by f.col
