-- What search does not hold about an item: its latest bids, and how it ended.
select json_build_object(
  'title', title, 'status', status, 'price', price, 'currency', currency, 'winner', winner_id::text,
  'bids', array(select json_build_object('bidder', bidder_id::text, 'amount', amount, 'placed_at', placed_at)
                from bids where item_id = items.id order by amount desc limit 4))
from items
where id = %s
