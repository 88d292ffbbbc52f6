-- Lists the uploaded auctions at their starting prices. Times keep their order and spacing, but move so that the last
-- auction has just started and the first ends in an hour: all are open while the bids are replayed.
insert into sellers (id, name) select distinct seller_id, 'seller-' || seller_id from upload.items;

insert into items (id, seller_id, title, description, category, condition, country, lat, lon, currency, start_price,
                   price, reserve_price, buy_now_price, starts_at, ends_at)
select id, seller_id, title, description, category, condition, country, lat, lon, upper(coalesce(currency, 'USD')),
       start_price, start_price, reserve_price, buy_now_price,
       coalesce(to_timestamp(present + extract(epoch from starts_at - max(starts_at) over ())), now()),
       to_timestamp(present + 3600 + extract(epoch from ends_at - min(ends_at) over ()))
from upload.items, floor(extract(epoch from now())) present;
