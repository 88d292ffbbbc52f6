-- $1 generation, $2 column, $3 sequence. No row unless the generation is live, or was a moment ago.
select (select next from freshet_search.log where generation = g.id and col = $2 order by first desc limit 1),
       m.watermark, m.watermark_epoch, m.watermark_serial, m.watermark_next[$2 + 1],
       l.epoch, l.holder, l.repair_address, l.expires_at > clock_timestamp(),
       (select epoch from freshet_search.log
        where generation = g.id and col = $2 and first < $3::bigint order by first desc limit 1)
from freshet_search.generation g
join freshet_search.mark m on m.generation = g.id
cross join freshet_search.lease l
where g.id = $1 and $2::integer < g.columns and (g.state <> 'retired' or g.changed_at > now() - interval '5 seconds')
