-- Whether an index of the table $1 can find rows by one of the columns $2, given the values of the columns $3 too.
select exists (
  select
  from pg_catalog.pg_index i
  cross join lateral (
    select pg_catalog.quote_ident(a.attname) as name
    from pg_catalog.unnest(i.indkey::int2[]) with ordinality part(attnum, position)
    left join pg_catalog.pg_attribute a on a.attrelid = i.indrelid and a.attnum = part.attnum
    where part.position <= i.indnkeyatts and (pg_catalog.quote_ident(a.attname) = any($3::text[])) is not true
    order by part.position
    limit 1
  ) first
  where i.indrelid = $1::regclass and i.indisvalid and first.name = any($2::text[])
)
