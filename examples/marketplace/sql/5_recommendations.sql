create table recommendations (
  item_id     bigint primary key references items on delete cascade,
  popularity  integer not null,  -- how many people bid on it
  also_bid_on bigint[] not null  -- the open auctions that most of them also bid on, best first
);

-- Only each bidder's latest bids count, so that one who bids on everything costs no more than the others.
create function also_bid_on(item bigint) returns bigint[] language plpgsql stable as $$
begin
  return array(
    select other.item_id
    from (select distinct bidder_id from bids where item_id = item) bidder
    cross join lateral (select item_id from bids where bidder_id = bidder.bidder_id order by id desc limit 30) other
    where other.item_id <> item
    group by other.item_id
    having (select status from items where id = other.item_id) = 'active'
    order by count(distinct bidder.bidder_id) desc, other.item_id
    limit 8);
end $$;

-- One chunk of a scan over all open auctions with bids. Gives the cursor for the next chunk, or null at the end.
-- Unchanged rows are not written, so they cost search nothing.
create function recommend_after(cursor bigint) returns bigint language sql as $$
  with chunk as (
    select id from items where id > coalesce(cursor, -1) and status = 'active' and bid_count > 0 order by id limit 500
  ), written as (
    insert into recommendations as r
    select id, (select count(distinct bidder_id) from bids where item_id = chunk.id), also_bid_on(id) from chunk
    on conflict (item_id) do update set popularity = excluded.popularity, also_bid_on = excluded.also_bid_on
    where (r.popularity, r.also_bid_on) <> (excluded.popularity, excluded.also_bid_on)
  )
  select max(id) from chunk
$$;
