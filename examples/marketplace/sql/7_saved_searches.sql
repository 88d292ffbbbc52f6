-- What shoppers want to hear of. [alerts.wishes] reads this table, and raises an event when an item comes to match.
create table saved_searches (
  id        bigint generated always as identity primary key,
  bidder_id bigint not null,
  label     text not null,
  choices   text not null,  -- the page's query string, by which it shows the search again
  q         text,
  filter    text
);
create index on saved_searches (bidder_id);

create table matches (
  search_id  bigint not null references saved_searches on delete cascade,
  item_id    bigint not null references items,
  created_at timestamptz not null default clock_timestamp(),
  primary key (search_id, item_id)
);

-- Saving the same search again changes nothing.
create function save_search(bidder bigint, label text, choices text, q text, filter text) returns void
language plpgsql as $$
begin
  perform pg_advisory_xact_lock(bidder);
  if exists (select from saved_searches s where bidder_id = bidder and s.choices = save_search.choices) then
    return;
  elsif (select count(*) from saved_searches where bidder_id = bidder) >= 20 then
    raise 'You have 20 saved searches. Remove one first.';
  end if;
  insert into saved_searches (bidder_id, label, choices, q, filter)
  values (bidder, label, choices, nullif(q, ''), nullif(filter, ''));
end $$;

create function remove_search(bidder bigint, search bigint) returns void language sql as $$
  delete from saved_searches where id = search and bidder_id = bidder;
$$;

-- The event's key is ["search id", "item id"]. The search may have been removed since.
create function note_match(pair jsonb) returns void language sql as $$
  insert into matches (search_id, item_id)
  select id, (pair ->> 1)::bigint from saved_searches where id = (pair ->> 0)::bigint for key share
  on conflict do nothing;
$$;
