-- A shop's catalogue. Some of its joins have no foreign key.
create table brands (id integer primary key, name text not null, logins integer not null default 0);
create table categories (id integer primary key, parent_id integer, name text not null);
create table products (
  id integer primary key, brand_id integer references brands on delete set null, category_id integer,
  title text not null, published boolean not null
);
create table variants (
  id integer primary key, product_id integer not null references products on delete cascade on update cascade,
  sku varchar(8) not null
);
create table options (id integer primary key, name text not null);
create table option_values (id integer primary key, option_id integer not null, value text not null);
create table variant_options (variant_id integer, value_id integer, primary key (variant_id, value_id));
create table currencies (code text primary key, usd integer not null);
create table prices (variant_id integer, currency text, amount integer not null, primary key (variant_id, currency));
create table warehouses (id integer primary key, open boolean not null);
create table stock (sku text not null, warehouse_id integer not null, quantity integer not null);
create table tags (id integer primary key, name text not null);
create table product_tags (product_id integer, tag_id integer, primary key (product_id, tag_id));
create table translations (product_id integer, language text, title text not null, primary key (product_id, language));

create view category_paths as
with recursive paths(id, path, depth) as (
  select id, name, 1 from categories where parent_id is null
  union all
  select c.id, path || ' > ' || c.name, depth + 1 from categories c join paths on c.parent_id = paths.id
)
select id, path from paths;

create view dollar_prices as
select p.variant_id, p.amount * c.usd as usd from prices p join currencies c on c.code = p.currency;

create view offers as
select v.product_id, min(d.usd) as lowest from variants v join dollar_prices d on d.variant_id = v.id group by 1;

create view listings as
with available as (
  select s.sku from stock s join warehouses w on w.id = s.warehouse_id where w.open and s.quantity > 1
)
select p.id, p.title, b.name as brand, c.path as category, o.lowest, de.title as title_de, first.sku,
       exists (select from variants v join available using (sku) where v.product_id = p.id) as in_stock,
       array(select t.name from product_tags pt join tags t on t.id = pt.tag_id where pt.product_id = p.id
             union
             select b.name where b.name is not null
             order by 1) as tags,
       (select string_agg(distinct k.name || '=' || ov.value, ' ')
        from variants v
        join variant_options vo on vo.variant_id = v.id
        join option_values ov on ov.id = vo.value_id
        join options k on k.id = ov.option_id
        where v.product_id = p.id) as options
from products p
left join brands b on b.id = p.brand_id
left join category_paths c on c.id = p.category_id
left join offers o on o.product_id = p.id
left join translations de on de.product_id = p.id and de.language = 'de'
left join lateral (select sku from variants where product_id = p.id order by id limit 1) first on true
where p.published;
