create schema if not exists freshet_analytics;

-- A function, so that a dump without rows keeps it.
create function freshet_analytics.version() returns integer language sql as 'select 1';

-- Days are those of UTC. A click knows only the hash of its query, and may be written before the search is.
-- The hash 0 stands for the queries that a node had no room to tell apart.
create table freshet_analytics.query_count (
  day date not null,
  collection text not null,
  hash bigint not null,
  query text,
  searches bigint not null default 0,
  no_results bigint not null default 0,
  clicked bigint not null default 0,  -- searches with a click
  clicks bigint not null default 0,
  positions bigint not null default 0,  -- clicks that stated one
  position_sum bigint not null default 0,
  primary key (day, collection, hash)
) with (fillfactor = 70);

-- Requests that took up to 2 ^ (bucket / 8) microseconds, and longer than those of the bucket before.
create table freshet_analytics.latency_count (
  day date not null,
  collection text not null,
  bucket integer not null,
  requests bigint not null,
  primary key (day, collection, bucket)
) with (fillfactor = 70);

-- The searches of today and yesterday that have had a click, whichever node took it. The id is random.
create table freshet_analytics.clicked_search (
  day date not null,
  id bigint not null,
  primary key (day, id)
);

create view freshet_analytics.queries as
select day, collection, query, searches, no_results, least(clicked, searches) as clicked, clicks,
       least(clicked, searches)::float8 / searches as click_through,
       position_sum::float8 / nullif(positions, 0) as mean_position
from freshet_analytics.query_count
where query is not null;

create view freshet_analytics.queries_without_results as
select day, collection, query, no_results
from freshet_analytics.query_count
where query is not null and no_results > 0;

create view freshet_analytics.days as
select day, collection, coalesce(requests, 0) as requests, coalesce(searches, 0) as searches,
       coalesce(no_results, 0) as no_results, coalesce(clicked, 0) as clicked, coalesce(clicks, 0) as clicks,
       clicked::float8 / searches as click_through, p50_ms, p95_ms, p99_ms
from (select day, collection, sum(requests)::bigint as requests,
             min(ms) filter (where share >= 0.5) as p50_ms,
             min(ms) filter (where share >= 0.95) as p95_ms,
             min(ms) filter (where share >= 0.99) as p99_ms
      from (select day, collection, requests, round(2 ^ (bucket / 8::float8)) / 1000 as ms,
                   sum(requests) over (partition by day, collection order by bucket)
                     / sum(requests) over (partition by day, collection) as share
            from freshet_analytics.latency_count) buckets
      group by day, collection) latency
full join (select day, collection, sum(searches)::bigint as searches, sum(no_results)::bigint as no_results,
                  sum(least(clicked, searches))::bigint as clicked, sum(clicks)::bigint as clicks
           from freshet_analytics.query_count
           where searches > 0
           group by day, collection) counts using (day, collection);
