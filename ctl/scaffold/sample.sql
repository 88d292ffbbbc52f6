-- What a thousand rows suggest about a column: whether it repeats a few short values, whether it holds only JSON
-- objects, how many digits it has after the point, and whether one value in a hundred has markup, which `<M>` is not.
select count(value) >= 20 and count(distinct value) <= count(value) / 10 and max(length(value)) <= 60,
       bool_and(value like '{%'),
       max(length(split_part(value, '.', 2))),
       (select information_schema._pg_numeric_scale(atttypid, atttypmod)
        from pg_catalog.pg_attribute where attrelid = $1::regclass and attname = $2),
       count(*) filter (where passage ~* '</[a-z][a-z0-9]*>|<(br|p|li|img)( [^<>]*=[^<>]*| ?/?)>|&(amp|nbsp|quot|#[0-9]+);') * 100
         >= greatest(count(value), 1)
from (select left({{column}}::text, 100) collate "C" as value, left({{column}}::text, 4000) collate "C" as passage
      from {{table}} limit 1000) sample
