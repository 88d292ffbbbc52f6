-- Locks an auction that is still open, or raises an error that a shopper can read.
--
-- The clock is read after the lock is granted, and closing needs the same lock. So a bid that races the end either
-- commits before the close, which then counts it, or is refused.
create function lock_open_auction(item_id bigint, bidder_id bigint) returns items language plpgsql as $$
declare
  item items;
begin
  select * into item from items where id = item_id for no key update;
  if not found then
    raise 'There is no item %.', item_id;
  elsif item.status <> 'active' or item.ends_at <= clock_timestamp() then
    raise 'This auction has ended.';
  elsif item.seller_id = bidder_id then
    raise 'Sellers cannot bid on their own items.';
  end if;
  return item;
end $$;

-- Gives the new bid's id. The first bid may equal the starting price; each later one must beat the one before.
create function place_bid(item_id bigint, bidder_id bigint, amount numeric) returns bigint language plpgsql as $$
declare
  item items := lock_open_auction(item_id, bidder_id);
  bid bids;
begin
  if (amount > 0 and amount < 1e10 and amount = round(amount, 2)) is not true then
    raise 'A bid must be above 0 and below 10,000,000,000, with two decimals at most.';
  elsif item.bid_count = 0 and amount < item.start_price then
    raise 'Bidding starts at % %.', item.start_price, item.currency;
  elsif item.bid_count > 0 and amount <= item.price then
    raise 'Someone has already bid % %. Bid at least % %.', item.price, item.currency, item.price + 0.01, item.currency;
  end if;

  insert into bids (item_id, bidder_id, amount) values (item_id, bidder_id, amount) returning * into bid;
  update items
  set price = bid.amount, bid_count = bid_count + 1, leader_id = bid.bidder_id, bid_at = bid.placed_at
  where id = item.id;
  return bid.id;
end $$;

-- Ends the auction with a bid at its buy-now price, if bidding has not reached that. Gives the bid's id.
create function buy_now(item_id bigint, buyer_id bigint) returns bigint language plpgsql as $$
declare
  item items := lock_open_auction(item_id, buyer_id);
  bid_id bigint;
begin
  if item.buy_now_price is null or (item.bid_count > 0 and item.price >= item.buy_now_price) then
    raise 'This item is sold by auction only.';
  end if;
  bid_id := place_bid(item_id, buyer_id, item.buy_now_price);
  update items set status = 'sold', winner_id = buyer_id, closed_at = clock_timestamp() where id = item.id;
  return bid_id;
end $$;

-- Closes up to `most` auctions whose time is up, and gives their number. The change of status raises ITEM.SOLD or
-- ITEM.ENDED. An auction that a last bid still has locked is left for the next run.
create function close_ended_auctions(most integer default 5000) returns integer language sql as $$
  with due as (
    select id, bid_count > 0 and price >= coalesce(reserve_price, 0) as sells
    from items
    where status = 'active' and ends_at <= now()
    order by ends_at
    limit most
    for no key update skip locked
  ), closed as (
    update items
    set status = case when sells then 'sold' else 'unsold' end,
        winner_id = case when sells then leader_id end,
        closed_at = now()
    from due
    where items.id = due.id
    returning 1
  )
  select count(*)::integer from closed
$$;

-- Lists an item for a day, in dollars, and gives its id. A bidder who sells becomes a seller with the same id.
create function list_item(seller bigint, title text, start_price numeric) returns bigint language plpgsql as $$
declare
  item bigint;
begin
  if btrim(title) = '' or length(title) > 200 then
    raise 'Give it a title of at most 200 characters.';
  elsif not start_price between 0.01 and 1e9 then
    raise 'The starting price must be from 0.01 to 1,000,000,000.';
  end if;
  insert into sellers (id, name) values (seller, 'Seller …' || right(seller::text, 3)) on conflict do nothing;
  insert into items (seller_id, title, start_price, price, ends_at)
  values (seller, btrim(title), start_price, start_price, now() + interval '1 day')
  returning id into item;
  return item;
end $$;
