-- The European Central Bank's reference rates: units of `currency` for one euro.
create table rates (
  currency text check (currency ~ '^[A-Z]{3}$'),
  day      date,
  rate     numeric(18, 6) not null check (rate > 0),
  primary key (currency, day)
);

-- What one unit is worth now. Search watches this table, so importing old rates re-indexes nothing.
create table currencies (
  code text primary key,
  usd  numeric(20, 12) not null,
  day  date
);
insert into currencies values ('USD', 1, null);

create function refresh_currencies() returns trigger language plpgsql as $$
begin
  insert into currencies (code, usd, day)
  select distinct on (currency) currency, dollar / rate, day
  -- A window and no join, whose plan would rest on statistics that a large import has just outdated.
  from (select *, max(rate) filter (where currency = 'USD') over (partition by day) as dollar
        from (select currency, day, rate from rates
              union all select 'EUR', day, 1 from rates where currency = 'USD') quote) quote
  where currency <> 'USD' and dollar is not null
  order by currency, day desc
  on conflict (code) do update set usd = excluded.usd, day = excluded.day
  where (currencies.usd, currencies.day) is distinct from (excluded.usd, excluded.day);
  return null;
end $$;
create trigger refresh_currencies after insert or update on rates execute function refresh_currencies();

-- Google's product taxonomy.
create table categories (
  id   integer primary key,
  path text not null
);

-- Shopify's product export, one row for each variant.
create table products (
  handle      text,
  variant     text,  -- its option values: 'Blue / Large'
  title       text not null,
  description text,
  vendor      text,
  type        text,
  tags        text[] not null default '{}',
  published   boolean,
  price       numeric(12, 2) not null,
  quantity    integer,
  image_url   text,
  primary key (handle, variant)
);

-- The text of a fragment of HTML, good enough for searching.
create function plain_text(html text) returns text language sql immutable as $$
  select trim(regexp_replace(
    replace(replace(replace(replace(replace(replace(
      regexp_replace(regexp_replace(html, '</?(a|b|i|u|em|strong|span)(\s[^>]*)?>', '', 'gi'), '<[/!a-z][^>]*>', ' ', 'gi'),
      '&nbsp;', ' '), '&lt;', '<'), '&gt;', '>'), '&quot;', '"'), '&#39;', ''''), '&amp;', '&'),
    '\s+', ' ', 'g'))
$$;
