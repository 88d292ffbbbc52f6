-- A bidder's saved searches, latest notices, and highest bid on each of the items that they bid on last. Newest first.
select json_build_object(
  'searches', array(
    select json_build_object('id', id::text, 'label', label, 'choices', choices)
    from saved_searches
    where bidder_id = bidder.id
    order by saved_searches.id desc),
  'notices', array(
    select json_build_object('id', told.id, 'kind', kind, 'item', items.id::text, 'title', title)
    from (select kind || bid_id as id, kind, item_id, created_at
          from notices join bids on bids.id = bid_id
          where notices.bidder_id = bidder.id
          union all
          select 'match' || item_id, 'match', item_id, min(created_at)
          from matches join saved_searches on saved_searches.id = search_id
          where bidder_id = bidder.id
          group by item_id) told
    join items on items.id = item_id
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
