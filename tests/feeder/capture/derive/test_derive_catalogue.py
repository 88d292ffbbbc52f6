"""A shop's catalogue of 14 tables, indexed with no `watch`. FRESHET_WRITES sets the number of writes."""

import os
import random
from pathlib import Path

import psycopg
import pytest

from tests.support.capture import documents, watch_rules

WRITES = int(os.environ.get("FRESHET_WRITES", 200))
SCHEMA = (Path(__file__).parent / "catalogue.sql").read_text()
FIELDS = dict.fromkeys(("title", "brand", "category", "title_de", "sku", "tags", "options"), "keyword")
FIELDS |= {"lowest": "integer", "in_stock": "boolean"}
CONFIG = '[collections.products]\nsource = "select * from listings"\nkey = "id"\n' + "".join(
    f'fields.{name} = "{type}"\n' for name, type in FIELDS.items()
)
COLUMNS = """
select table_name, column_name, data_type, is_nullable = 'YES'
from information_schema.columns join pg_tables on (schemaname, tablename) = (table_schema, table_name)
where table_schema = 'public' order by table_name, ordinal_position
"""


class Writer:
    def __init__(self, primary):
        self.random = random.Random(1)
        self.tables = {}
        for table, column, *kind in primary.sql(COLUMNS):
            self.tables.setdefault(table, {})[column] = kind

    def value(self, table, column):
        type, nullable = self.tables[table][column]
        if nullable and self.random.random() < 0.25:
            return "null"
        if type == "boolean":
            return str(self.random.random() < 0.8)
        return str(self.random.randint(1, 6)) if type == "integer" else self.random.choice(("'de'", "'en'", "'fr'"))

    def insert(self, table):
        return f"insert into {table} values ({', '.join(self.value(table, column) for column in self.tables[table])})"

    def statement(self):
        table = self.random.choice(list(self.tables))
        column, changed = self.random.choices(list(self.tables[table]), k=2)
        where = f"where {column} = {self.value(table, column)}"
        update = f"update {table} set {changed} = {self.value(table, changed)} {where}"
        return self.random.choices((self.insert(table), update, f"delete from {table} {where}"), (10, 6, 1))[0]


def attempt(connection, statement):
    """Returns whether it changed a row."""
    try:
        with connection.transaction():
            return connection.execute(statement).rowcount > 0
    except psycopg.IntegrityError:
        return False


@pytest.fixture(scope="module")
def shop(make_module_cluster):
    return make_module_cluster(CONFIG, SCHEMA, columns=2)


def test_only_the_category_tree_falls_back(shop):
    rules = watch_rules(shop)["products"]
    assert len({rule["table"] for rule in rules}) == 14
    assert [rule for rule in rules if "rescan" in rule] == [
        {"table": "public.categories", "columns": ["id", "name", "parent_id"], "rescan": True}
    ]


def test_the_index_equals_sql_after_each_random_write(shop):
    writer = Writer(shop.primary)
    shop.primary.sql("set jit = off")
    states = set()
    with shop.primary.connect() as connection:
        for table in list(writer.tables) * 12:
            attempt(connection, writer.insert(table))
        shop.start()
        for _ in range(WRITES):
            done, count = [], writer.random.choice((1, 1, 2, 4))
            with connection.transaction():
                while len(done) < count:
                    statement = writer.statement()
                    done += [statement] * attempt(connection, statement)
            rows = shop.primary.sql(f"select id::text, {', '.join(FIELDS)} from listings order by 1")
            indexed = documents(shop, "products")
            assert {id: [document.get(name) for name in FIELDS] for id, document in indexed.items()} == {
                id: values for id, *values in rows
            }, done
            states.add(repr(rows))
    assert len(states) > WRITES / 5
