"""init and uninstall in copies of a database, and beside logical replication."""

import subprocess

import pytest
from localcluster import wait_until
from localcluster.postgres import postgres_program

from tests.support.capture import ITEMS_CONFIG, ITEMS_SCHEMA, documents

CONFIG = (
    ITEMS_CONFIG
    + """
[[events]]
name = "item.listed"
table = "items"
on = ["insert"]

[consumers.reader]
events = ["item.*"]

[jobs.tidy]
sql = "select 1"
"""
)
WITHOUT_ROWS = [
    ["--schema-only"],
    ["--schema-only", "--no-owner", "--no-privileges", "--no-comments"],
    ["--exclude-table-data=freshet.*"],
    ["--exclude-table-data=freshet*.*"],
]
OURS = "select count(*) from pg_namespace where nspname like 'freshet%'"
SECRET = "select secret from freshet_search.cluster"


@pytest.fixture(scope="module")
def original(make_module_cluster):
    return make_module_cluster(CONFIG, ITEMS_SCHEMA).start()


def copy_of(original, make_cluster, options):
    copy = make_cluster(CONFIG)
    dump = subprocess.run(
        [postgres_program("pg_dump"), *options, original.primary.url], capture_output=True, check=True
    )
    psql = [postgres_program("psql"), "-q", "-v", "ON_ERROR_STOP=1", copy.primary.url]
    subprocess.run(psql, input=dump.stdout, capture_output=True, check=True)
    return copy


@pytest.mark.parametrize("options", WITHOUT_ROWS, ids=" ".join)
def test_init_makes_a_cluster_of_its_own_from_a_copy_without_rows(original, make_cluster, options):
    copy = copy_of(original, make_cluster, options)
    copy.primary.sql("create table freshet.mine as select 1 as n; delete from items")
    assert copy.ctl("init", "--check", check=False).returncode == 1
    copy.start()
    copy.ctl("init", "--check")
    copy.primary.sql("insert into items values (77, 'lamp', 5)")
    assert list(documents(copy)) == ["77"]
    assert copy.primary.sql("select key from freshet.receive('reader')") == [("77",)]
    assert copy.primary.value(SECRET) != original.primary.value(SECRET)
    copy.stop()
    copy.ctl("uninstall")
    assert copy.primary.sql("select tablename from pg_tables where schemaname like 'freshet%'") == [("mine",)]


@pytest.mark.parametrize("options", WITHOUT_ROWS, ids=" ".join)
def test_uninstall_empties_a_copy_without_rows(original, make_cluster, options):
    copy = copy_of(original, make_cluster, options)
    copy.ctl("uninstall")
    assert copy.primary.value(OURS) == 0
    assert copy.primary.value("select count(*) from pg_trigger where not tgisinternal") == 0


def test_a_whole_copy_starts_afresh_once_it_forgets_its_installation(original, make_cluster):
    original.primary.sql("select freshet.emit('item.sold', '1')")
    copy = copy_of(original, make_cluster, [])
    assert copy.primary.value("select count(*) from freshet.queue") == 1
    copy.primary.sql("truncate freshet.versions, freshet.objects")
    assert len(documents(copy.start())) == 20
    assert copy.primary.value("select count(*) from freshet.queue") == 0
    assert copy.primary.value(SECRET) != original.primary.value(SECRET)


def test_a_copy_with_the_original_s_config_leaves_the_original_s_search_db_alone(original, make_cluster):
    copy = copy_of(original, make_cluster, ["--schema-only", "--exclude-schema=freshet_search"])
    copy.env["FRESHET_SEARCHDB_URL"] = original.primary.url
    assert "another primary's documents" in copy.ctl("init", check=False).stderr
    assert "stays" in copy.ctl("uninstall").stderr
    assert copy.primary.value(OURS) == 0
    assert len(documents(original)) == 20


def test_init_stops_before_it_halts_a_subscriber_and_its_remedy_works(make_cluster, make_postgres, database):
    primary = make_postgres(wal_level="logical").create_database()
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA, primary=primary)
    database.sql(ITEMS_SCHEMA + "truncate items")
    with primary.connect(user="postgres") as publisher, database.connect(user="postgres") as subscriber:
        publisher.execute("create publication everything for all tables")
        subscriber.execute(
            f"create subscription s connection '{primary.server.url(primary.name)}' publication everything"
        )
        try:
            wait_until(lambda: database.value("select count(*) from items") == 20, "the first copy")
            refused = cluster.ctl("init", check=False)
            assert refused.returncode == 2 and "drop publication everything" in refused.stderr
            assert primary.value(OURS) == 0
            assert "FOR ALL TABLES" in cluster.ctl("init", "--dry-run").stderr

            publisher.execute(
                "begin; drop publication everything; create publication everything for table items; commit"
            )
            cluster.start()
            primary.sql("insert into items values (77, 'lamp', 5)")
            wait_until(lambda: database.value("select count(*) from items") == 21, "the subscriber to go on")
        finally:
            subscriber.execute("drop subscription s")


def test_a_publication_of_all_tables_can_be_allowed_once(make_cluster, database):
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA, searchdb=database)
    with database.connect(user="postgres") as admin:
        admin.execute("create publication everything for all tables")
    assert "the search DB has the publication everything" in cluster.ctl("init", check=False).stderr
    cluster.ctl("init", "--allow-publication")
    assert len(documents(cluster.start())) == 20
    cluster.stop()
