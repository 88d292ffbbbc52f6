select c.name as consumer, d.id::text, d.name, d.key, d.attempts, date_trunc('second', d.died_at) as died_at, d.error
from freshet.dead_letters d join freshet.consumers c on c.id = d.consumer_id
where $1 in ('', c.name)
order by d.died_at desc
limit $2
