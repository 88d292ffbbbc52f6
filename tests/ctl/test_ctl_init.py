"""init, uninstall and scaffold."""

import subprocess
import tomllib

import pytest
from localcluster.postgres import postgres_program

from tests.support.capture import ITEMS_CONFIG, ITEMS_SCHEMA, documents, watched_tables

SCHEMA = (
    ITEMS_SCHEMA
    + """
create table sellers (id integer primary key, name text);
create table keyless (n integer);
create view cheap as select * from items where price < 5;
alter table items add seller_id integer;
"""
)
JOINED = 'source = "select i.*, s.name from items i join sellers s on s.id = i.seller_id"\nkey = "id"\n'


def dump(database):
    command = [postgres_program("pg_dump"), "--schema-only", database.url]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    return [line for line in lines if not line.startswith("\\")]


@pytest.fixture(scope="module")
def untouched(make_module_cluster):
    """No test may leave anything in its database."""
    return make_module_cluster(ITEMS_CONFIG, SCHEMA)


@pytest.mark.parametrize(
    "collection, message",
    [
        ('table = "itmes"\nfields.title = "text"', 'there is no table itmes; did you mean "items"?'),
        ('table = "items"\nfields.titel = "text"', 'has no column "titel"; did you mean "title"?'),
        ('table = "items"\nfields.title = "integer"', 'column "title" is text; make the field "text"'),
        ('table = "items"\nboost = "ln(prise)"\nfields.price = "integer"', 'did you mean "price"?'),
        ('table = "keyless"\nfields.n = "integer"', "has no primary key; set `key`"),
        ('table = "cheap"\nfields.title = "text"', "is not an ordinary table"),
        ('source = "selec 1"\nkey = "id"\nwatch = [{table = "items"}]\nfields.a = "text"', "syntax error"),
        (
            'source = "select * from items, sellers"\nkey = "id"\nwatch = [{table = "items"}]\nfields.name = "text"',
            'has 2 columns named "id"',
        ),
        (JOINED + 'watch = [{table = "items", key = "title"}]\nfields.name = "text"', "does not match"),
        (JOINED + 'watch = [{table = "items", columns = ["x"]}]\nfields.name = "text"', 'has no column "x"'),
        (
            JOINED + 'watch = [{table = "sellers", affects = "select id from items where seller_id = $1"}]\n'
            'fields.name = "text"',
            "`affects` gets an array",
        ),
        (
            JOINED + 'watch = [{table = "sellers", affects = "select * from items where seller_id = any($1)"}]\n'
            'fields.name = "text"',
            "select exactly the keys",
        ),
    ],
)
def test_a_wrong_config_names_its_line_and_cause_and_changes_nothing(untouched, collection, message):
    untouched.configure(f"[collections.things]\n{collection}\n")
    refused = untouched.ctl("init", check=False)
    assert refused.returncode == 2
    assert "freshet.toml:1" in refused.stderr and message in refused.stderr
    assert untouched.primary.value("select count(*) from pg_namespace where nspname like 'freshet%'") == 0


def test_init_watches_a_table_that_watch_omits(untouched):
    untouched.configure(f'[collections.things]\n{JOINED}watch = [{{table = "items"}}]\nfields.name = "text"\n')
    assert "-- install triggers on public.sellers" in untouched.ctl("init", "--dry-run").stdout


def test_init_warns_of_a_readback_without_an_index(untouched):
    untouched.configure('[collections.things]\ntable = "keyless"\nkey = "n"\nfields.n = "integer"\n')
    assert "Seq Scan on keyless" in untouched.ctl("init", "--dry-run").stderr


def test_an_unreachable_database_is_named_without_its_password(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG)
    cluster.env["FRESHET_PRIMARY_URL"] = f"host={cluster.directory} password=hunter2"
    failed = cluster.ctl("init", check=False)
    assert failed.returncode == 1 and str(cluster.directory) in failed.stderr and "hunter2" not in failed.stderr


def test_dry_run_prints_the_sql_that_init_would_run(make_cluster):
    printed, run = make_cluster(ITEMS_CONFIG, SCHEMA), make_cluster(ITEMS_CONFIG, SCHEMA)
    before = dump(printed.primary)
    script = printed.ctl("init", "--dry-run").stdout
    assert dump(printed.primary) == before
    printed.primary.sql(script)
    run.ctl("init")
    assert dump(printed.primary) == dump(run.primary)


def test_init_is_safe_to_repeat_and_check_tells_when_it_is_due(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG, SCHEMA)
    assert cluster.ctl("init", "--check", check=False).returncode == 1
    assert cluster.ctl("init").stderr == ""
    assert cluster.ctl("init").stdout == cluster.ctl("init", "--check").stdout == "The databases match the config.\n"

    cluster.primary.sql("alter table items disable trigger user")
    due = cluster.ctl("init", "--check", check=False)
    assert (due.returncode, due.stdout) == (1, "due: install triggers on public.items\n")
    cluster.ctl("init")
    cluster.ctl("init", "--check")


def test_before_the_first_scan_init_simply_takes_a_new_config(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG, SCHEMA)
    cluster.ctl("init")
    cluster.configure('[collections.sellers]\ntable = "sellers"\nfields.name = "text"\n')
    cluster.ctl("init")
    cluster.ctl("init", "--check")
    assert watched_tables(cluster) == {"sellers"}


def test_init_by_a_member_of_the_owner_s_role_leaves_the_owner_free_to_add_partitions(make_cluster):
    cluster = make_cluster(
        ITEMS_CONFIG, "create table items (id int primary key, title text, price int) partition by list (id)"
    )
    with cluster.primary.connect(user="postgres") as admin:
        admin.execute("create role search login in role owner")
    cluster.env = dict.fromkeys(cluster.env, cluster.primary.server.url(cluster.primary.name, "search"))
    cluster.ctl("init")
    cluster.primary.sql("create table rest partition of items default; insert into rest values (1, 'lamp', 5)")
    cluster.ctl("init", "--check")
    assert list(documents(cluster.start())) == ["1"]


def test_a_schema_of_a_newer_release_is_refused(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG, SCHEMA)
    cluster.ctl("init")
    cluster.primary.sql("update freshet.versions set version = version + 1 where part = 'capture'")
    refused = cluster.ctl("init", check=False)
    assert refused.returncode == 2 and "upgrade Freshet" in refused.stderr
    assert cluster.start_feeder().wait() == 2


def test_uninstall_leaves_the_database_as_it_was(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG, SCHEMA)
    before = dump(cluster.primary)
    cluster.ctl("init")
    installed = dump(cluster.primary)
    assert "drop trigger" in cluster.ctl("uninstall", "--dry-run").stdout
    assert dump(cluster.primary) == installed != before
    cluster.ctl("uninstall")
    assert dump(cluster.primary) == before
    assert "not in these databases" in cluster.ctl("uninstall").stdout


def test_uninstall_takes_nothing_of_the_application_s_along(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG, SCHEMA)
    cluster.ctl("init")
    cluster.primary.sql("create view backlog as select count(*) from freshet.outbox; create table freshet.mine ()")
    refused = cluster.ctl("uninstall", check=False)
    assert refused.returncode == 1 and "view backlog" in refused.stderr
    cluster.primary.sql("drop view backlog")
    cluster.ctl("uninstall")
    assert cluster.primary.sql("select tablename from pg_tables where schemaname = 'freshet'") == [("mine",)]


def test_scaffold_prints_a_config_that_works(make_cluster):
    cluster = make_cluster(
        "",
        """
        create table "Old Books" (
          isbn text primary key, "Full.Title" text, binding text, year smallint, price numeric(8, 3), tags text[],
          details jsonb, added timestamptz, lat float8, lng float8, password_hash text, cover bytea
        );
        insert into "Old Books"
        select n, 'Volume ' || n, 'cloth', 1900, 1.5, '{rare}', '{"pages": 9}', now(), 1, 2, 'hash', 'x'
        from generate_series(1, 30) n;
        """,
    )
    config = cluster.ctl("scaffold", cluster.primary.url, "Old Books").stdout
    assert tomllib.loads(config)["collections"]["old_books"]["fields"] == {
        "isbn": "text",
        "Full_Title": {"type": "text", "column": "Full.Title"},
        "binding": "keyword",
        "year": "integer",
        "price": {"type": "decimal", "scale": 3},
        "tags": "keyword",
        "details": "attributes",
        "added": "timestamp",
        "lat": "float",
        "lng": "float",
        "location": {"type": "geo", "lat": "lat", "lon": "lng"},
    }
    cluster.configure(config)
    assert list(documents(cluster.start(), "old_books", q="volume 17", filter="details.pages = 9")) == ["17"]
