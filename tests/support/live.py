"""A subscriber to a live search."""

import http.client
import json
import time
from urllib.parse import urlencode


class Live:
    def __init__(self, node, collection="items", **params):
        self._connection = http.client.HTTPConnection(node.address, timeout=60)
        self._connection.request("GET", f"/v1/collections/{collection}/live?{urlencode(params)}")
        self._wants_heartbeats = "heartbeat_ms" in params
        self.response = self._connection.getresponse()

    def next(self):
        """The next event's name and data, or None once the stream has ended."""
        fields = {}
        deadline = time.monotonic() + 60
        while line := self.response.readline().decode():
            name, _, value = line.rstrip("\n").partition(": ")
            fields[name] = value
            if line == "\n" and fields.get("event") == "heartbeat" and not self._wants_heartbeats:
                assert time.monotonic() < deadline, "no event but heartbeats"
                fields = {}
            elif line == "\n" and "data" in fields:
                return fields["event"], json.loads(fields["data"])
        return None

    def until(self, wanted):
        """Reads results until one is wanted, and gives all that it read."""
        results = []
        while not results or not wanted(results[-1]):
            name, data = self.next()
            if name == "result":
                results.append(data)
        return results

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.response.close()
        self._connection.close()
