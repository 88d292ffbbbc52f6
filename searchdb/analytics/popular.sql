-- $1: the searches with a result that a query needs; $2: the most queries of a collection; $3: the days that count.
select collection, query, found
from (select collection, query, sum(searches - no_results)::bigint as found,
             row_number() over (partition by collection order by sum(searches - no_results) desc, query) as place
      from freshet_analytics.query_count
      where query is not null and day > (now() at time zone 'UTC')::date - $3::integer
      group by collection, query
      having sum(searches - no_results) >= $1::bigint) ranked
where place <= $2::bigint
