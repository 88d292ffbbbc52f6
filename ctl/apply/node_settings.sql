-- What each node that has announced itself within $1 seconds says of its settings.
select id, status #>> '{settings,revision}', status #>> '{settings,generation}', status #>> '{settings,problem}',
       (select pg_catalog.string_agg('[' || section || ']', ' and ')
        from pg_catalog.json_array_elements_text(status #> '{settings,overridden}') section)
from freshet_search.member
where role = 'node' and seen_at > pg_catalog.clock_timestamp() - pg_catalog.make_interval(secs => $1)
order by col, id
