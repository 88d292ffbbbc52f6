-- $1 generation. A row for each column; the first has the watermark.
select g.state = 'retired', g.xmin::text::bigint, case f.col when 0 then m.watermark end,
       f.next, m.watermark_next[f.col + 1],
       (select next from freshet_search.log where generation = g.id and col = f.col order by first desc limit 1)
from freshet_search.generation g
join freshet_search.mark m on m.generation = g.id
join freshet_search.fold f on f.generation = g.id
where g.id = $1
order by f.col
