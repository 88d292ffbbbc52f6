-- The room left in each page lets a new price stay on it, which spares the indexes.
create table listings (
  id bigint primary key,
  title text not null,
  category text not null,
  condition text not null,
  seller text not null,
  price numeric(12, 2) not null,
  ends_at timestamptz not null,
  status text not null
) with (fillfactor = 90);
