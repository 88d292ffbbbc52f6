-- A row for each column that an alert reads, or one if it has not begun. One that is too far behind holds nothing.
select a.name, a.generation, coalesce(n.place - 1, 0), n.next
from freshet.alerts a
left join pg_catalog.unnest(a.next) with ordinality n(next, place) on true
where a.caught_up_at > pg_catalog.now() - a.max_delay
