"""Stands in for sellers uploading photos: each kind of goods is drawn in each colour."""

from pathlib import Path

from . import FOLDER, Database
from .generator import GOODS, photo_name

STUDIO = """<svg xmlns="http://www.w3.org/2000/svg" width="960" height="960" viewBox="0 0 240 240" color="{colour}">
<rect width="240" height="240" fill="#f3efe7"/><rect width="240" height="240" fill="{colour}" opacity=".13"/>
<ellipse cx="120" cy="200" rx="84" ry="6" opacity=".08"/>
{drawing}</svg>"""


def upload_photos(db: Database, folder: Path) -> None:
    """Writes the photos that the listings name. Each new row raises PHOTO.NEW, which has a thumbnail made."""
    for kind in GOODS["kinds"]:
        drawing = (FOLDER / "drawings" / f"{kind}.svg").read_text()
        for name, colour in GOODS["colours"].items():
            (folder / "photos" / photo_name(kind, name)).write_text(STUDIO.format(colour=colour, drawing=drawing))
    db.execute("insert into photos select distinct photo from items where photo is not null on conflict do nothing")
