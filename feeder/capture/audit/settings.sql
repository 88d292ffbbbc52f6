-- The audit can always wait: it gives way to a migration, and holds no lock for long.
set lock_timeout = '50ms';
set statement_timeout = '5s';
set synchronous_commit = off;
