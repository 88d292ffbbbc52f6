-- The queues that need no worker, as a JSON array with the keys of a worker's account. Counts end at 100,000.
select coalesce(pg_catalog.json_agg(state order by name), '[]')
from (
  select c.name, q.*, d.dead
  from freshet.consumers c,
       lateral (select count(*) as queued,
                       count(*) filter (where attempt > 0 and (receipt is null or due_at <= now())) as retrying,
                       date_part('epoch', clock_timestamp() - min(created_at)) as oldest_age_s
                from (select * from freshet.queue where consumer_id = c.id order by due_at limit 100000) first) q,
       lateral (select count(*) as dead
                from (select from freshet.dead_letters where consumer_id = c.id limit 100000) first) d
  where c.kind = 'pulled'
) state
