select (select count(*) from freshet.consumers where kind <> 'removed')
       + (select count(*) from freshet.jobs where schedule is not null and next_at is not null)
