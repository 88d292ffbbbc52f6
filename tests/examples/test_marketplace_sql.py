"""The example's rules, consumers and back end, on PostgreSQL alone."""

import json
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import marketplace
import psycopg
import pytest
from localcluster import wait_until
from marketplace.generator import generate

from tests.examples.market import list_item, serving_storefront


@pytest.fixture
def db(database):
    with database.connect() as connection:
        marketplace.create_schema(connection)
        yield connection


def bid(db, item, bidder, amount):
    db.execute("select place_bid(%s, %s, %s::numeric)", [item, bidder, str(amount)])


def close(db):
    return db.execute("select close_ended_auctions()").fetchone()[0]


def outcome(db, item):
    return db.execute("select status, winner_id, price from items where id = %s", [item]).fetchone()


def test_a_refused_bid_says_why_and_changes_nothing(db):
    fresh, taken, ended = list_item(db), list_item(db), list_item(db, ends_in="-1 s")
    bid(db, taken, 7, 10)
    for item, bidder, amount, reason in [
        (fresh, 8, "9.99", "Bidding starts at 10.00 USD"),
        (taken, 8, 10, "already bid 10.00 USD"),
        (taken, 1, 20, "their own items"),
        (taken, 8, "10.001", "two decimals"),
        (taken, 8, "NaN", "above 0"),
        (ended, 8, 20, "has ended"),
        (999, 8, 20, "no item 999"),
    ]:
        with pytest.raises(psycopg.errors.RaiseException, match=reason):
            bid(db, item, bidder, amount)
    assert db.execute("select sum(bid_count), max(price) from items").fetchone() == (1, 10)


def test_closing_picks_the_highest_bidder_and_honours_the_reserve(db):
    met, missed, ignored = list_item(db, reserve_price=12), list_item(db, reserve_price="12.01"), list_item(db)
    for item in (met, missed):
        bid(db, item, 7, 10)
        bid(db, item, 8, 12)
    db.execute("update items set ends_at = now()")
    still_open = list_item(db)

    assert (close(db), close(db)) == (3, 0)
    assert outcome(db, met) == ("sold", 8, 12)
    assert outcome(db, missed) == ("unsold", None, 12)
    assert outcome(db, ignored) == ("unsold", None, 10)
    assert outcome(db, still_open) == ("active", None, 10)


def test_a_bid_that_has_the_lock_when_time_runs_out_is_counted(database, db):
    item = list_item(db)
    with database.connect(autocommit=False) as bidder:
        db.execute("update items set ends_at = now() + interval '2 s'")
        bid(bidder, item, 7, 15)
        db.execute("select pg_sleep_until(ends_at) from items")
        assert close(db) == 0
    assert close(db) == 1
    assert outcome(db, item) == ("sold", 7, 15)


def test_a_bid_that_waits_for_the_closing_is_refused(database, db):
    item = list_item(db)
    with ThreadPoolExecutor() as pool, database.connect() as bidder, database.connect(autocommit=False) as closer:
        closer.execute("update items set ends_at = now()")
        assert close(closer) == 1
        late = pool.submit(bid, bidder, item, 7, 15)
        wait_until(lambda: database.value("select pg_blocking_pids(%s)", [bidder.info.backend_pid]), "the bid to wait")
        closer.commit()
        assert "has ended" in str(late.exception())
    assert outcome(db, item) == ("unsold", None, 10)


def test_buying_now_ends_the_auction_unless_bidding_has_reached_that_price(db):
    cheap, contested = list_item(db, buy_now_price=30), list_item(db, buy_now_price=30)
    bid(db, contested, 7, 30)
    db.execute("select buy_now(%s, 8)", [cheap])
    assert outcome(db, cheap) == ("sold", 8, 30)
    with pytest.raises(psycopg.errors.RaiseException, match="auction only"):
        db.execute("select buy_now(%s, 8)", [contested])


def test_recommendations_rank_open_auctions_by_shared_bidders(db):
    this, often, once, sold, unrelated = (list_item(db) for _ in range(5))
    for item, bidders in {this: [7, 8], once: [7], often: [7, 8, 7], sold: [7, 8], unrelated: [9]}.items():
        for amount, bidder in enumerate(bidders, 10):
            bid(db, item, bidder, amount)
    db.execute("update items set ends_at = now() where id = %s", [sold])
    close(db)
    db.execute("select recommend_after(null)")
    found = {row[0]: row[1:] for row in db.execute("select * from recommendations")}
    assert found[this] == (2, [often, once])
    assert found[often] == (2, [this, once])
    assert found[unrelated] == (1, [])


def test_generated_listings_agree_with_their_bids_and_follow_the_seed(db):
    def made(seed):
        db.execute("truncate sellers, items cascade; delete from currencies where code <> 'USD'")
        generate(db, 200, seed)
        return db.execute("select title, price, bid_count from items order by id").fetchall()

    assert made(1) == made(1) != made(2)
    from_bids = db.execute("select item_id, max(amount), count(*) from bids group by 1 order by 1").fetchall()
    assert from_bids == db.execute("select id, price, bid_count from items where bid_count > 0 order by 1").fetchall()
    assert len(from_bids) > 20


def test_the_back_end_writes_bids_and_explains_refusals(database, db, tmp_path):
    item = list_item(db)

    def call(path, body=None, content_type="application/json"):
        data = body if isinstance(body, bytes | None) else json.dumps(body).encode()
        try:
            answer = urllib.request.urlopen(
                urllib.request.Request(shop.url + path, data, {"Content-Type": content_type})
            )
        except urllib.error.HTTPError as refusal:
            answer = refusal
        with answer:
            return answer.status, answer.read().decode()

    good = {"item": item, "bidder": 7, "amount": "10.10"}
    with serving_storefront(database, tmp_path) as shop:
        assert call("/api/bids", good, "text/plain")[0] == 415
        assert call("/api/bids", good)[0] == 200
        for path, body, status, reason in [
            ("/api/bids", good, 409, "already bid 10.10"),
            ("/api/bids", good | {"amount": "1); drop table bids; --"}, 400, "invalid input syntax"),
            ("/api/bids", good | {"amount": "\0"}, 400, "NUL"),
            ("/api/bids", b"{", 400, "JSON object"),
            ("/api/purchases", good, 409, "auction only"),
            ("/api/listings", good | {"title": " "}, 409, "a title"),
            ("/api/listings", good | {"title": "Lamp", "amount": "NaN"}, 409, "starting price"),
            *(("/api/searches", good | {"choices": f"q={n % 20}"}, 200, "xid") for n in range(21)),
            ("/api/searches", good | {"choices": "q=20"}, 409, "20 saved searches"),
            ("/api/items/999", None, 404, "no item 999"),
            ("/../backend.py", None, 404, "nothing at"),
        ]:
            answer = call(path, body)
            assert answer[0] == status and reason in answer[1], (path, body, answer)
    assert outcome(db, item) == ("active", None, Decimal("10.10"))
