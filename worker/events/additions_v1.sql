alter table freshet.consumers add column roles text[];  -- null: every role

-- The config's [[events]], a row for each operation. Workers mend triggers from these, whatever config they have.
create table freshet.event_sources (
  trigger_name text primary key,
  event text not null,
  table_name text not null,
  operation text not null,
  condition text not null,
  key text[] not null
);

-- The text itself or, if it has no UTF-8 form, its bytes with octal escapes.
create function freshet.as_utf8(value text) returns text
language plpgsql stable strict set search_path = pg_catalog, pg_temp as $$
begin
  perform convert_to(value, 'UTF8');
  return value;
exception when character_not_in_repertoire or untranslatable_character then
  return encode(convert_to(value, current_setting('server_encoding')), 'escape');
end $$;

-- A query for a column of the row $1, which computes it if it is virtual: a trigger sees those as null.
create function freshet.column_query(relation oid, column_name name) returns text
language sql stable set search_path = pg_catalog, pg_temp as $$
  select format('select %s from (select ($1).*, %s::oid as tableoid) stored', coalesce(
    (select pg_get_expr(d.adbin, d.adrelid)
     from pg_attribute a join pg_attrdef d on (d.adrelid, d.adnum) = (a.attrelid, a.attnum)
     where a.attrelid = relation and a.attname = column_name and a.attgenerated = 'v'),
    quote_ident(column_name)), relation)
$$;

-- Gives the next statement what is left of its transaction's time. It runs for each event, and so has no search_path
-- to set: each name matches one in pg_catalog exactly.
create function freshet.keep_deadline(budget interval) returns text language plpgsql as $$
declare
  left_ms int := date_part('epoch'::text, now() + budget - clock_timestamp()) * 1000::float8;
begin
  if left_ms <= 0 then
    raise query_canceled using message = 'the batch is past its deadline';
  end if;
  return set_config('statement_timeout'::text, left_ms::text, true);
end $$;

-- For the functions below, within which current_user is their owner, and not their caller.
create function freshet.require_access(consumer_ids int[]) returns void language plpgsql stable as $$
declare
  caller name := coalesce(nullif(current_setting('role'), 'none'), session_user);
  closed text;
begin
  select c.name into closed from freshet.consumers c
  where c.id = any (consumer_ids) and c.roles is not null
    and not pg_has_role(caller, current_user, 'usage')
    and not exists (select from pg_roles r where r.rolname = any (c.roles) and pg_has_role(caller, r.oid, 'usage'))
    and not (c.kind <> 'pulled' and has_function_privilege(caller, 'freshet.release(uuid[])', 'execute')
             and has_table_privilege(caller, 'freshet.queue', 'update'));  -- a worker with a role of its own
  if found then
    raise insufficient_privilege using message = format('the consumer %L is closed to the role %L', closed, caller),
      hint = 'Add the role to its "roles" in the config, and run "freshetctl init".';
  end if;
end $$;

create or replace function freshet.receive(consumer text, max_events int default 100, lease interval default '30s')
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
  if me.roles is not null then
    perform freshet.require_access(array[me.id]);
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
  -- Such an event would fail this call as its rows are sent, and every call after it.
  if current_setting('server_encoding') <> 'UTF8' and current_setting('client_encoding') = 'UTF8' then
    with gone as (
      delete from freshet.queue q
      where q.ctid = any (picked) and (q.name, q.key) is distinct from (freshet.as_utf8(q.name), freshet.as_utf8(q.key))
      returning q.*)
    insert into freshet.dead_letters (consumer_id, id, name, key, xid, created_at, attempts, error)
    select g.consumer_id, g.id, g.name, g.key, g.xid, g.created_at, g.attempt + 1,
           'its key or name holds a byte that has no UTF-8 form'
    from gone g;
  end if;
  return query
    update freshet.queue q set receipt = gen_random_uuid(), attempt = q.attempt + 1, due_at = instant + lease
    where q.ctid = any (picked)
    returning q.receipt, q.id, q.name, q.key, q.xid, q.created_at, q.attempt;
end $$;

create or replace function freshet.ack_all(receipts uuid[]) returns int
language plpgsql security definer set search_path = pg_catalog, pg_temp
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
declare
  held int;
  consumer_ids int[];
begin
  with gone as (
    delete from freshet.queue q where q.receipt = any (receipts) and q.due_at > clock_timestamp() returning q.consumer_id)
  select count(*), array_agg(distinct consumer_id) into held, consumer_ids from gone;
  perform freshet.require_access(consumer_ids);
  return held;
end $$;

create or replace function freshet.ack(receipt uuid) returns boolean
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  return freshet.ack_all(array[receipt]) > 0;
end $$;

create or replace function freshet.renew(receipt uuid, lease interval) returns boolean
language plpgsql security definer set search_path = pg_catalog, pg_temp
set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
declare
  holder int;
begin
  update freshet.queue q set due_at = clock_timestamp() + lease
  where q.receipt = renew.receipt and q.due_at > clock_timestamp() returning q.consumer_id into holder;
  perform freshet.require_access(array[holder]);
  return holder is not null;
end $$;

-- Like fail_attempt, for a receiver that has said when to come back.
create function freshet.fail_with_delay(receipt uuid, error text, least_delay interval) returns void
language plpgsql set search_path = pg_catalog, pg_temp
set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
declare
  failed freshet.queue;
  me freshet.consumers;
begin
  delete from freshet.queue q where q.receipt = fail_with_delay.receipt returning q.* into failed;
  if not found then
    return;
  end if;
  select * into me from freshet.consumers c where c.id = failed.consumer_id;
  if failed.attempt >= me.max_attempts then
    insert into freshet.dead_letters (consumer_id, id, name, key, xid, created_at, attempts, error)
    values (me.id, failed.id, failed.name, failed.key, failed.xid, failed.created_at, failed.attempt, left(error, 4000));
  else
    failed.receipt := null;
    failed.due_at := clock_timestamp() + greatest(least_delay, make_interval(secs => (1 - random() / 2) * least(
      date_part('epoch', me.backoff) * 2 ^ least(failed.attempt - 1, 60), date_part('epoch', me.max_backoff))));
    insert into freshet.queue select failed.*;
  end if;
end $$;

create or replace function freshet.fail_attempt(receipt uuid, error text) returns void
language sql set search_path = pg_catalog, pg_temp as $$
  select freshet.fail_with_delay(receipt, error, '0')
$$;

create or replace function freshet.nack(receipt uuid, error text default null) returns boolean
language plpgsql security definer set search_path = pg_catalog, pg_temp
set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
declare
  holder int;
begin
  select q.consumer_id into holder from freshet.queue q
  where q.receipt = nack.receipt and q.due_at > clock_timestamp() for update;
  if not found then
    return false;
  end if;
  perform freshet.require_access(array[holder]);
  perform freshet.fail_attempt(receipt, error);
  return true;
end $$;

alter function freshet.emit_dead set search_path = pg_catalog, pg_temp;
alter function freshet.release set search_path = pg_catalog, pg_temp;
revoke all on function freshet.require_access, freshet.fail_with_delay from public;
