"""After every write, each kind of live search comes to show what the same search answers.

Nothing here depends on the clock, so no timed run can make up for a push that was missed."""

import random
import threading
from contextlib import ExitStack

from localcluster import wait_until

from tests.support.live import Live

SCHEMA = """
create table items (id bigint primary key, title text, notes text, brand text, maker text, category text, tags text[],
                    specifics jsonb, price integer, product integer, photo real[]);
create table rules (id int primary key, query text, pin int[], hide int[], filter text, boost text);
insert into rules values (1, 'gift', '{1, 2, 3}', '{4}', null, null),
                         (2, 'lamp', '{5, 6}', null, 'price > 10', 'price');
create table synonyms (id int primary key, words text[], finds text[]);
insert into synonyms values (1, '{light}', '{lamp}');
"""
CONFIG = """
[collections.items]
table = "items"
rules_from = "select * from rules"
synonyms_from = "select * from synonyms"

[collections.items.fields]
title = { type = "text", infix = true }
notes = { type = "text", language = "de", html = true }
brand = { type = "keyword", fold = true, searchable = true }
maker = { type = "keyword", collation = "de" }
category = "path"
tags = { type = "keyword", collation = "en" }
specifics = { type = "attributes", searchable = true }
price = "integer"
product = "integer"
photo = { type = "vector", dimensions = 2 }
"""
WORDS = ["lamp", "lamps", "gift", "knives", "0.5 l", "t-shirt", "RJ-884213", "Lederjacke", "<b>jacke</b>", "vase"]
VALUES = {
    "brand": ["Nike", "NIKE", "Puma"],
    "maker": ["Äpfel", "apple", "Zebra"],
    "category": ["a", "a > b", "c"],
    "tags": [["x"], ["x", "y"], []],
    "specifics": ['{"colour": "red"}', '{"colour": "blue", "size": 4}'],
    "price": range(0, 100, 10),
    "product": range(4),
    "photo": [[1.0, n / 3] for n in range(9)],
}
SEARCHES = [
    {"q": "gift"},
    {"q": "gift", "limit": 1, "aggregates": "sum(price)"},
    {"q": "lamp", "facets": "brand", "limit": 2},
    {"q": "lamp", "group_by": "product", "group_hits": 2, "group_stats": "price"},
    {"q": "light", "sort": "price:asc", "limit": 1},
    *({"q": q, "sort": "_id"} for q in ["knife", "500ml", "tshirt", "8421", "jacke", "red", "nike", "vaze", "va*"]),
    {"q": "vase knife", "match": "relax", "sort": "_id"},
    {"q": "vase", "explain": "true", "why_not": "7", "limit": 1},
    {"like": "8"},
    *({"filter": filter} for filter in ["brand = 'nike'", "maker = 'Äpfel'", "maker < 'b'", "tags = 'y'"]),
    *({"filter": filter} for filter in ["category under 'a'", "specifics.size = 4", "specifics.size > 3", "_id = 9"]),
    {"limit": 1, "aggregates": "count(distinct brand),max(price)", "facets": "specifics.*,price(interval=25)"},
    {"limit": 1, "boost": "case when maker = 'Zebra' then price else 1 end", "total": "none"},
    {"vector": "1,0", "neighbours": 3, "limit": 3, "filter": "price < 70"},
    {"q": "gift", "vector": "0,1", "neighbours": 2, "limit": 2},
]


def content(result):
    return {name: value for name, value in result.items() if name not in ("as_of", "lag_ms", "took_ms")}


def test_no_push_is_missed(make_cluster):
    cluster = make_cluster(CONFIG, SCHEMA, columns=2)
    chance = random.Random(19)
    latest = [None] * len(SEARCHES)

    def value_for(column):
        if chance.random() < 0.1:
            return None
        return chance.choice(VALUES[column]) if column in VALUES else " ".join(chance.sample(WORDS, 2))

    def write(id, columns):
        cluster.primary.sql("insert into items (id) values (%s) on conflict do nothing", [id])
        settings = ", ".join(f"{column} = %s" for column in columns)
        cluster.primary.sql(f"update items set {settings} where id = %s", [*map(value_for, columns), id])

    def follow(place, live):
        while event := live.next():
            latest[place] = content(event[1])

    def agree():
        for search, pushed, wanted in zip(SEARCHES, latest, answers):
            assert pushed == wanted, f"{search} after step {step}"
        return True

    columns = ["title", "notes", *VALUES]
    for id in range(12):
        write(id, columns)
    cluster.start()
    with ExitStack() as stack:
        for place, search in enumerate(SEARCHES):
            live = stack.enter_context(Live(cluster.node, heartbeat_ms=60_000, **search))
            reader = threading.Thread(target=follow, args=[place, live])
            reader.start()
            stack.callback(reader.join)
        stack.callback(cluster.node.stop)
        for step in range(60):
            if step % 20 == 19:
                cluster.primary.sql("delete from items where id = %s", [chance.randrange(8)])
            else:
                write(chance.randrange(14), [chance.choice(columns)])
            xid = cluster.primary.write()
            answers = [content(cluster.node.search("items", after_xid=xid, **search)) for search in SEARCHES]
            wait_until(agree, "the pushes", 30)
