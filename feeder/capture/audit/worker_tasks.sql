-- The consumers and scheduled jobs, for which some worker must run.
select (select count(*) from freshet.consumers where kind <> 'removed')
       + (select count(*) from freshet.jobs where schedule is not null and next_at is not null)
