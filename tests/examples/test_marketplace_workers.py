"""The example's consumers and jobs, run by real workers."""

import csv
import random
import subprocess
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

from localcluster import wait_until
from marketplace.auction_files import load_auctions
from marketplace.bidding import Bid, paced, place_bids
from marketplace.generator import generate
from marketplace.photos import upload_photos

from tests.examples.market import list_item, make_market

SUMMARIES = "select seller_id, active_items, sold_items, bids, revenue::text from seller_summaries order by 1"
NOTICES = "select bid_id, kind, bidder_id from notices order by 1, 2"


def await_consumers(market):
    wait_until(lambda: market.primary.value("select count(*) = 0 from freshet.queue"), "the queues to drain", 240)
    assert market.primary.sql("select * from freshet.dead_letters") == []


def test_events_twice_and_shuffled_leave_the_same_as_once_in_order(make_cluster):
    def trade(market, db):
        """Yields each event as soon as it has been raised."""
        chance = random.Random(6)
        db.execute("insert into sellers values (2, 'Magpie Goods'), (3, 'Maple Supply')")
        items = []
        for number in range(8):
            items.append(list_item(db, seller_id=1 + number % 3, currency=chance.choice(["USD", "EUR"])))
            yield "ITEM.NEW", items[-1]
        for amount in range(10, 40):
            item = chance.choice(items[1:])
            assert not place_bids(db, [Bid(item, chance.randint(7, 9), Decimal(amount))])
            yield "BID.NEW", item
        for item in items[:5]:
            db.execute("update items set ends_at = now() where id = %s", [item])
            db.execute("select close_ended_auctions()")
            wait_until(lambda: market.primary.value("select status <> 'active' from items where id = %s", [item]))
            yield "ITEM.ENDED" if item == items[0] else "ITEM.SOLD", item

    orderly, chaotic = make_market(make_cluster), make_market(make_cluster)
    orderly.ctl("init")
    orderly.start_worker()
    with orderly.primary.connect() as db:
        for _ in trade(orderly, db):
            await_consumers(orderly)

    # Before `init` nothing is raised, so these are the only deliveries.
    with chaotic.primary.connect() as db:
        events = 2 * list(trade(chaotic, db))
    random.Random(7).shuffle(events)
    chaotic.ctl("init")
    chaotic.start_worker()
    chaotic.start_worker()
    for name, item in events:
        chaotic.primary.sql("select freshet.emit(%s, %s)", [name, str(item)])
    await_consumers(chaotic)

    assert chaotic.primary.sql(SUMMARIES) == orderly.primary.sql(SUMMARIES)
    assert chaotic.primary.sql(NOTICES) == orderly.primary.sql(NOTICES)
    totals = "select sum(active_items), sum(sold_items), sum(bids) from seller_summaries"
    assert orderly.primary.sql(totals) == [(3, 4, 30)]
    assert orderly.primary.value("select count(*) from notices where kind = 'won'") == 4


def test_each_photo_gets_one_thumbnail_however_often_it_is_announced(make_cluster):
    market = make_market(make_cluster)
    market.ctl("init")
    with market.primary.connect() as db:
        generate(db, 1)
        upload_photos(db, market.directory)
    photo = market.primary.value("select photo from items")
    for key in (photo, "deleted.svg"):
        market.primary.sql("select freshet.emit('PHOTO.NEW', %s)", [key])
    market.start_worker()
    await_consumers(market)

    [thumbnail] = (market.directory / "thumbnails").iterdir()
    assert thumbnail.name == f"{photo}.webp"
    assert "480x480" in subprocess.check_output(["vipsheader", thumbnail], text=True)


def test_real_auctions_close_once_for_the_highest_bidder_while_workers_die(make_cluster, shared):
    files = shared / "data" / "ebay-2001"
    market = make_market(make_cluster)
    primary = market.primary
    with primary.connect() as db:
        importer = lambda file, table: market.ctl("import", file, "--table", table)  # noqa: E731
        assert place_bids(db, load_auctions(db, files / "items.csv", files / "bids.csv", importer)) == []
        racing = list_item(db, seller_id=2)
    with market.config_path.open("a") as config:
        config.write('\n[consumers.audit]\nevents = ["ITEM.SOLD", "ITEM.ENDED"]\n')
        config.write('sql = "insert into closings values ($1::bigint, $2::text)"\n')
        config.write('lease = "2s"\nmax_attempts = 100\n')
    config = market.config_path.read_text()
    market.config_path.write_text(config.replace("concurrency = 1\n", 'concurrency = 1\nlease = "2s"\n'))
    primary.sql("create table closings (item_id bigint, event text)")
    market.start()
    assert market.node.search("items")["total"] == 14_992
    workers = [market.start_worker() for _ in range(2)]

    def race_the_end():
        """Bids until it is refused, and gives the last amount that was accepted."""
        with primary.connect() as db:
            assert not place_bids(db, [Bid(racing, 7, Decimal(10))])
            db.execute("update items set ends_at = now() + interval '2 s' where id = %s", [racing])
            for bid in paced((Bid(racing, 7 + amount % 2, Decimal(amount)) for amount in range(11, 10_000)), 100):
                if place_bids(db, [bid]):
                    return bid.amount - 1

    with ThreadPoolExecutor() as pool:
        race = pool.submit(race_the_end)
        for part in range(5):
            primary.sql("update items set ends_at = now() where id %% 5 = %s and id <> %s", [part, racing])
            closed = "select count(*) from items where id %% 5 = %s and status <> 'active'"
            wait_until(lambda: primary.value(closed, [part]) > 1, "closing to begin")
            workers[part % 2].kill()
            workers[part % 2].start()
        last_amount = race.result()
    wait_until(lambda: primary.value("select count(*) = 0 from items where status = 'active'"), "all to close")
    await_consumers(market)

    with (files / "bids.csv").open() as file:
        rising = sorted(csv.DictReader(file), key=lambda bid: Decimal(bid["amount"]))
    winners = {int(bid["item_id"]): (int(bid["bidder_id"]), Decimal(bid["amount"])) for bid in rising}
    winners[racing] = (7 + last_amount % 2, last_amount)
    sold = primary.sql("select id, winner_id, price from items where status = 'sold'")
    assert {item: (winner, price) for item, winner, price in sold} == winners
    items = [item for item, in primary.sql("select id from items order by 1")]
    expected = [(item, "ITEM.SOLD" if item in winners else "ITEM.ENDED") for item in items]
    assert primary.sql("select * from closings order by 1") == expected
    assert primary.sql("select sum(active_items), sum(sold_items) from seller_summaries") == [(0, len(winners))]
    assert primary.value("select count(*) from notices where kind = 'won'") == len(winners)
    assert market.node.search("items", include_expired=True, after_xid=primary.write())["total"] == 0
