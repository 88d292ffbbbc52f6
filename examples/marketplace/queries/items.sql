-- What search does not hold: an item's latest bids and how it ended, and its description once it has.
select json_build_object(
  'title', title, 'description', description, 'category', category, 'condition', condition, 'specifics', specifics,
  'photo', photo, 'seller', sellers.name, 'country', country, 'ends_at', ends_at,
  'status', status, 'price', price, 'currency', currency, 'winner', winner_id::text,
  'bids', array(select json_build_object('bidder', bidder_id::text, 'amount', amount, 'placed_at', placed_at)
                from bids where item_id = items.id order by amount desc limit 4))
from items join sellers on sellers.id = seller_id
where items.id = %s
