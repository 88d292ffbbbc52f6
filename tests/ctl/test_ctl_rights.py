"""The rights for init and for running, and what other roles can make of what init leaves behind."""

import itertools

import psycopg
import pytest
from localcluster import wait_until

from tests.support.capture import ITEMS_CONFIG, ITEMS_SCHEMA, documents, values

WORK = """
[[events]]
name = "item.listed"
table = "items"
on = ["insert"]

[consumers.note]
events = ["item.*"]
roles = []
sql = "insert into noted values ($1)"

[jobs.tick]
every = "1s"
sql = "insert into noted values ('tick')"
"""
SECRET = "select secret from freshet_search.cluster"
numbers = itertools.count()


def new_role(database):
    role = f"rights{next(numbers)}"
    with database.connect(user="postgres") as admin:
        admin.execute(f"create role {role} login")
    return role


def run_as(cluster, role):
    cluster.env = dict.fromkeys(cluster.env, cluster.primary.server.url(cluster.primary.name, role))


def assert_denied(database, role, statement):
    with database.connect(user=role) as connection, pytest.raises(psycopg.errors.InsufficientPrivilege):
        connection.execute(statement)


def test_init_needs_to_own_the_tables_and_to_create_in_the_database(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA)
    role = new_role(cluster.primary)
    run_as(cluster, role)
    cluster.primary.sql(f"grant all on items to {role}")
    assert "permission denied for database" in cluster.ctl("init", check=False).stderr
    cluster.primary.sql(f"grant create on database {cluster.primary.name} to {role}")
    assert "must be owner of table items" in cluster.ctl("init", check=False).stderr
    with cluster.primary.connect(user="postgres") as admin:
        admin.execute(f"alter table items owner to {role}")
    cluster.ctl("init")
    cluster.ctl("uninstall")


def test_a_role_that_owns_nothing_runs_every_process(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG + WORK, ITEMS_SCHEMA + "create table noted (key text)")
    role = new_role(cluster.primary)
    assert cluster.ctl("init", "--grant", "nobody", check=False).returncode == 2
    cluster.ctl("init", "--grant", role)
    cluster.ctl("init", "--check", "--grant", role)
    assert cluster.ctl("init", "--check").stderr == ""
    cluster.primary.sql(f"grant select on items to {role}; grant insert on noted to {role}")

    run_as(cluster, role)
    for start in (cluster.start_feeder, cluster.start_feeder, cluster.start_node, cluster.start_worker):
        start()
    cluster.primary.sql("insert into items values (77, 'lamp', 5)")
    assert values(cluster, "price")["77"] == 5
    wait_until(lambda: set(cluster.primary.sql("select key from noted")) == {("77",), ("tick",)}, "the worker")
    cluster.primary.sql("truncate items")
    assert documents(cluster) == {}
    cluster.ctl("verify", "--repair")
    cluster.ctl("status")
    assert not any("permission denied" in service.log() for service in cluster.services)
    assert_denied(cluster.primary, role, "update items set price = 0")


@pytest.mark.parametrize("privilege", ["select", "all"])
def test_default_privileges_open_neither_the_secret_nor_a_trigger_function(make_cluster, privilege):
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA)
    role = new_role(cluster.primary)
    cluster.primary.sql(
        f"""
        alter default privileges grant usage on schemas to {role};
        alter default privileges grant {privilege} on tables to {role};
        alter default privileges grant execute on functions to {role};
        """
    )
    cluster.ctl("init")
    cluster.ctl("init", "--check")
    assert_denied(cluster.primary, role, SECRET)
    assert executable_triggers(cluster, role) == 0


def executable_triggers(cluster, role):
    ours = "from pg_proc where proname like 'freshet%%' and prorettype = 'trigger'::regtype"
    return cluster.primary.value(f"select count(*) {ours} and has_function_privilege(%s, oid, 'execute')", [role])


def test_init_closes_what_was_opened_since_but_not_to_a_node_s_role(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA)
    reader, node = new_role(cluster.primary), new_role(cluster.primary)
    cluster.ctl("init")
    cluster.primary.sql(
        f"""
        grant usage on schema freshet_search to {reader}, {node};
        grant select on all tables in schema freshet_search to {reader}, {node};
        grant insert, update, delete on freshet_search.member to {node};
        grant execute on all functions in schema freshet to {reader};
        """
    )
    assert executable_triggers(cluster, reader) > 0
    assert f"secret to {reader}" in cluster.ctl("init", "--check", check=False).stdout
    cluster.ctl("init")
    cluster.ctl("init", "--check")
    assert_denied(cluster.primary, reader, SECRET)
    assert executable_triggers(cluster, reader) == 0
    cluster.start_feeder()
    run_as(cluster, node)
    cluster.start_node()
    assert len(documents(cluster)) == 20


def test_no_decoy_runs_with_the_rights_of_capture_s_triggers(make_cluster):
    config = """
    [collections.things]
    table = "things"
    key = ["kind", "n"]
    watch = [{table = "things", key = ["kind", "n"], columns = ["label"]}]
    fields.label = "text"
    """
    schema = (
        "create type kind as enum ('a', 'b'); create table things (kind kind, n int, label text, primary key (kind, n))"
    )
    cluster = make_cluster(config, schema)
    run_as(cluster, "postgres")
    cluster.ctl("init")
    decoys = {
        "cardinality(text[])": "integer",
        "unnest(text[])": "text",
        "array_agg(text)": "text[]",
        "concat(kind)": "text",
        "num_nulls(kind)": "integer",
        "differ(text[], text[])": "boolean",
        "differ(bigint, integer)": "boolean",
        "spell(kind)": "text",
    }
    cluster.primary.sql("create sequence calls")  # which no rollback undoes
    for signature, result in decoys.items():
        body = "begin perform nextval('public.calls'); return null; end"
        cluster.primary.sql(f"create function {signature} returns {result} language plpgsql as $${body}$$")
    cluster.primary.sql(
        """
        create operator <> (function = differ, leftarg = text[], rightarg = text[]);
        create operator <> (function = differ, leftarg = bigint, rightarg = integer);
        create cast (kind as text) with function spell;
        set search_path = pg_temp, public, pg_catalog;
        create temp table new_rows (); create temp table old_rows ();
        create domain pg_temp.text as pg_catalog.text check (nextval('public.calls') > 0);
        insert into public.things select 'a', n, 'x' from generate_series(1, 600) n;
        update public.things set label = 'y' where n = 1;
        delete from public.things where n = 2;
        reset search_path;
        """
    )
    assert not cluster.primary.value("select is_called from calls")
    with cluster.primary.connect(user="postgres") as admin:
        noted = admin.execute("select keys from freshet.outbox").fetchall()
    assert ([["a", "1"]],) in noted and ([["a", "2"]],) in noted
