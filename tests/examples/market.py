"""The marketplace example, set up for tests."""

import threading
from contextlib import contextmanager

import marketplace
from marketplace.backend import Backend
from marketplace.demo import configure
from psycopg import sql


def make_market(make_cluster, origins=(), **settings):
    """A cluster, not yet started, with the example's config and empty tables."""
    cluster = make_cluster("")
    configure(cluster, list(origins), **settings)
    with cluster.primary.connect() as db:
        marketplace.create_schema(db)
    return cluster


def list_item(db, ends_in="1 hour", **columns):
    """Lists an auction of seller 1 that starts at 10, and gives its id."""
    db.execute("insert into sellers (id, name) values (1, 'Attic Finds') on conflict do nothing")
    columns = {"seller_id": 1, "title": "Teapot", "start_price": 10, "price": 10} | columns
    insert = sql.SQL("insert into items (ends_at, {}) values (now() + %s::interval, {}) returning id").format(
        sql.SQL(", ").join(map(sql.Identifier, columns)), sql.SQL(", ").join(sql.Placeholder() * len(columns))
    )
    return db.execute(insert, [ends_in, *columns.values()]).fetchone()[0]


@contextmanager
def serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def serving_storefront(database, folder):
    return serving(Backend(0, database.url, folder))
