"""scaffold --follow."""

import tomllib

from tests.support.capture import documents, watch_rules

SCHEMA = """
create table "Brands" (id integer primary key, name text, api_token text);
create table products (
  id integer primary key, title text, "brandId" integer references "Brands", brand_name text,
  parent_id integer references products
);
create table variants (id integer primary key, product_id integer references products,
  colour text, price numeric(8, 2));
create table tags (id integer primary key, name text);
create table product_tags (product_id integer references products, tag_id integer references tags);
create table unrelated (name text);
insert into "Brands" values (1, 'Larkin', 'hunter2');
insert into products values (1, 'Guitar', 1, null, null), (2, 'Strap', null, null, 1);
insert into variants values (1, 1, 'teal', 90), (2, 1, 'teal', 80.5), (3, 1, null, 85);
insert into tags values (1, 'vintage');
insert into product_tags values (1, 1);
"""


def test_the_config_takes_in_parents_children_and_many_to_many_tables_and_follows_them(make_cluster):
    cluster = make_cluster("", SCHEMA)
    config = cluster.ctl("scaffold", cluster.primary.url, "products", "--follow").stdout
    collection = tomllib.loads(config)["collections"]["products"]
    assert "watch" not in collection and "api_token" not in collection["source"]
    assert collection["fields"]["tags_name"] == "keyword"
    assert collection["fields"]["variants_price_min"] == {"type": "decimal", "scale": 2}
    cluster.configure(config)
    assert not any("rescan" in rule for rule in watch_rules(cluster)["products"])

    cluster.start()
    cluster.primary.sql(
        """update "Brands" set name = 'Marlin'; update tags set name = 'rare'; delete from variants where id = 2;
           update products set title = 'Bass' where id = 1"""
    )
    found = documents(cluster, "products")
    expected = {
        "brand_name_2": "Marlin",
        "tags_name": ["rare"],
        "variants_colour": "teal",
        "variants_price_min": 85,
        "variants_price_max": 90,
        "children_title": "Strap",
    }
    assert {name: found["1"][name] for name in expected} == expected
    assert found["2"]["parent_title"] == "Bass"
