-- $1 role, $2 id, $3 the milliseconds after which a member counts as dead.
-- The dead feeders or workers that this one has replaced go with it, or their last words would count again.
delete from freshet_search.member
where role = $1 and (id = $2 or role <> 'node' and seen_at < now() - $3::float8 * interval '1 millisecond')
