"""A random catalogue of variants in PostgreSQL, random searches of it, and what SQL says for each."""

import json
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone

SCHEMA = r"""
create collation german (provider = icu, locale = 'de-u-kn-true');
create function fold(text) returns text immutable language sql as
  $$ select lower(btrim(regexp_replace(normalize($1, NFKC), '\s+', ' ', 'g')) collate "und-x-icu") $$;
create table variants (
  id int primary key, product int, handle text collate "C", title text, brand text collate "C",
    name text collate german,
  maker text collate "C", colour text collate "C", tags text[], price numeric(8, 2), weight float8, stock int,
  listed timestamptz, lat float8, lon float8, specifics jsonb)
"""
FIELDS = """
product = "integer"
handle = { type = "keyword", fold = true }
title = "text"
brand = { type = "keyword", fold = true }
name = { type = "keyword", collation = "de" }
maker = { type = "keyword", fold = true, collation = "de" }
colour = "keyword"
tags = { type = "keyword", fold = true }
price = "decimal"
weight = "float"
stock = "integer"
listed = "timestamp"
place = "geo"
specifics = "attributes"
"""
DISTINCT = {"by_product": "product", "by_handle": "handle", "by_colour": "colour", "plain": None}
CONFIG = "".join(
    f'[collections.{name}]\ntable = "variants"\n'
    + (f'distinct = "{field}"\n' if field else "")
    + f"[collections.{name}.fields]{FIELDS}"
    for name, field in DISTINCT.items()
)

WORDS = ["jacket", "jacket", "jacket", "wool", "wool", "shirt", "linen", "zebra"]
BRANDS = [
    "Nike",
    "Nike",
    "NIKE",
    "nike ",
    "Hermès",
    "Herme\u0300s",
    "Hermes",
    "New  Balance",
    "new\u00a0balance",
    "Zeiss",
]
NAMES = ["Vol 10", "Vol 2", "vol 2", "Vol 02", "Zebra", "apple", "Apple", "Äpfel", "Ofen", "Öl", "Straße", "Strasse"]
TAGS = ["Sale", "sale", "SALE", "été", "ÉTÉ", "new"]

# How SQL compares a field's values.
COMPARED = {
    "handle": 'fold(handle) collate "C"',
    "brand": 'fold(brand) collate "C"',
    "maker": "fold(maker) collate german",
    "specifics.size": "(specifics ->> 'size') collate \"C\"",
}
FOLDED = {"handle", "brand", "maker", "tags"}


def compared(field):
    return COMPARED.get(field, field)


def random_values(dice):
    """For every column but the key."""
    product = dice.randrange(400)
    values = {
        "product": product,
        "handle": dice.choice(["p-{}", "P-{} "]).format(product),
        "title": " ".join(dice.choices(WORDS, k=dice.randint(1, 4))),
        "brand": dice.choice(BRANDS),
        "name": dice.choice(NAMES),
        "maker": dice.choice(NAMES[:-2]),
        "colour": f"c{dice.randrange(1 + dice.randrange(90))}",
        "tags": dice.choices(TAGS, k=dice.randrange(4)),
        "price": dice.randrange(-400, 12_000) / 100,
        "weight": dice.choice([1, -1]) * dice.random() * 10 ** dice.choice([-9, 0, 0, 18]),
        "stock": dice.randrange(5),
        "listed": datetime(2023, 11, 20, tzinfo=timezone.utc) + timedelta(hours=dice.randrange(24 * 130)),
        "lat": dice.randrange(-80, 80),
        "lon": dice.randrange(-180, 180),
        "specifics": json.dumps({"size": dice.choice("SML"), "inches": dice.randrange(40)}),
    }
    return {name: None if dice.random() < 0.06 else value for name, value in values.items()}


def write_randomly(db, dice, changes, ids):
    """Inserts, deletes, and changes one column, which may move a variant to another product."""
    with db.transaction(), db.pipeline():
        for _ in range(changes):
            id, values, kind = dice.choice(ids), random_values(dice), dice.random()
            if kind < 0.1:
                db.execute("delete from variants where id = %s", [id])
            elif kind < 0.3:
                insert(db, id, values)
            else:
                column = dice.choice([*values, "product", "handle"])
                db.execute(f"update variants set {column} = %s where id = %s", [values[column], id])


def insert(db, id, values):
    db.execute(f"insert into variants values (%s{', %s' * len(values)}) on conflict do nothing", [id, *values.values()])


def random_condition(dice):
    """A filter, and the same in SQL."""
    kind = dice.randrange(7)
    operator = dice.choice(["=", "<>", "<", "<=", ">", ">="])
    if kind < 2:
        field, value = dice.choice([("brand", dice.choice(BRANDS).upper()), ("maker", dice.choice(NAMES[:-2]))])
        return f"{field} {operator} '{value}'", f"{compared(field)} {operator} fold('{value}')"
    if kind == 2:
        return (f"name {operator} '{dice.choice(NAMES)}'",) * 2
    if kind == 3:
        tag = dice.choice(TAGS)
        return f"tags IN ('{tag}', 'none')", f"exists (select from unnest(tags) t where fold(t) = fold('{tag}'))"
    if kind == 4:
        south, north = sorted(dice.sample(range(-80, 80), 2))
        west, east = dice.sample(range(-180, 180), 2)
        between = f"(lon >= {west} {'and' if west < east else 'or'} lon <= {east})"
        negation = dice.choice(["", "NOT "])
        return (
            f"{negation}place WITHIN BOX ({south}, {west}, {north}, {east})",
            f"lat + lon is not null and {negation}(lat between {south} and {north} and {between})",
        )
    return (f"stock > 0 AND price {dice.choice('<>')} {dice.randrange(100)}",) * 2


@dataclass
class Search:
    collection: str
    parameters: dict
    where: str
    order: str
    unit: str  # what totals and facets count, in SQL

    @property
    def matches(self):
        return f"(select *, {self.unit} as unit from variants where {self.where}) variants"


def random_search(dice):
    collection = dice.choice(list(DISTINCT))
    conditions = [random_condition(dice) for _ in range(dice.randrange(3))]
    words = dice.sample(WORDS, dice.choice([0, 0, 1, 2]))
    keys = [
        (dice.choice(["price", "stock", "brand", "name", "maker", "listed", "(stock * $rate - 1)"]), direction)
        for direction in dice.choices(["asc", "desc"], k=dice.randint(1, 2))
    ]
    parameters = {
        "q": " ".join(words),
        "filter": [condition for condition, _ in conditions],
        "sort": [f"{key}:{direction}" for key, direction in keys],
        "params": {"rate": -0.5},
    }
    where = ["true", *(f"({sql})" for _, sql in conditions), *(f"title like '%{word}%'" for word in words)]
    order = [f"{compared(key).replace('$rate', '-0.5')} {direction} nulls last" for key, direction in keys]

    field = DISTINCT[collection]
    unit = f"coalesce(({compared(field)})::text, '#' || id)" if field else "id"
    if dice.random() < 0.15 and field:
        parameters["distinct"], unit = False, "id"
    elif dice.random() < (0.15 if field else 0.8):
        parameters["group_by"] = dice.choice(["brand", "name", "stock"] + ([] if field else ["product", "handle"]))
        unit = f"coalesce(({compared(parameters['group_by'])})::text, '#')"
    return Search(collection, parameters, " and ".join(where), ", ".join([*order, "id"]), unit)
