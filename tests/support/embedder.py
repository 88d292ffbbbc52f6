"""A server that speaks OpenAI's embeddings API, and misbehaves on demand."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from localcluster import free_port


def vector_of(text, dimensions=4):
    """Small whole numbers, which every form of a vector keeps."""
    return [float(byte % 100 + 1) for byte in hashlib.shake_128(text.encode()).digest(dimensions)]


def entries_for(texts, dimensions=4):
    return [{"index": i, "embedding": vector_of(text, dimensions)} for i, text in enumerate(texts)]


class Embedder:
    """`answer(texts)` gives the entries of `data`, or a status and headers. It is down until `start`."""

    def __init__(self, host="127.0.0.1"):
        self.answer = entries_for
        self.requests = []
        self._address = host, free_port()
        self._server = None
        self.url = f"http://{host}:{self._address[1]}/v1/embeddings"

    @property
    def texts(self):
        """All that were asked for, but for the probes."""
        return [text for request in self.requests for text in request["input"] if text != "ping"]

    def start(self):
        embedder = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                embedder.requests.append(request | {"authorization": self.headers["Authorization"]})
                answer = embedder.answer(request["input"])
                status, headers = answer if isinstance(answer, tuple) else (200, {})
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(json.dumps({"data": answer} if status == 200 else {"error": "not so"}).encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(self._address, Handler)
        self._server.handle_error = lambda *_: None  # a client that has given up reads no answer
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def stop(self):
        if self._server:
            self._server.shutdown()
            self._server.server_close()
            self._server = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()
