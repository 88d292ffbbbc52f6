-- Keys that transactions have changed, until the feeder has logged their documents.
create table freshet.outbox (
  xid xid8 not null default pg_catalog.pg_current_xact_id(),
  position bigint generated always as identity (cache 100),
  tap bigint not null,
  keys text[],  -- null asks for a rescan
  primary key (xid, position)
) with (
  -- Giving pages back takes a lock that the application's writes would wait for.
  vacuum_truncate = false, toast.vacuum_truncate = false,
  autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000, autovacuum_vacuum_cost_delay = 0
);
alter table freshet.outbox alter keys set storage external;

-- The one search DB that this outbox feeds, and what to build there if it is lost.
create table freshet.capture_claim (
  only_row boolean primary key default true check (only_row),
  cluster bigint not null,
  address text not null,
  definition bytea not null,
  term bigint not null default 0  -- random, set by each feeder that starts work
);

-- A log's progress counter lies between these two, or one of the databases was restored. They are sequences because a
-- row that is updated for every append would bloat for as long as any transaction stays open.
create sequence freshet.capture_begun minvalue 0 start 0;
create sequence freshet.capture_confirmed minvalue 0 start 0;

create table freshet.capture_feeds (
  generation bigint,
  collection text,
  fingerprint bigint[],
  scanning boolean not null,
  scan_after bytea,
  scan_rows bigint not null,
  sweep boolean not null,
  scan_again boolean not null,
  fresh_until bigint not null,  -- in microseconds since 1970: what can be vouched for while the scan lasts
  primary key (generation, collection)
);

-- Rows that cannot be indexed. They are absent from search, and tried again.
create table freshet.set_aside (
  generation bigint,
  collection text,
  id_hash text,  -- an id may be too long for an index
  id text not null,
  problem text not null,
  since timestamptz not null default pg_catalog.now(),
  tried_at timestamptz not null default pg_catalog.now(),
  primary key (generation, collection, id_hash)
);
create index on freshet.set_aside (generation, collection, tried_at);
