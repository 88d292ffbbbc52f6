insert into freshet.alerts (name, event, again_after, max_per_hour, max_delay, floor)
select {{settings}}, last_value from freshet.capture_begun
on conflict (name) do update
set event = excluded.event, again_after = excluded.again_after, max_per_hour = excluded.max_per_hour,
    max_delay = excluded.max_delay;
