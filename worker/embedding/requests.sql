-- What the events $1 ask for, in their order. The text is null where there is nothing left to embed.
select r.model, r.dimensions,
       case when not exists (select from freshet.embeddings e
                             where e.hash = freshet.embedding_hash(r.model, r.dimensions, r.text) offset 0)
            then r.text end
from pg_catalog.unnest($1::bigint[]) with ordinality given(event_id, position)
left join lateral (select * from freshet.embedding_requests where event_id = given.event_id offset 0) r on true
order by given.position
