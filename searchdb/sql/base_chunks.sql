-- $1 generation, $2 column, $3 the key to start after, $4 how many.
select last_key, documents from freshet_search.base
where generation = $1 and col = $2 and last_key > $3
order by last_key limit $4
