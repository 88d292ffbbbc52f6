"""Loads auctions and their bids from files."""

from collections.abc import Callable
from pathlib import Path

from . import FOLDER, Database, finish_loading
from .bidding import Bid

Importer = Callable[[Path, str], None]
"""Reads a file into the named table."""


def load_auctions(db: Database, items: Path, bids: Path | None, importer: Importer) -> list[Bid]:
    """Lists the auctions at their starting prices, and gives the bids in the order in which they were placed."""
    db.execute((FOLDER / "loading" / "upload_tables.sql").read_bytes())
    importer(items, "upload.items")
    if bids:
        importer(bids, "upload.bids")
    db.execute((FOLDER / "loading" / "list_uploads.sql").read_bytes())
    rows = db.execute("select item_id, bidder_id, amount from upload.bids order by placed_at, amount").fetchall()
    db.execute("drop schema upload cascade")
    finish_loading(db)
    return [Bid(*row) for row in rows]
