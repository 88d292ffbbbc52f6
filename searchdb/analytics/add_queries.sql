-- $1: an array of objects. Their days count from 1970.
insert into freshet_analytics.query_count as kept (day, collection, hash, query, searches, no_results)
select date '1970-01-01' + day, collection, hash, query, searches, no_results
from json_to_recordset($1::json) added(day integer, collection text, hash bigint, query text, searches bigint, no_results bigint)
on conflict (day, collection, hash) do update
set query = excluded.query, searches = kept.searches + excluded.searches, no_results = kept.no_results + excluded.no_results
