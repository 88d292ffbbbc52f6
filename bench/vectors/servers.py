"""Freshet's whole pipeline and pgvector, each on four connections while 2,000 prices change a second."""

import json
import random
import statistics
import struct
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import Event
from typing import Any

from localcluster import Cluster, Database, Postgres

from bench.database import SETTINGS, settle
from bench.systems.system import JsonClient
from bench.tools import run_tool

from .data import DIMENSIONS, SHARES, TOP, Array, Data, Point

CONFIG = f"""
[collections.items]
table = "items"
fields = {{ price = "integer", embedding = {{ type = "vector", dimensions = {DIMENSIONS} }} }}
"""
ROUTE = "/v1/collections/items/search"
BIDS = "update items set price = price / 1000 * 1000 + (price + 1) %% 1000 where id = any(%s::int8[])"
RATE, BATCH = 2000, 20
CHECKED = 200  # queries whose recall is taken


def text_of(vector: Array) -> str:
    return "[" + ",".join(f"{number:.6g}" for number in vector) + "]"


def condition_for(share: float) -> str:
    return "true" if share == 1 else f"price < {round(1_000_000 * share)}"


def load_table(stack: ExitStack, data: Data) -> Database:
    """A page has room for a bid, which then touches no index unless the price has one."""
    database = stack.enter_context(Postgres(SETTINGS)).create_database()
    if not database.sql("select 1 from pg_available_extensions where name = 'vector'"):
        raise FileNotFoundError("this PostgreSQL has no pgvector; name the folder of another in FRESHET_POSTGRES_BIN")
    with database.connect(user="postgres") as admin:
        admin.execute("create extension vector")
    columns = f"id bigint primary key, price int not null, embedding vector({DIMENSIONS}) not null"
    database.sql(f"create table items ({columns}) with (fillfactor = 80)")
    with database.connect() as connection, connection.cursor().copy("copy items from stdin (format binary)") as copy:
        copy.write(b"PGCOPY\n\xff\r\n\0" + bytes(8))
        for id, vector in enumerate(data.vectors):
            head = struct.pack(">hiqiiihh", 3, 8, id, 4, id % 1000 * 1000, 4 + 4 * DIMENSIONS, DIMENSIONS, 0)
            copy.write(head + vector.astype(">f4").tobytes())
        copy.write(b"\xff\xff")
    settle(database)
    return database


@contextmanager
def bidding(database: Database, rows: int, rates: list[float]) -> Iterator[None]:
    """Adds the rate that was reached to `rates`."""
    stop = Event()

    def bid() -> float:
        start, count = time.monotonic(), 0
        with database.connect() as connection:
            while not stop.wait(max(0, start + count / RATE - time.monotonic())):
                ids = ",".join(map(str, random.sample(range(rows), BATCH)))
                connection.execute(BIDS, ["{" + ids + "}"], prepare=True)
                count += BATCH
        return count / (time.monotonic() - start)

    with ThreadPoolExecutor(1) as pool:
        rate = pool.submit(bid)
        try:
            yield
        finally:
            stop.set()
        rates.append(rate.result())


def replay(folder: Path, lines: Sequence[str], seconds: float, **options: object) -> float:
    (folder / "requests").write_text("\n".join(lines))
    return float(run_tool("freshet-replay", folder / "requests", seconds=seconds, **options)["per_second"])


def delay_ms(database: Database, client: JsonClient, data: Data, seconds: float) -> dict[str, float]:
    """From when a row's new vector is sent to PostgreSQL, so with its commit, until a search by it finds the row."""
    delays: list[float] = []
    end = time.monotonic() + seconds
    while time.monotonic() < end or len(delays) < 2:
        id = random.randrange(len(data.vectors))
        vector = text_of(random.choice(data.queries) + random.choice(data.vectors))
        start = time.monotonic()
        xid = database.write("update items set embedding = %s::vector where id = %s", [vector, id])
        body = {"vector": vector, "after_xid": xid, "timeout_ms": 60_000, "total": "none", "limit": 1}
        found = client.call("POST", ROUTE, body)["hits"][0]["id"]
        delays.append(1000 * (time.monotonic() - start))
        if found != str(id):
            raise RuntimeError(f"a search by the new vector of {id} found {found}")
    cuts = statistics.quantiles(delays, n=100, method="inclusive")
    return {"count": len(delays), "p50_ms": cuts[49], "p99_ms": cuts[98]}


def freshet_server(data: Data, seconds: float) -> dict[str, Any]:
    curves: dict[str, list[Point]] = {str(share): [] for share in SHARES}
    rates: list[float] = []
    vectors = [text_of(query) for query in data.queries]
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="freshet-bench-")))
        database = load_table(stack, data)
        cluster = stack.enter_context(Cluster(folder, database))
        cluster.configure(CONFIG)
        node = cluster.start(timeout=3600).node
        client = JsonClient(node.address)
        time.sleep(len(data.vectors) / 20_000)  # for the merges that follow a load
        with bidding(database, len(data.vectors), rates):
            for share in SHARES:
                for effort in (0.5, 0.7, 1, 1.4):
                    rest = {"filter": condition_for(share), "vector_effort": effort, "total": "none", "fields": "price"}
                    lines = [f'{{"vector": {vector}, {json.dumps(rest)[1:]}' for vector in vectors]
                    answers = [client.call("POST", ROUTE, line.encode()) for line in lines[:CHECKED]]
                    recall = data.recall([[int(hit["id"]) for hit in answer["hits"]] for answer in answers], share)
                    rate = replay(folder, lines, seconds, address=node.address, route=ROUTE)
                    curves[str(share)].append(Point(f"effort {effort}", recall, rate))
            resident = node.memory() / data.vectors.size
            delay = delay_ms(database, client, data, 5 * seconds)
    return {"curves": curves, "bids_per_second": min(rates), "resident_per_dimension": resident, "delay": delay}


def pgvector_server(data: Data, seconds: float) -> dict[str, Any]:
    """Each plan has only its own index, since with both every bid would insert into the graph."""
    curves: dict[str, list[Point]] = {str(share): [] for share in SHARES}
    rates: list[float] = []
    vectors = [text_of(query) for query in data.queries]
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="freshet-bench-")))
        database = load_table(stack, data)

        def measure(share: float, title: str, settings: dict[str, object]) -> Point:
            statement = (
                f"select id, price from items where {condition_for(share)} order by embedding <#> $1 limit {TOP}"
            )
            settings |= {"enable_seqscan": "off", "max_parallel_workers_per_gather": 0}
            found: list[list[int]] = []
            with database.connect() as connection:
                for name, value in settings.items():
                    connection.execute("select set_config(%s, %s, false)", [name, str(value)])
                end = time.monotonic() + seconds
                while len(found) < 30 or (len(found) < CHECKED and time.monotonic() < end):
                    rows = connection.execute(statement.replace("$1", "%s::vector"), [vectors[len(found)]])
                    found.append([row[0] for row in rows])
            options = " ".join(f"-c {name}={value}" for name, value in settings.items())
            rate = replay(folder, vectors, seconds, address=f"{database.url} options='{options}'", statement=statement)
            curves[str(share)].append(Point(title, data.recall(found, share), rate))
            return curves[str(share)][-1]

        database.sql("create index by_price on items (price)")
        with bidding(database, len(data.vectors), rates):
            for share in SHARES[1:]:
                measure(share, "B-tree", {})
        database.sql("drop index by_price")
        database.sql("create index on items using hnsw (embedding vector_ip_ops)")
        settle(database)
        iterative = {"hnsw.iterative_scan": "relaxed_order", "hnsw.max_scan_tuples": 100_000, "work_mem": "64MB"}
        with bidding(database, len(data.vectors), rates):
            for share in SHARES[:3]:
                for width in (20, 40, 70, 100, 150, 200, 300, 500, 1000):
                    if measure(share, f"HNSW {width}", iterative | {"hnsw.ef_search": width}).recall >= 0.97:
                        break
    return {"curves": curves, "bids_per_second": min(rates)}
