create table sellers (id bigint primary key, name text not null);
insert into sellers select n, 'seller' || n from generate_series(0, 11) n;

-- Bids change `price` alone, so every other field of these can be compared with its first answer.
create table items (
  id bigint primary key, seller_id bigint not null references sellers, title text not null, category text,
  tags text[], list_price numeric(10, 2), price integer not null default 0, popularity integer, active boolean,
  specifics jsonb, lat float8, lon float8, ends_at timestamptz
);
create index on items (seller_id);
insert into items
select n, n % 12,
       (array['brass', 'red', 'vintage', 'wireless', 'Café'])[1 + n % 5] || ' '
         || (array['lamp', 'camera', 'cameras', 'tv', 'television', 't-shirt', 'lantern'])[1 + n % 7] || ' WH-' || n % 9
         || case when n % 11 = 0 then ' with a spare battery' else '' end,
       (array['Home > Light', 'Home > Chairs', 'Photo > Film', null])[1 + n % 4], array['tag' || n % 3, 'tag' || n % 13],
       nullif(n * 37 % 200, 0) + 0.95, 0, n % 17, n % 10 <> 3,
       jsonb_build_object('size', (array['S', 'M', 'L'])[1 + n % 3], 'inches', n % 40),
       48 + n / 500.0, 11 + n % 29 / 50.0, case when n % 50 = 0 then '2001-01-01' else '2100-01-01' end::timestamptz
from generate_series(1, 240) n;

-- These come, change and go. The first are large enough for the feeder to fold its log into a base.
create table notes (id bigint primary key, title text not null, payload jsonb);
insert into notes
select n, 'note ' || n, (select to_jsonb(string_agg(md5(n || '/' || k), '')) from generate_series(1, 2500) k)
from generate_series(1, 300) n;

create table bids (id bigint generated always as identity primary key, item_id bigint not null);
create table handled (bid bigint not null);
create table mended (key text not null);
create table ticks (at timestamptz not null);
create table switch (broken boolean not null);
insert into switch values (true);
