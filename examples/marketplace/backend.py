"""The storefront's back end: its files, and the writes. Searches go from the browser straight to the nodes.

It has no accounts and believes whoever a request claims to be, so it listens on this host only.
"""

import json
import mimetypes
import re
import sys
import time
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import psycopg

from . import FOLDER

MAX_BODY_BYTES = 4096
QUERIES = FOLDER / "queries"
# Freshet's client: here in the Debian package, and else in the source tree.
CLIENT = FOLDER / "client" if (FOLDER / "client").is_dir() else FOLDER.parents[1] / "clients" / "typescript" / "src"
WRITES = {
    "/api/bids": "select place_bid(%(item)s::bigint, %(bidder)s::bigint, %(amount)s::numeric)",
    "/api/purchases": "select buy_now(%(item)s::bigint, %(bidder)s::bigint)",
    "/api/listings": "select list_item(%(bidder)s::bigint, %(title)s, %(amount)s::numeric)",
    "/api/searches": "select save_search(%(bidder)s::bigint, %(label)s, %(choices)s, %(q)s, %(filter)s)",
    "/api/searches/remove": "select remove_search(%(bidder)s::bigint, %(search)s::bigint)",
}


class Refusal(Exception):
    def __init__(self, status: HTTPStatus, detail: str) -> None:
        super().__init__(detail)
        self.status = status


class Backend(ThreadingHTTPServer):
    """Serves the pictures below `folder`. `nodes` are the URLs that pages search at."""

    request_queue_size = 128

    def __init__(self, port: int, database_url: str, folder: Path) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.database_url = database_url
        self.folder = folder
        self.nodes: list[str] = []
        self.origins = [f"http://{host}:{self.server_port}" for host in ("127.0.0.1", "localhost")]
        self.url = self.origins[0]

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # browsers hang up whenever they like
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    server: Backend
    timeout = 30

    def do_GET(self) -> None:
        self._answer(self._get)

    def do_POST(self) -> None:
        self._answer(self._post)

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _get(self, path: str) -> None:
        if path == "/api/site":
            self._send_json({"nodes": self.server.nodes, "now_ms": time.time() * 1000})
        elif found := re.fullmatch(r"/api/(items|bidders)/(-?[0-9]{1,19})", path):
            self._send_json(self._read(QUERIES / f"{found[1]}.sql", int(found[2])))
        elif found := re.fullmatch(r"/(photos|thumbnails)/([\w-]+\.\w+)", path):
            thumbnail = self.server.folder / "thumbnails" / f"{found[2]}.webp"
            ready = found[1] == "thumbnails" and thumbnail.exists()
            self._send_file(thumbnail if ready else self.server.folder / "photos" / found[2])
        elif found := re.fullmatch(r"/freshet/([\w-]+\.js)", path):
            self._send_file(CLIENT / found[1])
        elif found := re.fullmatch(r"/([\w-]+\.\w+)?", path):
            self._send_file(FOLDER / "storefront" / (found[1] or "index.html"))
        else:
            raise Refusal(HTTPStatus.NOT_FOUND, f"There is nothing at {path}.")

    def _post(self, path: str) -> None:
        if path not in WRITES:
            raise Refusal(HTTPStatus.NOT_FOUND, f"There is nothing at {path}.")
        fields = self._body()
        with psycopg.connect(self.server.database_url) as db:
            values = {name: str(fields.get(name, "")) for name in re.findall(r"%\((\w+)\)s", WRITES[path])}
            [(made,)] = db.execute(WRITES[path], values)
            [(xid,)] = db.execute("select pg_current_xact_id()::text")
        self._send_json({"id": str(made or ""), "xid": xid})

    def _body(self) -> dict[str, object]:
        # Another site's page cannot send this type without asking first, and we never agree.
        if self.headers.get_content_type() != "application/json":
            raise Refusal(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "The body must be application/json.")
        try:
            length = int(self.headers.get("Content-Length", "0"))
            fields = json.loads(self.rfile.read(length)) if 0 < length <= MAX_BODY_BYTES else None
        except (ValueError, RecursionError):
            fields = None
        if not isinstance(fields, dict):
            raise Refusal(HTTPStatus.BAD_REQUEST, f"The body must be a JSON object of at most {MAX_BODY_BYTES} bytes.")
        return fields

    def _read(self, query: Path, key: int) -> object:
        with psycopg.connect(self.server.database_url) as db:
            row = db.execute(query.read_bytes(), [key]).fetchone()
        if row is None:
            raise Refusal(HTTPStatus.NOT_FOUND, f"There is no item {key}.")
        return row[0]

    def _answer(self, route: Callable[[str], None]) -> None:
        try:
            route(self.path.partition("?")[0])
        except Refusal as refusal:
            self._send_json({"detail": str(refusal)}, refusal.status)
        except psycopg.errors.RaiseException as error:
            self._send_json({"detail": error.diag.message_primary}, HTTPStatus.CONFLICT)
        except psycopg.DataError as error:
            self._send_json({"detail": error.diag.message_primary or str(error)}, HTTPStatus.BAD_REQUEST)
        except psycopg.OperationalError:
            self._send_json({"detail": "The database is not answering."}, HTTPStatus.SERVICE_UNAVAILABLE)

    def _send_file(self, file: Path) -> None:
        try:
            body = file.read_bytes()
        except OSError:
            raise Refusal(HTTPStatus.NOT_FOUND, f"There is no file {file.name}.") from None
        self._send(HTTPStatus.OK, mimetypes.guess_type(file)[0] or "application/octet-stream", body)

    def _send_json(self, value: object, status: HTTPStatus = HTTPStatus.OK) -> None:
        self._send(status, "application/json", json.dumps(value).encode())

    def _send(self, status: HTTPStatus, content_type: str, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "max-age=600" if content_type.startswith("image/") else "no-store")
        nodes = " ".join(self.server.nodes)
        self.send_header("Content-Security-Policy", f"default-src 'self'; connect-src 'self' {nodes}")
        self.end_headers()
        self.wfile.write(body)
