-- The room left in each page lets a new price stay on it, which spares the indexes.
create table products (
  id bigint primary key,
  title text not null,
  description text,
  category text,
  brand text,
  price bigint not null,
  popularity integer not null,
  active boolean not null,
  model bigint
) with (fillfactor = 90);
