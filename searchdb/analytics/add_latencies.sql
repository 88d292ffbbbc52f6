-- $1: an array of objects. Their days count from 1970.
insert into freshet_analytics.latency_count as kept (day, collection, bucket, requests)
select date '1970-01-01' + day, collection, bucket, requests
from json_to_recordset($1::json) added(day integer, collection text, bucket integer, requests bigint)
on conflict (day, collection, bucket) do update set requests = kept.requests + excluded.requests
