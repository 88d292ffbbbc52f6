-- $1: a collection, or '' for all; $2 and $3: the first and the last day, counted from 1970; $4: the most queries in a list.
with totals as (
  select collection, query, sum(searches) as searches, sum(no_results) as no_results,
         sum(least(clicked, searches)) as clicked, sum(clicks) as clicks,
         sum(least(clicked, searches))::float8 / sum(searches)::float8 as click_through,
         sum(position_sum)::float8 / nullif(sum(positions), 0)::float8 as mean_position
  from freshet_analytics.query_count
  where query is not null and $1::text in ('', collection)
    and day between date '1970-01-01' + $2::integer and date '1970-01-01' + $3::integer
  group by collection, query
)
select json_build_object(
  'from', date '1970-01-01' + $2::integer,
  'until', date '1970-01-01' + $3::integer,
  'days', (select coalesce(json_agg(one order by day, collection), '[]')
           from freshet_analytics.days one
           where $1::text in ('', collection)
             and day between date '1970-01-01' + $2::integer and date '1970-01-01' + $3::integer),
  'top_queries', (select coalesce(json_agg(one order by searches desc, query, collection), '[]')
                  from (select * from totals order by searches desc, query, collection limit $4::bigint) one),
  'queries_without_results', (select coalesce(json_agg(one order by no_results desc, query, collection), '[]')
                              from (select collection, query, no_results from totals where no_results > 0
                                    order by no_results desc, query, collection limit $4::bigint) one))
