with removed as (delete from freshet.alerts where name = {{name}} returning id),
     pairs as (delete from freshet.alert_pairs where alert = (select id from removed)),
     counts as (delete from freshet.alert_counts where alert = (select id from removed))
delete from freshet.alert_set_aside where alert = (select id from removed);
