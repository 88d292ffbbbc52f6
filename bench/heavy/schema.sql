create table sellers (id bigint primary key, name text not null);
insert into sellers values (1, 'small'), (2, 'large');
create table listings (
  id bigint primary key, seller_id bigint not null references sellers, title text not null, code text not null,
  status text not null default 'active', price numeric(12, 2) not null default 1, views integer not null default 0
) with (fillfactor = 80);
create index on listings (seller_id);

create table stock (id bigint primary key, count integer not null default 0);
create table articles (id bigint primary key, body text not null);
create table uploads (id bigint primary key, body text not null default '');

create table reports (id bigint primary key, seconds integer not null);
insert into reports values (1, 0);
create function pause(seconds integer) returns integer language sql as 'select seconds from pg_sleep(seconds)';

-- The handler of a SQL consumer: quick for the key 0, and else slow while it holds a listing's row.
create function count_view(listing bigint) returns void language plpgsql as $$
begin
  if listing > 0 then
    update listings set views = views + 1 where id = listing;
    perform pg_sleep(0.04);
  end if;
end $$;

create procedure fill(listings integer, large_seller integer, stock integer, articles integer, long_bytes integer,
                      uploads integer) language sql as $$
  insert into listings (id, seller_id, title, code)
  select n, case when n <= listings then 1 else 2 end, format('brass%s lamp%s of steel', n % 997, n % 89), md5(n::text)
  from generate_series(1, listings + large_seller) n;
  insert into stock select generate_series(1, stock);
  insert into articles select n, repeat('brass ' || md5(n::text) || ' & ', 512) from generate_series(1, articles) n;
  insert into articles select -n, repeat('needle in the hay ', long_bytes / 18) from generate_series(1, 5) n;
  insert into uploads select generate_series(1, uploads);
$$;
