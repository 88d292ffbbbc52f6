delete from freshet.set_aside
where generation = $1 and collection = $2 and id_hash = any(array(
  select pg_catalog.encode(pg_catalog.sha256(pg_catalog.convert_to(id, 'UTF8')), 'hex')
  from pg_catalog.unnest($3::text[]) id
))
