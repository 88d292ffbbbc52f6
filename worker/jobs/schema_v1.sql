-- Whoever works on a job holds the session-level advisory lock (1718773107, id).
create table freshet.jobs (
  id int generated always as identity unique,
  name text primary key,
  schedule text,        -- null once the job has left the config
  next_at timestamptz,  -- null without a schedule
  last_success_at timestamptz
);

create table freshet.job_runs (
  job text not null references freshet.jobs on delete cascade,
  scheduled_at timestamptz not null,
  state text not null check (state in ('running', 'retrying', 'succeeded', 'failed')),
  attempt int not null default 0,
  failures int not null default 0,  -- in a row, without progress
  due_at timestamptz not null,      -- from when another attempt may start, if the lock is free
  overdue_at timestamptz,           -- from when the lock may be taken by force
  cursor text,
  started_at timestamptz not null default clock_timestamp(),
  finished_at timestamptz,
  result text,
  error text,                       -- of the latest attempt that failed
  primary key (job, scheduled_at)
);
create unique index job_runs_unfinished on freshet.job_runs (job) where finished_at is null;
