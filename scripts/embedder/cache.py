"""Vectors kept in a file, so that a benchmark pays for its texts once."""

import sqlite3
import threading
from collections.abc import Callable, Sequence
from pathlib import Path

Embed = Callable[[Sequence[str]], list[bytes]]


def cached(embed: Embed, model: str, path: Path) -> Embed:
    """The result is thread-safe."""
    lock = threading.Lock()
    db = sqlite3.connect(path, check_same_thread=False)
    db.execute("pragma synchronous = off")
    db.execute("create table if not exists vectors (model, text, vector, primary key (model, text))")

    def embed_new(texts: Sequence[str]) -> list[bytes]:
        with lock:
            find = "select text, vector from vectors where model = ? and text = ?"
            known = dict(row for text in texts for row in db.execute(find, (model, text)))
        new = [text for text in texts if text not in known]
        known.update(zip(new, embed(new)))
        with lock, db:
            db.executemany("insert or ignore into vectors values (?, ?, ?)", [(model, t, known[t]) for t in new])
        return [known[text] for text in texts]

    return embed_new
