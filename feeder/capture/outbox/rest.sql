-- Up to $4 of the rows of the transaction $1 and the watch $2, after the position $3.
select xid, position, tap, {{keys}}
from freshet.outbox
where xid = $1::xid8 and tap = $2::bigint and position > $3::bigint
order by position
limit $4
