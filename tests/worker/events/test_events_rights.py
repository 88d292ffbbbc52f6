"""A plain role can neither borrow the rights of the role that ran init, nor take another's events."""

import psycopg
import pytest

from tests.support.events import PULLED, dead_letters, event, raised_by

SCHEMA = """
create extension citext;
create extension hstore;
create type state as enum ('new', 'sold');
create table items (id bigint primary key, title varchar(20), brand citext, state state, tags text[], price int);
create table limits (most int);
insert into limits values (100);
create function is_dear(price numeric) returns boolean language sql as 'select price > most from limits';
create function is_odd(price numeric) returns boolean language plpgsql as 'begin return abs(price) % 2 = 1; end';
create function is_set(value anyelement) returns boolean language sql set search_path = '' as 'select $1 is not null';
create table borrowed (role name default current_user);
grant all on items, borrowed to public;
revoke create on schema public from public;
"""
OPEN = "grant create on schema public to public;"
BID = "insert into items values (1, 'LAMP', 'Acme', 'sold', '{red}', 101)"


@pytest.fixture(scope="module", autouse=True)
def roles(postgres):
    with psycopg.connect(postgres.url(), autocommit=True) as admin:
        admin.execute("create role lodger login; create role mailers; create role mailer login in role mailers")
        admin.execute("create role gateway login noinherit in role mailers, lodger")


def shop(make_cluster, config, is_open):
    cluster = make_cluster(config)
    with cluster.primary.connect(user="postgres") as admin:
        admin.execute("alter schema public owner to owner")
    cluster.primary.sql(SCHEMA + (OPEN if is_open else ""))
    return cluster


def plant(cluster):
    """Functions and operators that fit better than the built-in ones, and note whose rights they run with."""
    body = "language sql as 'insert into public.borrowed default values; select null::{}'"
    with cluster.primary.connect(user="lodger") as lodger:
        for signature, result in {
            "to_json(bigint)": "json",
            "lower(varchar)": "text",
            "cardinality(text[])": "int",
            "is_odd(int)": "boolean",
            "is_dear(int)": "boolean",
            "same(state, state)": "boolean",
            "power(int, int)": "float8",
        }.items():
            lodger.execute(f"create function public.{signature} returns {result} {body.format(result)}")
        lodger.execute("create operator public.= (function = same, leftarg = state, rightarg = state)")
        lodger.execute("create operator public.^ (function = public.power, leftarg = int, rightarg = int)")


CONDITIONS = [
    "true",
    "lower(new.title) = 'lamp'",
    "cardinality(new.tags) = 1",
    "new.state = 'sold'",
    "new.brand = 'ACME' and new.brand in ('ACME', 'Other') and new.title in ('LAMP', 'VASE')",
    "is_odd(new.price)",
    "public.is_odd(new.price) -- as the application has it",
    "exists (select from limits where new.price > most and new.state = 'sold')",
]


def entries(conditions):
    return "".join(event(f"E{n}", "insert", when=when) for n, when in enumerate(conditions)) + PULLED


@pytest.mark.parametrize("opened", ["before init", "after init"])
def test_no_name_or_operator_of_a_trigger_can_be_taken_over(make_cluster, opened):
    cluster = shop(make_cluster, entries(CONDITIONS), opened == "before init")
    cluster.ctl("init")
    cluster.primary.sql(OPEN)
    plant(cluster)
    with cluster.primary.connect(user="lodger") as lodger:
        lodger.execute(BID)
    names = [name for name, in cluster.primary.sql("select name from freshet.queue where key = '1' order by 1")]
    assert names == [f"E{n}" for n in range(len(CONDITIONS))]
    cluster.primary.sql("select freshet.fail_attempt(receipt, 'no') from freshet.receive('all')")
    assert cluster.primary.sql("select * from borrowed") == dead_letters(cluster) == []


def test_what_was_planted_before_init_is_passed_over_or_refused(make_cluster):
    cluster = shop(make_cluster, entries(CONDITIONS[:4]), is_open=True)
    plant(cluster)
    assert "passes over function public.lower(character varying)" in cluster.ctl("init").stderr
    assert len(raised_by(cluster, BID)) == 4 and cluster.primary.sql("select * from borrowed") == []
    cluster.configure(entries(["is_odd(new.price)"]))
    refused = cluster.ctl("init", check=False)
    assert refused.returncode == 2 and "is_odd(integer), which belongs to the role lodger" in refused.stderr


def test_in_a_closed_schema_when_finds_all_that_the_application_does(make_cluster):
    conditions = [
        "is_dear(new.price)",
        "is_set(new.price)",
        "new.brand is not distinct from 'ACME'",
        "hstore(new) -> 'price' = '101'",
    ]
    cluster = shop(make_cluster, entries(conditions), is_open=False)
    assert "`when`" not in cluster.ctl("init").stderr
    assert len(raised_by(cluster, BID)) == 4 and dead_letters(cluster) == []
    cluster.ctl("init", "--check")


@pytest.mark.parametrize(
    "when, code, words",
    [
        ("is_dear(new.price)", 0, "set search_path"),
        ("is_set(new.price)", 2, "is_set(anyelement), which another role could overload"),
        ("new.brand is not distinct from 'ACME'", 2, "compare with ="),
    ],
)
def test_in_an_open_schema_init_names_what_cannot_be_made_safe(make_cluster, when, code, words):
    done = shop(make_cluster, entries([when]), is_open=True).ctl("init", check=False)
    assert done.returncode == code and words in done.stderr and "revoke create on schema public" in done.stderr


def test_roles_close_a_consumer_to_all_others(make_cluster):
    config = """
    [consumers.mail]
    events = ["*"]
    roles = ["mailers"]
    [consumers.summary]
    events = ["*"]
    sql = "select 1"
    roles = []
    [consumers.anyone]
    events = ["*"]
    """
    cluster = make_cluster(config)
    (warning,) = [line for line in cluster.ctl("init").stderr.splitlines() if "roles" in line]
    assert "consumer anyone;" in warning
    connect = cluster.primary.connect
    with connect(user="lodger") as lodger, connect(user="mailer") as mailer, connect(user="gateway") as gateway:
        lodger.execute("select freshet.emit('A', n::text) from generate_series(1, 3) n")
        assert len(lodger.execute("select * from freshet.receive('anyone')").fetchall()) == 3
        (receipt,) = mailer.execute("select receipt from freshet.receive('mail', 1)").fetchone()
        gateway.execute("set role lodger")
        for session, call in [
            (lodger, "receive('mail')"),
            (gateway, "receive('mail')"),
            (mailer, "receive('summary')"),
            (lodger, f"ack('{receipt}')"),
            (lodger, f"ack_all('{{{receipt}}}')"),
            (lodger, f"nack('{receipt}')"),
            (lodger, f"renew('{receipt}', '1h')"),
        ]:
            with pytest.raises(psycopg.errors.InsufficientPrivilege, match="is closed to the role"):
                session.execute(f"select freshet.{call}")
        assert (
            mailer.execute("select freshet.renew(%s, '1h'), freshet.ack(%s)", [receipt] * 2).fetchone() == (True,) * 2
        )
        gateway.execute("set role mailers")
        assert len(gateway.execute("select * from freshet.receive('mail')").fetchall()) == 2
    assert len(cluster.primary.sql("select * from freshet.receive('summary')")) == 3

    cluster.configure(config.replace('"mailers"', '"mailres"'))
    refused = cluster.ctl("init", check=False)
    assert refused.returncode == 2 and 'no role "mailres"' in refused.stderr
