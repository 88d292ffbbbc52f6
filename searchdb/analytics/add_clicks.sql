-- $1: an array with an object for each search. Their days count from 1970.
with click as (
  select date '1970-01-01' + day as day, collection, hash, id, clicks, positions, position_sum
  from json_to_recordset($1::json)
       added(day integer, collection text, hash bigint, id bigint, clicks bigint, positions bigint, position_sum bigint)
), first_click as (
  insert into freshet_analytics.clicked_search select day, id from click on conflict do nothing returning day, id
)
insert into freshet_analytics.query_count as kept (day, collection, hash, clicked, clicks, positions, position_sum)
select click.day, collection, hash, count(first_click.id), sum(clicks), sum(positions), sum(position_sum)
from click left join first_click on (first_click.day, first_click.id) = (click.day, click.id)
group by click.day, collection, hash
on conflict (day, collection, hash) do update
set clicked = kept.clicked + excluded.clicked, clicks = kept.clicks + excluded.clicks,
    positions = kept.positions + excluded.positions, position_sum = kept.position_sum + excluded.position_sum
