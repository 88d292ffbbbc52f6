-- What embedders have answered. Any document, field or generation with the same text and model finds it here.
create table freshet.embeddings (
  hash bytea primary key,
  vector real[] not null
);
alter table freshet.embeddings alter vector set storage external;  -- it does not compress

-- The texts that documents wait for. Each has an event in its embedder's queue, or among its dead letters.
create table freshet.embedding_requests (
  event_id bigint primary key,
  identity bytea not null unique,  -- so that a document which is read again does not ask again
  model text not null,
  dimensions int not null,
  text bytea not null,             -- UTF-8, whatever the database's encoding
  tap bigint not null,             -- these two make the outbox row that has the document read again
  key text[] not null
) with (vacuum_truncate = off, toast.vacuum_truncate = off);

-- Without a search_path of its own, so that it is inlined.
create function freshet.embedding_hash(model text, dimensions int, text bytea) returns bytea language sql stable as $$
  select pg_catalog.sha256(pg_catalog.byteacat(
    pg_catalog.convert_to(pg_catalog.concat(model, E'\n', dimensions, E'\n'), 'UTF8'), text))
$$;

-- `keys` has the parts of one key after another. Those that are `urgent` go before the backlog of a scan.
create function freshet.request_embeddings(
  consumer text, field text, model text, dimensions int, tap bigint, urgent boolean, keys text[], texts bytea[])
returns void language sql set search_path = pg_catalog, pg_temp as $$
  with wanted as (
    select t.text, array(select keys[i] from generate_series((t.n::int - 1) * width + 1, t.n::int * width) i order by i) as key
    from unnest(texts) with ordinality t(text, n), (select cardinality(keys) / cardinality(texts)) parts(width)
  ), requested as (
    insert into freshet.embedding_requests as r
    select nextval('freshet.event_ids'),
           freshet.embedding_hash(row(consumer, model, tap, w.key)::text, dimensions, w.text),
           model, dimensions, w.text, tap, w.key
    from wanted w where exists (select from freshet.consumers c where c.name = consumer)
    on conflict do nothing
    returning r.event_id, r.key
  )
  insert into freshet.queue (id, xid, created_at, due_at, consumer_id, name, key)
  select r.event_id, pg_current_xact_id(), now(), clock_timestamp() - interval '30 days' * urgent::int, c.id, field,
         case cardinality(r.key) when 1 then r.key[1] else to_json(r.key)::text end
  from requested r, freshet.consumers c where c.name = consumer
$$;

-- Stores the vectors that are not null, and ends the events. A feeder that has read a document before this commits
-- either finds its request still there, and then the outbox row follows, or makes a new one.
create function freshet.store_embeddings(receipts uuid[], event_ids bigint[], vectors text[])
returns void language sql set search_path = pg_catalog, pg_temp set enable_seqscan = off set jit = off as $$
  insert into freshet.embeddings
  select freshet.embedding_hash(r.model, r.dimensions, r.text), given.vector::real[]
  from unnest(event_ids, vectors) given(event_id, vector) join freshet.embedding_requests r using (event_id)
  where given.vector is not null
  order by 1
  on conflict do nothing;

  with done as (delete from freshet.embedding_requests r where r.event_id = any (event_ids) returning r.*)
  insert into freshet.outbox (tap, keys)
  select done.tap, array_agg(k.part order by done.event_id, k.n)
  from done, unnest(done.key) with ordinality k(part, n)
  group by done.tap;

  delete from freshet.queue q where q.receipt = any (receipts);
$$;

revoke all on function freshet.request_embeddings, freshet.store_embeddings from public;
