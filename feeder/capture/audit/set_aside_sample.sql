-- $1 generation. A few rows of each collection, by an index and the same each time.
select feed.collection, pg_catalog.left(sample.id, 200), pg_catalog.left(sample.problem, 300)
from freshet.capture_feeds feed,
     lateral (select id, problem from freshet.set_aside
              where generation = feed.generation and collection = feed.collection order by id_hash limit 10) sample
where feed.generation = $1
order by 1, 2
limit 50
