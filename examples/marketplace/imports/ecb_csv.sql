-- The daily and the historical file both have a row for each day and a column for each currency.
select _line, date as day, upper(key) as currency, value as rate
from input, jsonb_each_text(to_jsonb(input) - '_line' - 'date')
where value is not null
