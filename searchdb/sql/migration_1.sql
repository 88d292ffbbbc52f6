create schema if not exists freshet_search;

create table freshet_search.cluster (
  singleton boolean primary key default true check (singleton),
  version integer not null,
  id bigint not null,
  secret bytea not null
);
-- gen_random_uuid() draws on the server's secure generator and needs no extension. Made here, the secret is in no
-- statement, and so in no server log.
insert into freshet_search.cluster (version, id, secret)
values (1, ('x' || left(md5(gen_random_uuid()::text), 15))::bit(60)::bigint + 1,
        sha256(uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid())));

-- The epoch is the key, so that a takeover conflicts with the FOR KEY SHARE of an append while a renewal does not.
create table freshet_search.lease (
  epoch bigint primary key,
  token bigint not null,
  holder text not null,
  repair_address text not null,
  expires_at timestamptz not null
);
insert into freshet_search.lease values (0, 0, '', '', '-infinity');

create table freshet_search.generation (
  id bigint primary key,
  state text not null check (state in ('building', 'current', 'retired')),
  columns integer not null,
  schema bytea not null,
  definition bytea not null,
  scanned boolean not null default false,
  changed_at timestamptz not null default now()
);
create unique index on freshet_search.generation (state) where state <> 'retired';

-- What a generation's feeder last noted beside the log.
create table freshet_search.mark (
  generation bigint primary key references freshet_search.generation on delete cascade,
  progress bigint not null default 0,
  state bytea not null default '',
  watermark bytea,
  watermark_epoch bigint,
  watermark_serial bigint,
  watermark_next bigint[]
);

-- A column's last row is never removed: it tells where the log ends.
create table freshet_search.log (
  generation bigint not null,
  first bigint not null,
  next bigint not null,
  weight bigint not null,  -- of all the column's rows up to and including this one, in bytes before compression
  progress bigint not null,
  epoch bigint not null,
  col integer not null,
  updates bytea not null,
  primary key (generation, col, first)
);
alter table freshet_search.log alter updates set storage external;

-- Documents in key order. A chunk holds the keys above the previous chunk's last_key.
create table freshet_search.base (
  generation bigint not null,
  col integer not null,
  bytes integer not null,  -- before compression
  last_key bytea not null,
  documents bytea not null,
  primary key (generation, col, last_key)
);
alter table freshet_search.base alter documents set storage external;

-- How much of a column's log its base holds, at the least.
create table freshet_search.fold (
  generation bigint not null references freshet_search.generation on delete cascade,
  col integer not null,
  next bigint not null default 0,
  weight bigint not null default 0,
  base_bytes bigint not null default 0,
  revision bigint not null default 0,  -- raised by every change to the base
  primary key (generation, col)
);

create table freshet_search.member (
  role text not null check (role in ('node', 'feeder', 'worker')),
  id text not null,
  address text not null,
  col integer,
  ready bigint[] not null,
  status json not null,
  seen_at timestamptz not null,
  primary key (role, id)
);
