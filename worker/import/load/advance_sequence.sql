select setval($1::regclass, top)
from (select max({{column}}) as top from pg_temp.freshet_stage) staged
where case when has_sequence_privilege($1::regclass, 'update') and has_sequence_privilege($1::regclass, 'select, usage')
      then top >= coalesce(pg_sequence_last_value($1::regclass) + 1, 1)
           and (select seqincrement > 0 and top between seqstart and seqmax from pg_sequence where seqrelid = $1::regclass) end
