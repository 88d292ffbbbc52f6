select a.name, a.searches,
       (select count(*) from freshet.alert_set_aside where alert = a.id) as set_aside,
       a.raised, a.held_back,
       (select count(*) from freshet.alert_counts
        where alert = a.id and held_back_at > now() - interval '1 hour') as at_limit,
       round(greatest(extract(epoch from clock_timestamp() - coalesce(a.as_of, a.caught_up_at)), 0)::numeric, 1) as lag_s,
       case when a.lease_ends < now() then 'a worker' else a.waits_for end as waits_for,
       (select format('search %s: %s', search, problem) from freshet.alert_set_aside
        where alert = a.id order by search limit 1) as first_set_aside
from freshet.alerts a
order by a.name
