-- The second column says whether alerts were ever set up.
select (select count(*) from freshet.consumers where kind not in ('removed', 'pulled'))
       + (select count(*) from freshet.jobs where schedule is not null and next_at is not null),
       pg_catalog.to_regclass('freshet.alerts') is not null
