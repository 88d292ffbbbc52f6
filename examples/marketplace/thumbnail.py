"""The `thumbnails` consumer: makes thumbnails/FILE.webp from photos/FILE, for the event on standard input."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

SIZE = "480x480"


def make_thumbnail(file: str) -> None:
    """Safe to repeat and to run twice at once: the picture appears whole, by a rename."""
    folder = Path("thumbnails")
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        # vipsthumbnail takes a relative output path as relative to the input.
        draft = Path(scratch, "draft.webp").resolve()
        subprocess.run(["vipsthumbnail", f"photos/{file}", "--size", SIZE, "-o", f"{draft}[Q=85,strip]"], check=True)
        os.replace(draft, folder / f"{file}.webp")


if __name__ == "__main__":
    photo = json.load(sys.stdin)["row"]
    if photo is not None:  # None: deleted since the event was raised
        make_thumbnail(photo["file"])
