"""An auction site on Freshet. docs/marketplace.md is the tour."""

from pathlib import Path
from typing import Any

import psycopg

FOLDER = Path(__file__).resolve().parent

Database = psycopg.Connection[tuple[Any, ...]]


def create_schema(db: Database) -> None:
    """Creates the marketplace's tables and functions in an empty database."""
    with db.transaction():
        for file in sorted((FOLDER / "sql").glob("*.sql")):
            db.execute(file.read_bytes())


def finish_loading(db: Database) -> None:
    """Does for rows that were loaded in bulk what the sequences, consumers and jobs do for later ones."""
    db.execute((FOLDER / "loading" / "finish.sql").read_bytes())


def furnish(folder: Path) -> None:
    """Gives a folder what freshet.toml refers to, so that a copy of that config works there."""
    for name in ("photos", "feeds"):
        (folder / name).mkdir(exist_ok=True)
    for name in ("imports", "thumbnail.py"):
        if not (folder / name).exists():
            (folder / name).symlink_to(FOLDER / name)
