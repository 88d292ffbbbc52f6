-- For an alert's position and each earlier one, a row for each column that it reads, or one if it had not begun. An
-- alert that is too far behind holds nothing.
select a.name, p.generation, coalesce(n.place - 1, 0), n.next
from freshet.alerts a
cross join lateral (
  select a.generation, a.next
  union
  select * from pg_catalog.jsonb_to_recordset(a.earlier) e(generation bigint, next bigint[])
) p
left join pg_catalog.unnest(p.next) with ordinality n(next, place) on true
where a.caught_up_at > pg_catalog.now() - a.max_delay
