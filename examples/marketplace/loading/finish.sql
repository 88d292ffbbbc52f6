analyze sellers, items, bids;
select setval(pg_get_serial_sequence('sellers', 'id'), max(id)) from sellers having max(id) > 0;
select setval(pg_get_serial_sequence('items', 'id'), max(id)) from items having max(id) > 0;
select count(summarise_seller(id)) from sellers;
with recursive scan (cursor) as (
  select recommend_after(null) union all select recommend_after(cursor) from scan where cursor is not null
)
select count(*) from scan;
