with feeds as (
  delete from freshet.capture_feeds
  where generation <> all($2::bigint[]) and exists (select from freshet.capture_claim where term = $1)
)
delete from freshet.set_aside
where generation <> all($2) and exists (select from freshet.capture_claim where term = $1)
