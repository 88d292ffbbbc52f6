-- Of rows with one key, keeps the first in the given order. Returns the first few of the others, and their number.
with ranked as (
  select position, line, row_number() over same as rank, first_value(line) over same as kept_line,
         concat_ws(', ', {{key}}) as key
  from pg_temp.freshet_stage
  where ({{key}}) is not null
  window same as (partition by {{key}} order by position {{order}})),
dropped as (
  delete from pg_temp.freshet_stage s using ranked r where s.position = r.position and r.rank > 1
  returning r.position, r.line, r.kept_line, r.key)
select line, kept_line, left(key, 100), count(*) over () from dropped order by position limit $1
