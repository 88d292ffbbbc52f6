-- $1 generation, $2 column, $3 next, $4 weight, $5 the least weight to keep.
-- Some folded log stays, so that a node with a recent checkpoint need not load the base.
with folded as (
  update freshet_search.fold
  set next = $3, weight = $4,
      base_bytes = (select coalesce(sum(bytes), 0) from freshet_search.base where generation = $1 and col = $2)
  where generation = $1 and col = $2
  returning weight - greatest($5::bigint, base_bytes / 4, 1) as trim_to
)
delete from freshet_search.log
where generation = $1 and col = $2 and first < $3 and weight <= (select trim_to from folded)
