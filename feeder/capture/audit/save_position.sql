insert into freshet.audit_positions (collection, generation, col, after_key) values ($1, $2, $3, $4)
on conflict (collection) do update set generation = excluded.generation, col = excluded.col, after_key = excluded.after_key
