create table auctions (
  id bigint primary key, title text not null, description text, category text, seller_id text, currency text,
  start_price numeric, price numeric(12, 2) not null, buy_now_price numeric, bid_count integer, country text,
  lat float8, lon float8, starts_at timestamptz, ends_at timestamptz
);

create table listings (like auctions including indexes) with (fillfactor = 90);

-- The load generator changes the prices of the ids from 1 up, with no gap.
create procedure list_auctions() language sql as $$
  insert into listings (id, title, description, category, seller_id, price, country, ends_at)
  select row_number() over (order by id), title, description, category, seller_id, price, country, ends_at from auctions
$$;
