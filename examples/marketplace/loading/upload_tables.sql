-- The columns of the files for `scripts/demo --items FILE --bids FILE`.
create schema upload;

create table upload.items (
  id            bigint primary key,
  title         text not null,
  description   text,
  category      text,
  condition     text,
  seller_id     bigint not null,
  currency      text,
  start_price   numeric(12, 2) not null check (start_price >= 0),
  reserve_price numeric(12, 2),
  buy_now_price numeric(12, 2),
  price         numeric(12, 2),  -- this and bid_count are read but not used: the bids decide
  bid_count     integer,
  country       text,
  lat           float8 check (lat between -90 and 90),
  lon           float8 check (lon between -180 and 180),
  starts_at     timestamptz,
  ends_at       timestamptz not null
);

create table upload.bids (
  item_id   bigint references upload.items,
  bidder_id bigint,
  amount    numeric(12, 2),
  placed_at timestamptz,
  primary key (item_id, bidder_id, amount, placed_at)
);
