-- The tables whose writes may not raise an event as they should. A trigger that was disabled and enabled again tells by
-- its mode, which is no longer ALWAYS. One on a table that was renamed goes on working.
with recursive family as (
  select s.event, s.table_name, s.trigger_name, pg_catalog.to_regclass(s.table_name)::oid as oid, false as descends
  from freshet.event_sources s
  union
  select f.event, f.table_name, f.trigger_name, i.inhrelid, true
  from family f join pg_catalog.pg_inherits i on i.inhparent = f.oid)
select f.event, f.table_name, f.trigger_name,
       case when f.oid is null then pg_catalog.format('the table %s is gone', f.table_name)
            else pg_catalog.format(case when t.oid is null then '%s has no trigger for them'
                                        when t.tgenabled = 'O' then 'the trigger on %s was disabled for a time'
                                        else 'the trigger on %s is disabled' end, f.oid::regclass) end as cause,
       f.oid is not null and coalesce(t.tgenabled = 'O', true) as mendable,
       case when f.descends and t.oid is null then f.oid end as new_descendant
from family f
     left join pg_catalog.pg_trigger t on t.tgrelid = f.oid and pg_catalog.starts_with(t.tgname::text, f.trigger_name)
where t.tgenabled is distinct from 'A'
  and (f.oid is not null or not exists (select from pg_catalog.pg_trigger where tgname::text = f.trigger_name))
order by 2, 1, 4
