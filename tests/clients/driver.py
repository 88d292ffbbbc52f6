"""Makes the calls that test_clients.py asks for, a line of JSON each, with the installed Python client.

Its argument is "sync" or "async"."""

import array
import asyncio
import inspect
import json
import sys
import threading
import time
from datetime import datetime

import freshet
import psycopg

IS_ASYNC = sys.argv[1] == "async"
TAGS = {
    "$int": int,
    "$floats": lambda numbers: array.array("f", numbers),
    "$time": datetime.fromisoformat,
    "$field": lambda names: freshet.field(*names),
    "$all": freshet.all_of,
    "$any": freshet.any_of,
    "$where": lambda arguments: freshet.where(*arguments),
}


def revive(members):
    tag = next(iter(members), None)
    return TAGS[tag](members[tag]) if tag in TAGS else members


class Calls:
    def connect(self, nodes, key, retry_s, renew=None):
        credential = (lambda: freshet.sign_token(key, expires_in=renew)) if renew else key
        self.client = (freshet.AsyncClient if IS_ASYNC else freshet.Client)(nodes, credential, retry_for=retry_s)

    def search(self, name, **query):
        return self.client.collection(name).search(**query)

    def suggest(self, name, **query):
        return self.client.collection(name).suggest(**query)

    def click(self, name, query_id, position=None):
        return self.client.collection(name).click(query_id, position)

    def get(self, name, id, **query):
        return self.client.collection(name).get(id, **query)

    def multi_search(self, searches, **query):
        return self.client.multi_search(searches, **query)

    async def hits(self, name, **query):
        hits = self.client.collection(name).hits(**query)
        return [hit["id"] async for hit in hits] if IS_ASYNC else [hit["id"] for hit in hits]

    def follow(self, name, **query):
        self.outages = []
        self.stream = self.client.collection(name).live(lambda error: self.outages.append(error.code), **query)

    def next(self):
        return anext(self.stream) if IS_ASYNC else next(self.stream)

    async def unfollow(self):
        await self.stream.aclose() if IS_ASYNC else self.stream.close()
        return self.outages

    def sign(self, secret, **claims):
        return freshet.sign_token(secret, **claims)

    def verify(self, secrets, headers, body):
        return freshet.verify_webhook(secrets, headers, body.encode())

    async def consume(self, url, consumer, count, lease_s, work_s):
        seen, stop = [], asyncio.Event() if IS_ASYNC else threading.Event()

        def handle(event):
            seen.append(event)
            if len(seen) == count:
                stop.set()
            time.sleep(work_s)
            if event["key"] == "bad":
                raise RuntimeError("out of \0 stamps")

        async def handle_async(event):
            handle(event)

        if IS_ASYNC:
            async with await psycopg.AsyncConnection.connect(url, autocommit=True) as database:
                await freshet.consume_async(database, consumer, handle_async, stop=stop, lease=lease_s, poll=0.01)
        else:
            with psycopg.connect(url, autocommit=True) as database:
                freshet.consume(database, consumer, handle, stop=stop, lease=lease_s, poll=0.01)
        return seen


async def main():
    calls = Calls()
    for line in sys.stdin:
        try:
            call, options = json.loads(line, object_hook=revive)
            value = getattr(calls, call)(**options)
            reply = {"value": await value if inspect.isawaitable(value) else value}
        except freshet.FreshetError as error:
            reply = {"code": error.code, "status": error.status, "detail": str(error)}
        except (TypeError, ValueError) as error:
            reply = {"code": "TypeError", "detail": str(error)}
        print(json.dumps(reply, default=str), flush=True)


asyncio.run(main())
