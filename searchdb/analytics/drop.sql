drop view if exists freshet_analytics.days, freshet_analytics.queries, freshet_analytics.queries_without_results;
drop table if exists freshet_analytics.query_count, freshet_analytics.latency_count, freshet_analytics.clicked_search;
drop function if exists freshet_analytics.version();
drop schema if exists freshet_analytics;
