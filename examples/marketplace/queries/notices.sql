-- A bidder's latest notices, newest first.
select to_json(array(
  select json_build_object('id', kind || bid_id, 'kind', kind, 'item', items.id::text, 'title', title)
  from notices join bids on bids.id = bid_id join items on items.id = item_id
  where notices.bidder_id = %s
  order by created_at desc
  limit 20))
