-- $1: the days before today that are kept.
with today as (select (now() at time zone 'UTC')::date as day),
     queries as (delete from freshet_analytics.query_count where day < (select day from today) - $1::integer),
     latencies as (delete from freshet_analytics.latency_count where day < (select day from today) - $1::integer)
delete from freshet_analytics.clicked_search where day < (select day from today) - 1
