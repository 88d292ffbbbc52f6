with gone as (
  delete from freshet.{{table}} where consumer_id = $1 and ($2::bigint[] is null or id = any($2)) returning id
), unblocked as (
  -- While its request stays, a document cannot ask for that text's vector again.
  delete from freshet.embedding_requests where event_id in (select id from gone)
)
select from gone
