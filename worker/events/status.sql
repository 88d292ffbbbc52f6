select c.name, c.kind, q.queued, q.in_flight, q.retrying, d.dead,
       round(date_part('epoch', clock_timestamp() - q.oldest)::numeric, 3) as oldest_age_s
from freshet.consumers c,
     lateral (select count(*) as queued, min(created_at) as oldest,
                     count(*) filter (where receipt is not null and due_at > now()) as in_flight,
                     count(*) filter (where attempt > 0 and (receipt is null or due_at <= now())) as retrying
              from freshet.queue where consumer_id = c.id) q,
     lateral (select count(*) as dead from freshet.dead_letters where consumer_id = c.id) d
where c.kind <> 'removed' or q.queued + d.dead > 0
order by c.name
