-- Lines such as `3237 - Animals & Pet Supplies > Live Animals`. Any other line has no id, and is reported.
select _line, part[1] as id, part[2] as path
from input, regexp_match(text, '^\s*(\d+) - (.*\S)') part
where text not like '#%'
