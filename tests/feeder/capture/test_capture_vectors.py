"""Vectors on their way from a column to a node."""

import subprocess
import tomllib

import pytest
from localcluster import wait_until

CONFIG = """
[collections.items]
table = "items"
[collections.items.fields]
title = "text"
price = "integer"
photo = { type = "vector", dimensions = 3 }
rough = { type = "vector", dimensions = 3, column = "photo", quantize = true }
"""


def start(make_cluster, database, type):
    schema = f"""create table items (id int primary key, title text, price int, photo {type});
                 insert into items values (1, 'lamp', 1, array[0.5, -2, 0.125]), (2, 'lamp', 2, null)"""
    return make_cluster(CONFIG, schema, primary=database).start()


def document(cluster, id, **parameters):
    return cluster.node.get(f"/v1/collections/items/docs/{id}", after="now", **parameters).json()["doc"]


@pytest.mark.parametrize("type", ["real[]", "float8[]", "vector(3)", "halfvec"])
def test_a_vector_is_returned_only_by_name(database, make_cluster, type):
    if "[]" not in type:
        if not database.sql("select 1 from pg_available_extensions where name = 'vector'"):
            pytest.skip("this server has no pgvector")
        with database.connect(user="postgres") as admin:
            admin.execute("create extension vector")
    cluster = start(make_cluster, database, type)
    cluster.primary.write("update items set title = 'brass lamp', price = 7")
    assert document(cluster, 1) == document(cluster, 1, fields="*") == {"title": "brass lamp", "price": 7}
    assert document(cluster, 1, fields="photo,rough") == {
        "photo": [0.5, -2, 0.125],
        "rough": pytest.approx([0.5, -2, 0.125], abs=2 / 254),
    }
    assert document(cluster, 2, fields="photo") == {"photo": None}
    assert cluster.node.ids("items", q="brass") == ["1", "2"]
    assert cluster.node.ids("items", filter="photo IS NULL") == ["2"]
    cluster.ctl("verify")
    if "[]" not in type:
        command = [cluster.programs / "freshetctl", "scaffold", cluster.primary.url, "items"]
        config = tomllib.loads(subprocess.run(command, capture_output=True, text=True, check=True).stdout)
        assert config["collections"]["items"]["fields"]["photo"] == {"type": "vector", "dimensions": 3}


def test_a_bad_vector_sets_its_row_aside(database, make_cluster):
    cluster = start(make_cluster, database, "real[]")
    causes = {
        "{1,2}": "has 2 dimensions, not 3",
        "{}": "has 0 dimensions, not 3",
        "{1,NaN,2}": "has a NaN",
        "{1,Infinity,2}": "has the number inf",
        "{1,null,2}": "has a null",
    }
    for id, vector in enumerate(causes, 10):
        cluster.primary.write(f"insert into items values ({id}, 'lamp', 1, '{vector}')")
    assert cluster.node.ids("items", after="now") == ["1", "2"]
    wait_until(
        lambda: all(cause in cluster.ctl("status", check=False).stdout for cause in causes.values()),
        "the causes in status",
    )
    cluster.primary.write("update items set photo = '{1,2,3}' where id = 10")
    assert cluster.node.ids("items", after="now") == ["1", "2", "10"]
