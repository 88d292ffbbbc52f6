insert into freshet.set_aside (generation, collection, id_hash, id, problem)
select $1, $2, pg_catalog.encode(pg_catalog.sha256(pg_catalog.convert_to(id, 'UTF8')), 'hex'), id, problem
from rows from (pg_catalog.unnest($3::text[]), pg_catalog.unnest($4::text[])) unfit(id, problem)
on conflict (generation, collection, id_hash) do update set problem = excluded.problem, tried_at = pg_catalog.now()
