create table freshet.consumers (
  id int generated always as identity primary key,
  name text not null unique,
  kind text not null,          -- sql, webhook, command, pulled, or removed from the config
  patterns text[] not null,    -- for LIKE
  max_attempts int not null,
  backoff interval not null,
  max_backoff interval not null
);

create sequence freshet.event_ids;

-- A row for each event and subscriber, until it is acknowledged. The application's insert maintains one index and
-- checks no key, so it never waits for a consumer.
create table freshet.queue (
  id bigint not null,
  xid xid8 not null,
  created_at timestamptz not null,
  due_at timestamptz not null,  -- when it may be received: at once, after a back-off, or when its lease ends
  consumer_id int not null,
  attempt int not null default 0,
  receipt uuid,
  name text not null,
  key text
) with (
  autovacuum_vacuum_scale_factor = 0.05,
  autovacuum_vacuum_cost_delay = 0,
  vacuum_index_cleanup = on,
  vacuum_truncate = off  -- truncating locks the writers out
);
create index queue_due on freshet.queue (consumer_id, due_at);
create index queue_receipt on freshet.queue (receipt) where receipt is not null;
-- Without a replica identity, a publication FOR ALL TABLES would forbid updates and deletes.
alter table freshet.queue replica identity full;

create table freshet.dead_letters (
  consumer_id int not null,
  id bigint not null,
  name text not null,
  key text,
  xid xid8 not null,
  created_at timestamptz not null,
  attempts int not null,
  died_at timestamptz not null default clock_timestamp(),
  error text,
  primary key (consumer_id, id)
);

create function freshet.emit(name text, key text) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
  event_id bigint := nextval('freshet.event_ids');
  raised_at timestamptz := clock_timestamp();
begin
  if emit.name is null then
    raise null_value_not_allowed using message = 'freshet.emit needs the name of an event, not null';
  end if;
  insert into freshet.queue (id, xid, created_at, due_at, consumer_id, name, key)
  select event_id, pg_current_xact_id(), raised_at, raised_at, c.id, emit.name, emit.key
  from freshet.consumers c where emit.name like any (c.patterns);
end $$;

-- For a trigger that could not tell whether, or with which key, to raise its event.
create function freshet.emit_dead(name text, key text, error text) returns void language sql as $$
  with event as (select nextval('freshet.event_ids') as id)
  insert into freshet.dead_letters (consumer_id, id, name, key, xid, created_at, attempts, error)
  select c.id, event.id, $1, $2, pg_current_xact_id(), clock_timestamp(), 0, $3
  from freshet.consumers c, event where $1 like any (c.patterns)
$$;

-- The queue's statistics are always out of date, so the functions that read it rule out all plans but the right one.
create function freshet.receive(consumer text, max_events int default 100, lease interval default '30s')
returns table (receipt uuid, id bigint, name text, key text, xid xid8, created_at timestamptz, attempt int)
language plpgsql security definer set search_path = pg_catalog, pg_temp
set enable_seqscan = off set enable_bitmapscan = off set enable_sort = off set jit = off
set plan_cache_mode = force_generic_plan as $$
declare
  me freshet.consumers;
  instant timestamptz := clock_timestamp();
  -- Draining a backlog leaves dead index entries at the queue's head. So that not every call walks over them, a session
  -- goes on where it was: {consumer, position, until}. It starts from the head again after a second, or as soon as it
  -- finds too little, because an event may commit long after its place in the queue was fixed.
  bookmark float8[] := nullif(current_setting('freshet.bookmark', true), '');
  start timestamptz := '-infinity';
  reached timestamptz;
  picked tid[];
  spent boolean;
begin
  select * into me from freshet.consumers c where c.name = consumer;
  if not found then
    raise undefined_object using message = format('there is no consumer %L', consumer),
      hint = 'Add it to the config, and run "freshetctl init".';
  end if;
  if (max_events between 1 and 10000 and lease > '0') is not true then
    raise invalid_parameter_value using message = format(
      'freshet.receive takes 1 to 10000 events and a positive lease, not %L and %L', max_events, lease);
  end if;

  if bookmark[1] = me.id and to_timestamp(bookmark[3]) > instant then
    start := to_timestamp(bookmark[2]);
  end if;
  loop
    select array_agg(d.ctid), max(d.due_at), bool_or(d.attempt >= me.max_attempts) into picked, reached, spent
    from (select q.ctid, q.due_at, q.attempt from freshet.queue q
          where q.consumer_id = me.id and q.due_at between start and instant
          order by q.due_at limit max_events for update skip locked) d;
    exit when cardinality(picked) = max_events or start = '-infinity';
    start := '-infinity';
  end loop;
  if picked is null then
    return;
  end if;
  perform set_config('freshet.bookmark', case when cardinality(picked) < max_events then '' else array[
    me.id, date_part('epoch', reached),
    case when start = '-infinity' then date_part('epoch', instant) + 1 else bookmark[3] end]::text end, false);

  if spent then
    with gone as (delete from freshet.queue q where q.ctid = any (picked) and q.attempt >= me.max_attempts returning q.*)
    insert into freshet.dead_letters (consumer_id, id, name, key, xid, created_at, attempts, error)
    select g.consumer_id, g.id, g.name, g.key, g.xid, g.created_at, g.attempt,
           case when g.receipt is null then 'max_attempts was lowered' else 'the lease ran out without an answer' end
    from gone g;
  end if;
  return query
    update freshet.queue q set receipt = gen_random_uuid(), attempt = q.attempt + 1, due_at = instant + lease
    where q.ctid = any (picked)
    returning q.receipt, q.id, q.name, q.key, q.xid, q.created_at, q.attempt;
end $$;

create function freshet.ack_all(receipts uuid[]) returns int
language plpgsql security definer set search_path = pg_catalog, pg_temp
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
declare
  held int;
begin
  delete from freshet.queue q where q.receipt = any (receipts) and q.due_at > clock_timestamp();
  get diagnostics held = row_count;
  return held;
end $$;

create function freshet.ack(receipt uuid) returns boolean
language plpgsql security definer set search_path = pg_catalog, pg_temp
set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
begin
  delete from freshet.queue q where q.receipt = ack.receipt and q.due_at > clock_timestamp();
  return found;
end $$;

create function freshet.renew(receipt uuid, lease interval) returns boolean
language plpgsql security definer set search_path = pg_catalog, pg_temp
set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
begin
  update freshet.queue q set due_at = clock_timestamp() + lease
  where q.receipt = renew.receipt and q.due_at > clock_timestamp();
  return found;
end $$;

-- Like nack, but good until somebody else receives the event: a SQL handler holds it by a row lock, past its lease.
create function freshet.fail_attempt(receipt uuid, error text) returns void
language plpgsql set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
declare
  failed freshet.queue;
  me freshet.consumers;
begin
  delete from freshet.queue q where q.receipt = fail_attempt.receipt returning q.* into failed;
  if not found then
    return;
  end if;
  select * into me from freshet.consumers c where c.id = failed.consumer_id;
  if failed.attempt >= me.max_attempts then
    insert into freshet.dead_letters (consumer_id, id, name, key, xid, created_at, attempts, error)
    values (me.id, failed.id, failed.name, failed.key, failed.xid, failed.created_at, failed.attempt, left(error, 4000));
  else
    failed.receipt := null;
    failed.due_at := clock_timestamp() + make_interval(secs => (1 - random() / 2) * least(
      date_part('epoch', me.backoff) * 2 ^ least(failed.attempt - 1, 60), date_part('epoch', me.max_backoff)));
    insert into freshet.queue select failed.*;
  end if;
end $$;

create function freshet.nack(receipt uuid, error text default null) returns boolean
language plpgsql security definer set search_path = pg_catalog, pg_temp
set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
begin
  perform from freshet.queue q where q.receipt = nack.receipt and q.due_at > clock_timestamp() for update;
  if not found then
    return false;
  end if;
  perform freshet.fail_attempt(receipt, error);
  return true;
end $$;

-- Puts events back at the head of their queue, as if they had not been received.
create function freshet.release(receipts uuid[]) returns void
language sql set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
  select set_config('freshet.bookmark', '', false);
  update freshet.queue set receipt = null, attempt = attempt - 1, due_at = created_at where receipt = any (receipts);
$$;

revoke all on function freshet.emit_dead, freshet.fail_attempt, freshet.release from public;
grant execute on function freshet.emit, freshet.receive, freshet.ack, freshet.ack_all, freshet.nack, freshet.renew
  to public;
