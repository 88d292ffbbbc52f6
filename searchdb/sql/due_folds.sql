-- $1 the least weight worth folding. Folding rewrites the base, so it waits for a log in proportion to that; and for
-- the end of a first scan, with which it would only compete. $2 to $4: the holds.
select f.generation, f.col, f.next, f.revision, last.next, f.base_bytes
from freshet_search.fold f
join freshet_search.generation g on g.id = f.generation
cross join lateral (
  select coalesce(min(h.next), 9223372036854775807) as next
  from unnest($2::bigint[], $3::integer[], $4::bigint[]) h(generation, col, next)
  where h.generation = f.generation and h.col = f.col
) held
cross join lateral (
  select next, weight from freshet_search.log
  where generation = f.generation and col = f.col and first < held.next and next <= held.next
  order by first desc limit 1
) last
where g.state <> 'retired'
  and (g.scanned or g.changed_at < now() - interval '10 minutes')
  and last.weight - f.weight >= greatest($1::bigint, f.base_bytes / 4)
