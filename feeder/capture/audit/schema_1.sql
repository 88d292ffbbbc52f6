-- Where a long pass of the audit stands, so that the next feeder goes on from there. Losing it costs only a new start,
-- and so it is unlogged, which also keeps it out of publications.
create unlogged table freshet.audit_positions (
  collection text primary key,
  generation bigint not null,
  col integer,  -- null while the primary's rows are walked
  after_key bytea
);
