select c.name as consumer, d.id::text, freshet.as_utf8(d.name) as name, freshet.as_utf8(d.key) as key, d.attempts,
       date_trunc('second', d.died_at) as died_at, freshet.as_utf8(d.error) as error
from (select * from freshet.dead_letters
      where $1 = '' or consumer_id = (select id from freshet.consumers where name = $1)
      order by died_at desc limit $2) d
     join freshet.consumers c on c.id = d.consumer_id
order by d.died_at desc
