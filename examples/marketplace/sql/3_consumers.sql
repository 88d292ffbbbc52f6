-- Events come at least once and in any order, so each consumer derives its result from the current rows alone.

create table seller_summaries (
  seller_id    bigint primary key references sellers,
  active_items integer not null default 0,
  sold_items   integer not null default 0,
  bids         integer not null default 0,
  revenue      jsonb not null default '{}'  -- by currency
);

create function summarise_seller(seller bigint) returns void language plpgsql strict as $$
begin
  -- Lock first and read second: otherwise a handler that read earlier could write later.
  insert into seller_summaries (seller_id) values (seller) on conflict do nothing;
  perform from seller_summaries where seller_id = seller for no key update;

  update seller_summaries
  set (active_items, sold_items, bids, revenue) = (
    select coalesce(sum(active), 0), coalesce(sum(sold), 0), coalesce(sum(bid_count), 0),
           coalesce(jsonb_object_agg(currency, takings) filter (where sold > 0), '{}')
    from (
      select currency, count(*) filter (where status = 'active') as active,
             count(*) filter (where status = 'sold') as sold, sum(bid_count) as bid_count,
             sum(price) filter (where status = 'sold') as takings
      from items
      where seller_id = seller
      group by currency
    ) by_currency)
  where seller_id = seller;
end $$;

-- What bidders are told. A bid is beaten once and wins once, so the key makes a second delivery harmless.
create table notices (
  bid_id     bigint not null references bids,
  kind       text not null check (kind in ('outbid', 'won')),
  bidder_id  bigint not null,
  created_at timestamptz not null default clock_timestamp(),
  primary key (bid_id, kind)
);
create index on notices (bidder_id);

create function notify_bidders(item bigint) returns void language plpgsql as $$
begin
  insert into notices (bid_id, kind, bidder_id)
  select id, case when next_bidder is null then 'won' else 'outbid' end, bidder_id
  from (select id, bidder_id, lead(bidder_id) over (order by amount) as next_bidder from bids where item_id = item) bid
  where next_bidder <> bidder_id or (next_bidder is null and (select status from items where id = item) = 'sold')
  order by id
  on conflict do nothing;
end $$;
