-- $1 id, $2 columns, $3 schema, $4 definition.
with added as (
  insert into freshet_search.generation (id, state, columns, schema, definition)
  select $1, case when exists (select from freshet_search.generation where state = 'current')
                  then 'building' else 'current' end, $2, $3, $4
  returning id, state, columns
), marked as (
  insert into freshet_search.mark (generation) select id from added
), folded as (
  insert into freshet_search.fold (generation, col) select id, generate_series(0, columns - 1) from added
)
select state from added
