-- $1 epoch, $2 token, $3 generation, $4 progress,
-- $5 to $10 an element for each new row, $11 the rows' bytes end to end,
-- $12 watermark, $13 its serial, $14 its next sequences, $15 the feeder's state, $16 whether to write the mark,
-- $17 whether the commit must wait for the disk.
--
-- The lock is the fence: a takeover waits for this transaction, or else this statement finds no row. Unlike an update
-- it leaves no dead row behind, of which an application's long transaction would pin a thousand a second.
with fence as (
  select from freshet_search.lease where epoch = $1::bigint and token = $2::bigint for key share
), appended as (
  insert into freshet_search.log (generation, progress, epoch, col, first, next, weight, updates)
  select $3::bigint, $4::bigint, $1::bigint, r.col, r.first, r.next, r.weight,
         substring($11::bytea from r.start for r.length)
  from fence, unnest($5::integer[], $6::bigint[], $7::bigint[], $8::bigint[], $9::integer[], $10::integer[])
    as r (col, first, next, weight, start, length)
), marked as (
  update freshet_search.mark
  set progress = $4::bigint,
      state = coalesce($15::bytea, state),
      watermark = coalesce($12::bytea, watermark),
      watermark_epoch = case when $12::bytea is null then watermark_epoch else $1::bigint end,
      watermark_serial = coalesce($13::bigint, watermark_serial),
      watermark_next = coalesce($14::bigint[], watermark_next)
  from fence
  where $16::boolean and generation = $3::bigint
)
select case when not $17::boolean then set_config('synchronous_commit', 'off', true)
            when current_setting('synchronous_commit') = 'off' then set_config('synchronous_commit', 'on', true) end
from fence
