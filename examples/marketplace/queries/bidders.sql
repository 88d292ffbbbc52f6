-- A bidder's latest notices, and their highest bid on each of the items that they bid on last. Both newest first.
select json_build_object(
  'notices', array(
    select json_build_object('id', kind || bid_id, 'kind', kind, 'item', items.id::text, 'title', title)
    from notices join bids on bids.id = bid_id join items on items.id = item_id
    where notices.bidder_id = bidder.id
    order by created_at desc
    limit 50),
  'bids', array(
    select json_build_object(
      'item', items.id::text, 'title', title, 'amount', max(amount), 'currency', currency,
      'standing', case when status = 'unsold' then 'unsold'
                       when status = 'sold' then case when winner_id = bidder.id then 'won' else 'lost' end
                       when leader_id <> bidder.id then 'outbid'
                       when price < reserve_price then 'below_reserve'
                       else 'leading' end)
    from bids join items on items.id = item_id
    where bidder_id = bidder.id
    group by items.id
    order by max(bids.id) desc
    limit 50))
from (select %s::bigint as id) bidder
