create table freshet.alerts (
  id int generated always as identity unique,
  name text primary key,
  event text not null,
  again_after interval,
  max_per_hour int not null,
  max_delay interval not null,
  -- The worker that runs it.
  token bigint,
  backend int,
  lease_ends timestamptz not null default '-infinity',
  -- How far it has read the log. The feeder keeps what comes after that, until max_delay after caught_up_at.
  generation bigint,
  next bigint[] not null default '{}',  -- by column
  -- Three earlier positions, half a minute apart, the latest first. The log is kept from them too: a fail-over that
  -- loses commits takes the position back, and with it the events that came after.
  earlier jsonb not null default '[]',
  floor bigint not null,                -- updates of this poll or an earlier one raise nothing
  poll bigint not null default 0,       -- the latest that it has met
  caught_up_at timestamptz not null default now(),
  as_of timestamptz,                    -- what committed before this has raised its events
  waits_for text,
  searches bigint not null default 0,
  raised bigint not null default 0,
  held_back bigint not null default 0
);

-- The pairs that have raised their event.
create table freshet.alert_pairs (
  alert int not null,
  poll bigint not null,
  raised_at timestamptz not null,
  search text collate "C" not null,
  document text collate "C" not null,
  primary key (alert, search, document)
);
create index alert_pairs_document on freshet.alert_pairs (alert, document);

-- For each search that has matched: its events in the hour that the first of them began, and all that was held back.
create table freshet.alert_counts (
  alert int not null,
  raised int not null,
  hour_began_at timestamptz not null,
  held_back bigint not null,
  held_back_at timestamptz,
  search text collate "C" not null,
  primary key (alert, search)
) with (fillfactor = 80);
create index alert_counts_held_back on freshet.alert_counts (alert, held_back_at) where held_back_at is not null;

create table freshet.alert_set_aside (
  alert int not null,
  search text collate "C" not null,
  problem text not null,
  primary key (alert, search)
);

-- Raises the events of these pairs, unless they have had theirs or their search is at its limit, and adds them to the
-- alert's counts. The tables' statistics lag, so all plans but the right one are ruled out.
create function freshet.raise_matches(me freshet.alerts, searches text[], documents text[], keys text[], polls bigint[],
                                      out raised bigint, out held_back bigint)
language plpgsql set search_path = pg_catalog, pg_temp
set enable_seqscan = off set enable_hashjoin = off set enable_mergejoin = off set jit = off
set plan_cache_mode = force_generic_plan as $$
#variable_conflict use_column
declare
  instant timestamptz := clock_timestamp();
  hour_ago timestamptz := instant - interval '1 hour';
  due text[];
begin
  with found as (
    select distinct on (1, 2) search collate "C", document collate "C", key, poll, place
    from unnest(searches, documents, keys, polls) with ordinality f(search, document, key, poll, place)
    order by 1, 2, place
  ), judged as materialized (
    select f.*, row_number() over (partition by f.search order by place) + coalesce(
             (select c.raised from freshet.alert_counts c
              where c.alert = me.id and c.search = f.search and c.hour_began_at > hour_ago), 0) <= me.max_per_hour as allowed
    from found f
    where coalesce((select coalesce(p.raised_at <= instant - me.again_after, false) from freshet.alert_pairs p
                    where p.alert = me.id and p.search = f.search and p.document = f.document), true)
  ), remembered as (
    insert into freshet.alert_pairs (alert, poll, raised_at, search, document)
    select me.id, poll, instant, search, document from judged where allowed
    on conflict (alert, search, document) do update set poll = excluded.poll, raised_at = instant
  ), counted as (
    insert into freshet.alert_counts as c (alert, raised, hour_began_at, held_back, held_back_at, search)
    select me.id, count(*) filter (where allowed), instant, count(*) filter (where not allowed),
           case when not bool_and(allowed) then instant end, search
    from judged group by search
    on conflict (alert, search) do update
    set raised = excluded.raised + case when c.hour_began_at > hour_ago then c.raised else 0 end,
        hour_began_at = case when c.hour_began_at > hour_ago then c.hour_began_at else instant end,
        held_back = c.held_back + excluded.held_back,
        held_back_at = coalesce(excluded.held_back_at, c.held_back_at)
  )
  select array_agg(key order by place) filter (where allowed), count(*) filter (where not allowed)
  into due, held_back from judged;
  perform freshet.emit(me.event, key) from unnest(due) key;
  raised := coalesce(cardinality(due), 0);
end $$;

-- All that a worker has found between two positions in the log, with the second of them. Being one statement, it
-- happens once or not at all, and a frozen worker holds no lock. It gives no row to a worker that has lost the alert.
create function freshet.advance_alert(
  alert_name text, holder bigint, lease interval,
  new_generation bigint, new_next bigint[], new_floor bigint, new_poll bigint,
  is_caught_up boolean, new_as_of timestamptz, new_waits_for text, search_count bigint, gap text,
  gone_searches text[], gone_polls bigint[], gone_documents text[],
  is_reloaded boolean, judged_searches text[], problems text[],
  matched_searches text[], matched_documents text[], keys text[], polls bigint[])
returns table (newly_raised bigint, newly_held_back bigint)
language plpgsql set search_path = pg_catalog, pg_temp
set enable_seqscan = off set enable_hashjoin = off set enable_mergejoin = off set jit = off as $$
declare
  me freshet.alerts;
begin
  select * into me from freshet.alerts where name = alert_name and token = holder for no key update;
  if not found then
    return;
  end if;
  if gap is not null then
    perform freshet.emit_dead(me.event, null, gap);
  end if;
  -- After a crash this may come again, when a new search has the same id.
  for i in 1 .. cardinality(gone_searches) loop
    delete from freshet.alert_pairs where alert = me.id and search = gone_searches[i] and poll <= gone_polls[i];
    delete from freshet.alert_counts where alert = me.id and search = gone_searches[i];
  end loop;
  delete from freshet.alert_pairs where alert = me.id and document = any(gone_documents);

  if is_reloaded then
    delete from freshet.alert_set_aside where alert = me.id;
  end if;
  if cardinality(judged_searches) > 0 then
    delete from freshet.alert_set_aside where alert = me.id and search = any(judged_searches);
    insert into freshet.alert_set_aside
    select me.id, search, problem from unnest(judged_searches, problems) j(search, problem) where problem is not null;
  end if;

  select * into newly_raised, newly_held_back
  from freshet.raise_matches(me, matched_searches, matched_documents, keys, polls);
  update freshet.alerts
  set lease_ends = clock_timestamp() + lease,
      generation = new_generation, next = new_next, floor = new_floor, poll = new_poll,
      earlier = case when (earlier -> 0 ->> 'at')::timestamptz > now() - interval '30 seconds' then earlier
                     else jsonb_build_object('at', now(), 'generation', generation, 'next', next) || (earlier - 2) end,
      caught_up_at = case when is_caught_up then clock_timestamp() else caught_up_at end,
      as_of = coalesce(new_as_of, as_of), waits_for = new_waits_for, searches = coalesce(search_count, searches),
      raised = raised + newly_raised, held_back = held_back + newly_held_back
  where id = me.id;
  return next;
end $$;

revoke all on function freshet.raise_matches, freshet.advance_alert from public;
