"""Bidders for the demo: recorded ones, and simulated ones."""

import random
import time
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import NamedTuple

import psycopg

from . import Database

SIMULATED_BIDDERS = range(1_000_000, 1_004_000)


class Bid(NamedTuple):
    item_id: int
    bidder_id: int
    amount: Decimal


def place_bids(db: Database, bids: Iterable[Bid]) -> list[tuple[Bid, str]]:
    """Commits each bid by itself. Gives those that were refused, with the reasons."""
    refused = []
    for bid in bids:
        try:
            db.execute("select place_bid(%s, %s, %s)", bid)
        except psycopg.errors.RaiseException as refusal:
            refused.append((bid, str(refusal.diag.message_primary)))
    return refused


def paced(bids: Iterable[Bid], per_second: float) -> Iterator[Bid]:
    due = time.monotonic()
    for bid in bids:
        yield bid
        due = max(due + 1 / per_second, time.monotonic() - 1)
        time.sleep(max(0, due - time.monotonic()))


def next_amount(price: Decimal, chance: random.Random) -> Decimal:
    """A raise of about one to three percent, in round steps."""
    step = Decimal(10) ** max(price, Decimal(10)).adjusted() / 40
    return price + step * chance.randint(1, 3)


def simulate_bids(db: Database, chance: random.Random) -> Iterator[Bid]:
    """Bids for as long as there are open auctions. As on a real site, most go to those about to end."""
    while True:
        rank = int(chance.expovariate(1 / (25 if chance.random() < 0.5 else 1500)))
        # Nobody pays more than five times the starting price, unless that was next to nothing.
        choices = db.execute(
            "select id, price from items where status = 'active' and ends_at > now() and price < 5 * start_price + 20"
            " order by ends_at limit %s",
            [rank + 1],
        ).fetchall()
        if not choices:
            return
        item_id, price = choices[-1]
        yield Bid(item_id, chance.choice(SIMULATED_BIDDERS), next_amount(price, chance))
