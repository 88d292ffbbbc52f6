"""With no `watch`, search equals `source` after every write. FRESHET_SEEDS=FIRST-LAST runs other seeds."""

import json
import os

import pytest

from tests.feeder.capture.derive.random_database import RandomDatabase
from tests.support.capture import documents, watch_rules

FIRST, LAST = map(int, os.environ.get("FRESHET_SEEDS", "1-3").split("-"))
QUERIES = 12
TRANSACTIONS = 40


def parts_of(id, key):
    return tuple(map(str, json.loads(id))) if len(key) > 1 else (id,)


@pytest.mark.parametrize("seed", range(FIRST, LAST + 1))
def test_the_index_equals_a_random_query_after_each_random_write(make_cluster, seed):
    database = RandomDatabase(seed)
    sources = {f"q{number}": database.source() for number in range(QUERIES)}
    config = "".join(
        f'[collections.{name}]\nsource = {json.dumps(query)}\nkey = {json.dumps(key)}\nfields.body = "keyword"\n'
        for name, (query, key) in sources.items()
    )
    cluster = make_cluster(config, database.schema())
    cluster.primary.sql("set jit = off")
    rules = watch_rules(cluster)
    # To rescan for everything would be right too.
    assert sum("rescan" not in rule for some in rules.values() for rule in some) > QUERIES
    cluster.start()

    for _ in range(TRANSACTIONS):
        transaction = database.transaction()
        xid = cluster.primary.write(transaction)
        for name, (query, key) in sources.items():
            texts = ", ".join(f"{column}::text" for column in key)
            rows = cluster.primary.sql(f"select array[{texts}], body from ({query}) s where ({texts}) is not null")
            found = documents(cluster, name, after_xid=xid)
            indexed = {parts_of(id, key): document.get("body") for id, document in found.items()}
            assert indexed == {tuple(id): body for id, body in rows}, f"{transaction}\n{query}\n{rules[name]}"
