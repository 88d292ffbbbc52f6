insert into freshet.consumers (name, kind, patterns, max_attempts, backoff, max_backoff, roles)
values ({{name}}, {{settings}})
on conflict (name) do update set (kind, patterns, max_attempts, backoff, max_backoff, roles) =
  (excluded.kind, excluded.patterns, excluded.max_attempts, excluded.backoff, excluded.max_backoff, excluded.roles);
