-- What a thousand rows suggest about a column: whether it repeats a few short values, whether it holds only JSON
-- objects, and how many digits it has after the point.
select count(value) >= 20 and count(distinct value) <= count(value) / 10 and max(length(value)) <= 60,
       bool_and(value like '{%'),
       max(length(split_part(value, '.', 2))),
       (select information_schema._pg_numeric_scale(atttypid, atttypmod)
        from pg_catalog.pg_attribute where attrelid = $1::regclass and attname = $2)
from (select left({{column}}::text, 100) collate "C" as value from {{table}} limit 1000) sample
