"""The table of products, which Freshet follows and PostgreSQL's own search reads."""

import csv
import io
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from localcluster import Postgres

from bench.database import SETTINGS
from bench.shop.catalogue import Product

from .system import FILES, System, Write

BIDS = """
with changed as (update products p set price = c.price
                 from unnest(%s::int8[], %s::int8[]) c (id, price) where p.id = c.id)
select pg_current_xact_id()::text
"""
EDITS = """
with changed as (update products p set price = c.price, title = c.title
                 from unnest(%s::int8[], %s::int8[], %s::text[]) c (id, price, title) where p.id = c.id)
select pg_current_xact_id()::text
"""


class TableSystem(System):
    def create_table(self) -> None:
        self.database = self.resources.enter_context(Postgres(SETTINGS)).create_database()
        self.database.sql((FILES / "products.sql").read_text())

    def fill_table(self) -> float:
        """Gives the seconds that it took."""
        lines = io.StringIO()
        csv.writer(lines).writerows(self.products)
        rows = lines.getvalue().encode()
        start = time.monotonic()
        statement = f"copy products ({', '.join(Product._fields)}) from stdin (format csv, force_not_null (title))"
        with self.database.connect() as connection, connection.cursor().copy(statement) as copy:
            copy.write(rows)
        return time.monotonic() - start

    @contextmanager
    def writer(self) -> Iterator[Write]:
        def write(products: Sequence[Product], retitled: bool) -> str:
            # The driver would take longer over arrays of numbers than the server does over the update.
            ids = "{" + ",".join([str(product.id) for product in products]) + "}"
            prices = "{" + ",".join([str(product.price) for product in products]) + "}"
            values = [ids, prices, [product.title for product in products]] if retitled else [ids, prices]
            return str(connection.execute(EDITS if retitled else BIDS, values, prepare=True).fetchall()[0][0])

        with self.database.connect() as connection:
            yield write
