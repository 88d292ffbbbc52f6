"""Serves OpenAI's embeddings API at /v1/embeddings, from an ONNX model on this host. It asks for no key."""

import argparse
import base64
import json
import signal
import socket
import sys
import threading
from array import array
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from .cache import Embed, cached
from .model import Model

MOST_TEXTS = 2048
MOST_BODY_BYTES = 32 << 20
MOST_CHARACTERS = 8000  # of a text; far more than the model reads
MOST_AT_ONCE = 32


class Refusal(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def short_name(model: str) -> str:
    return model.rpartition("/")[2].lower()


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, host: str, port: int, model: str, embed: Embed) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        super().__init__((host, port), Handler)
        self._model, self._embed = model, embed
        self._room = threading.Semaphore(MOST_AT_ONCE)

    def answer(self, body: bytes) -> object:
        try:
            request = json.loads(body)
            texts = [request["input"]] if isinstance(request["input"], str) else request["input"]
            model = request.get("model") or self._model
            if not isinstance(texts, list) or not 1 <= len(texts) <= MOST_TEXTS or not isinstance(model, str):
                raise ValueError
            texts = [text[:MOST_CHARACTERS].encode(errors="replace").decode() for text in texts]
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise Refusal(400, f'send a JSON object whose "input" is a string, or 1 to {MOST_TEXTS} of them') from None
        # Vectors are stored under the name that was asked for, so another model's must not pass for them.
        if short_name(model) != short_name(self._model) and not Path(self._model).is_dir():
            raise Refusal(404, f"this server has the model {self._model}, not {model}")
        if not self._room.acquire(blocking=False):
            raise Refusal(429, f"{MOST_AT_ONCE} requests are in progress")
        try:
            vectors = self._embed(texts)
        finally:
            self._room.release()
        packed = request.get("encoding_format") == "base64"
        written = [base64.b64encode(vector).decode() if packed else array("f", vector).tolist() for vector in vectors]
        data = [{"object": "embedding", "index": i, "embedding": vector} for i, vector in enumerate(written)]
        return {"object": "list", "model": model, "data": data}

    def handle_error(self, *details: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # a client that has given up
            super().handle_error(*details)


class Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 120

    def do_GET(self) -> None:
        if self.path == "/healthz":
            self._send(200, {"status": "ok"})
        else:
            self._refuse(Refusal(404, "POST to /v1/embeddings"))

    def do_POST(self) -> None:
        try:
            length = self.headers.get("Content-Length", "")
            if not length.isdecimal() or int(length) > MOST_BODY_BYTES:
                raise Refusal(413, f"send a Content-Length of at most {MOST_BODY_BYTES}")
            body = self.rfile.read(int(length))
            if self.path != "/v1/embeddings":
                raise Refusal(404, "POST to /v1/embeddings")
            self._send(200, self.server.answer(body))
        except Refusal as refusal:
            self._refuse(refusal)

    def log_message(self, *_: Any) -> None:
        pass

    def _refuse(self, refusal: Refusal) -> None:
        self._send(refusal.status, {"error": {"message": str(refusal)}})

    def _send(self, status: int, answer: object) -> None:
        body = json.dumps(answer, separators=(",", ":")).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        if status != 200:
            self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(body)


def main() -> int:
    parser = argparse.ArgumentParser(prog="freshet-embedder", description=__doc__)
    parser.add_argument("--listen", default="127.0.0.1:8080", metavar="ADDR:PORT", help="(%(default)s)")
    parser.add_argument("--model", default="Xenova/all-MiniLM-L6-v2", help="a folder, or a hub's name (%(default)s)")
    parser.add_argument("--threads", type=int, default=1, metavar="N", help="cores for each request (%(default)s)")
    parser.add_argument("--cache", type=Path, metavar="FILE", help="keep every vector in this file, without limit")
    parser.add_argument("--prepare", action="store_true", help="fetch all that later runs need, and end")
    options = parser.parse_args()
    host, _, port = options.listen.rpartition(":")
    if not host or not port.isdecimal() or int(port) > 65535:
        parser.error(f"--listen takes ADDR:PORT, not {options.listen}")
    if options.threads < 1:
        parser.error("--threads must be at least 1")

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit(0))
    step = f"load the model {options.model}"
    try:
        embed: Embed = Model(options.model, options.threads).embed
        dimensions = len(array("f", embed(["a first text"])[0]))
        if options.prepare:
            return 0
        step = f"open {options.cache}"
        embed = cached(embed, options.model, options.cache) if options.cache else embed
        step = f"listen on {options.listen}"
        server = Server(host.strip("[]"), int(port), options.model, embed)
    except Exception as error:  # each library has kinds of its own
        print(f"freshet-embedder: cannot {step}: {error}", file=sys.stderr)
        return 1
    print(f"Serving {options.model}, of {dimensions} dimensions, at http://{host}:{server.server_port}/v1/embeddings")
    server.serve_forever()
    return 0


if __name__ == "__main__":
    sys.exit(main())
