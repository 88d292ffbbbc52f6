-- What search holds: open auctions, with nothing that a shopper may not see.
create view listings as
select i.id, i.title, i.description, i.category, i.condition, i.specifics, i.photo, i.country, i.lat, i.lon,
       s.name as seller, i.currency, i.price, round(i.price * c.usd, 2) as price_usd, i.bid_count, i.bid_at,
       case when i.bid_count = 0 or i.price < i.buy_now_price then i.buy_now_price end as buy_now_price,
       i.reserve_price is not null and (i.bid_count = 0 or i.price < i.reserve_price) as below_reserve,
       i.starts_at, i.ends_at, coalesce(r.popularity, 0) as popularity, r.also_bid_on::text[] as also_bid_on
from items i
join sellers s on s.id = i.seller_id
left join currencies c on c.code = i.currency
left join recommendations r on r.item_id = i.id
where i.status = 'active';
