-- A letter whose trigger could not read the key has nothing to deliver.
with revived as (
  delete from freshet.dead_letters
  where consumer_id = $1 and ($2::bigint[] is null or id = any ($2)) and (attempts > 0 or key is not null)
  returning *)
insert into freshet.queue (id, xid, created_at, due_at, consumer_id, name, key)
select id, xid, created_at, clock_timestamp(), consumer_id, name, key from revived
