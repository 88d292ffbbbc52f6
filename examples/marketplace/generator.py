"""Makes up a marketplace: sellers, listings and their bids so far. The same seed gives the same one."""

import json
import random
import tomllib
from collections.abc import Sequence
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from operator import itemgetter
from typing import Any, NamedTuple

from psycopg import sql

from . import FOLDER, Database, finish_loading
from .bidding import SIMULATED_BIDDERS, next_amount

Row = dict[str, Any]


class Place(NamedTuple):
    country: str
    currency: str
    lat: float
    lon: float


GOODS = tomllib.loads((FOLDER / "goods.toml").read_text(encoding="utf-8"))
PLACES = [
    Place("United States", "USD", 40.7, -74.0),
    Place("United States", "USD", 41.9, -87.6),
    Place("United States", "USD", 37.8, -122.3),
    Place("United States", "USD", 30.3, -97.7),
    Place("Canada", "CAD", 43.7, -79.4),
    Place("United Kingdom", "GBP", 51.5, -0.1),
    Place("Germany", "EUR", 48.1, 11.6),
]
DOLLARS = {"EUR": 1.15, "GBP": 1.3, "CAD": 0.75}  # round figures, until real rates are imported
CONDITIONS = {
    "New": "Unused, and still in its packaging.",
    "Like new": "Hardly used, with no marks that I can find.",
    "Good": "Light signs of use, and everything works as it should.",
    "Well used": "It has had a full life and shows it, hence the low start.",
}
STORIES = ["From a house clearance.", "One owner from new.", "Selling because we are moving.", "An unwanted gift."]
TERMS = ["Ships within two days.", "Collection is welcome.", "Returns accepted for 30 days.", "Tracked shipping."]
SHOP_WORDS = (
    ["Amber", "Attic", "Copper", "Harbour", "Juniper", "Magpie", "Maple", "Old Town", "Second Wind", "Sunday"],
    ["Finds", "Goods", "Market", "Salvage", "Supply", "Trading", "Vintage", "Workshop"],
)


def photo_name(kind: str, colour: str) -> str:
    return f"{kind}-{colour.lower()}.svg"


def generate(db: Database, count: int, seed: int = 1) -> None:
    """Fills the empty tables with `count` open auctions, which end between two minutes and a week from now."""
    chance = random.Random(seed)
    now = datetime.now(timezone.utc).replace(microsecond=0)
    sellers = [_seller(number + 1, chance) for number in range(count // 20 + 1)]
    items = [_item(number + 1, chance.choice(sellers)["id"], now, chance) for number in range(count)]
    bids = [bid for item in items for bid in _bid_up(item, now, chance)]
    with db.transaction():
        _copy(db, "currencies", [{"code": code, "usd": usd} for code, usd in DOLLARS.items()])
        _copy(db, "sellers", sellers)
        _copy(db, "items", items)
        _copy(db, "bids", sorted(bids, key=itemgetter("placed_at")))
    finish_loading(db)
    db.execute((FOLDER / "loading" / "promotion.sql").read_bytes())


def _seller(number: int, chance: random.Random) -> Row:
    return {"id": number, "name": " ".join(chance.choice(words) for words in SHOP_WORDS) + f" {number}"}


def _item(number: int, seller: int, now: datetime, chance: random.Random) -> Row:
    name, kind = chance.choice(list(GOODS["kinds"].items()))
    brand, model, noun = (chance.choice(kind[part]) for part in ("brands", "models", "nouns"))
    colour, condition = chance.choice(list(GOODS["colours"])), chance.choice(list(CONDITIONS))
    extra, other_extra = chance.sample(kind["extras"], 2)
    specifics = {"brand": brand, "colour": colour} | ({"size": chance.choice(kind["sizes"])} if "sizes" in kind else {})
    place = PLACES[seller % len(PLACES)]
    start_price = Decimal(max(1, round(kind["price"] * chance.lognormvariate(-0.6, 0.5))))
    return {
        "id": number,
        "seller_id": seller,
        "title": f"{brand} {model} {noun}, {colour.lower()}, {extra}",
        "description": f"{brand} {noun} in {colour.lower()} ({other_extra}). {CONDITIONS[condition]} "
        f"{chance.choice(STORIES)} {chance.choice(TERMS)}",
        "category": kind["category"],
        "condition": condition,
        "specifics": json.dumps(specifics),
        "photo": photo_name(name, colour),
        "country": place.country,
        "lat": round(place.lat + chance.uniform(-0.3, 0.3), 2),
        "lon": round(place.lon + chance.uniform(-0.3, 0.3), 2),
        "currency": place.currency,
        "start_price": start_price,
        "reserve_price": start_price * 2 if chance.random() < 0.1 else None,
        "buy_now_price": start_price * 3 if chance.random() < 0.3 else None,
        "starts_at": now - timedelta(seconds=chance.randrange(3600, 3 * 86400)),
        "ends_at": now + timedelta(seconds=120 + int(7 * 86400 * chance.random() ** 1.2)),
        "price": start_price,
        "bid_count": 0,
        "leader_id": None,
        "bid_at": None,
    }


def _bid_up(item: Row, now: datetime, chance: random.Random) -> list[Row]:
    """Gives the item's bids so far, and brings the item up to date with them."""
    # Each bidder keeps to one kind of goods, which gives the recommendations something to find.
    categories = [kind["category"] for kind in GOODS["kinds"].values()]
    first_fan, step = categories.index(item["category"]), len(categories)
    fans = SIMULATED_BIDDERS[first_fan::step]
    count = int(chance.expovariate(1 / 5)) if chance.random() < 0.3 else 0
    bids = []
    for fraction in sorted(chance.random() for _ in range(count)):
        item["price"] = next_amount(item["price"], chance) if item["bid_count"] else item["start_price"]
        item["bid_count"] += 1
        item["leader_id"] = chance.choice(fans)
        item["bid_at"] = item["starts_at"] + (now - item["starts_at"]) * fraction
        bids.append(
            {
                "item_id": item["id"],
                "bidder_id": item["leader_id"],
                "amount": item["price"],
                "placed_at": item["bid_at"],
            }
        )
    return bids


def _copy(db: Database, table: str, rows: Sequence[Row]) -> None:
    if not rows:
        return
    columns = sql.SQL(", ").join(map(sql.Identifier, rows[0]))
    with db.cursor().copy(sql.SQL("copy {} ({}) from stdin").format(sql.Identifier(table), columns)) as copy:
        for row in rows:
            copy.write_row(list(row.values()))
