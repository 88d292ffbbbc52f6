-- Nodes answer from a retired generation, and the feeder appends to it, until they hear of its successor. So its rows
-- stay for some seconds, and its own row for longer, to sweep up after a feeder that was frozen meanwhile. $1 are held.
with retired as (
  select array(select id from freshet_search.generation
               where state = 'retired' and changed_at < now() - interval '12 seconds' and id <> all ($1::bigint[])) as ids
), logs as (
  delete from freshet_search.log where generation = any ((select ids from retired)::bigint[]) returning 1
), bases as (
  delete from freshet_search.base where generation = any ((select ids from retired)::bigint[]) returning 1
), generations as (
  delete from freshet_search.generation
  where state = 'retired' and changed_at < now() - interval '10 minutes' and id <> all ($1::bigint[])
)
select (select count(*) from logs) + (select count(*) from bases)
