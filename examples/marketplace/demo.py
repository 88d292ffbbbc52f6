"""Runs the marketplace on a private PostgreSQL and a Freshet cluster, all on this host, until Ctrl-C."""

import argparse
import json
import random
import shlex
import signal
import sys
import tempfile
import threading
from contextlib import ExitStack
from pathlib import Path

import psycopg
from localcluster import Cluster, Postgres

from . import FOLDER, Database, create_schema, furnish
from .auction_files import load_auctions
from .backend import Backend
from .bidding import Bid, paced, place_bids, simulate_bids
from .generator import generate
from .photos import upload_photos
from .semantic import DEFAULT_MODEL, await_vectors, searching_by_meaning

COLUMNS, REPLICAS = 2, 2
IMPORT_OPTIONS = ("encoding", "delimiter", "decimal", "date-order", "timezone", "null", "skip", "duplicates")
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGALRM)


class BadInput(Exception):
    pass


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="freshet-demo", description=__doc__)
    parser.add_argument("--items", type=Path, metavar="FILE", help="auctions to load in place of generated ones")
    parser.add_argument("--bids", type=Path, metavar="FILE", help="bids on them, to replay in place of simulated ones")
    parser.add_argument("--listings", type=int, metavar="N", help="how many to generate (10000; with --semantic, 2000)")
    parser.add_argument("--rate", type=float, metavar="N", help="bids a second, or 0 for none (10; replaying, 500)")
    parser.add_argument("--port", type=int, default=8700, help="the storefront's, or 0 for any free one (8700)")
    parser.add_argument("--seconds", type=int, default=0, metavar="N", help="stop this long after starting up")
    parser.add_argument("--semantic", action="store_true", help="search by meaning too; this downloads a model once")
    parser.add_argument("--model", help=f"for that: a folder, or a name on the model hub ({DEFAULT_MODEL})")
    reading = parser.add_argument_group("how the files are read, as for `freshetctl import`")
    for option in IMPORT_OPTIONS:
        reading.add_argument(f"--{option}", dest=option, metavar="VALUE")
    options = parser.parse_args()

    if options.bids and not options.items:
        parser.error("--bids needs --items, the auctions that they were placed on")
    for file in (options.items, options.bids):
        if file and not file.is_file():
            parser.error(f"there is no file {file}")
    if options.model and not options.semantic:
        parser.error("--model needs --semantic")
    if options.listings is None:
        options.listings = 2000 if options.semantic else 10_000
    if options.rate is None:
        options.rate = 500 if options.bids else 10
    for name, most in (("listings", 1_000_000), ("rate", 1_000_000), ("port", 65535), ("seconds", 10**9)):
        if not 0 <= getattr(options, name) <= most:
            parser.error(f"--{name} must be from 0 to {most}")
    return options


def configure(cluster: Cluster, origins: list[str], **settings: object) -> None:
    """Writes the example's config, with this run's addresses."""
    config = (FOLDER / "freshet.toml").read_text()
    config = config.replace('"postgresql:///marketplace"', json.dumps(cluster.primary.url))
    config += f"\n[searchdb]\nurl = {json.dumps(cluster.searchdb.url)}\n"
    config += f"\n[http]\ncors_origins = {json.dumps(origins)}\n"
    furnish(cluster.directory)
    cluster.configure(config, **settings)


def load_files(db: Database, cluster: Cluster, options: argparse.Namespace) -> list[Bid]:
    reading = [f"--{name}={value}" for name in IMPORT_OPTIONS if (value := getattr(options, name)) is not None]

    def import_file(file: Path, table: str) -> None:
        done = cluster.ctl("import", file.resolve(), "--table", table, *reading, check=False, timeout=3600)
        if done.returncode != 0:
            raise BadInput(f"cannot load {file}: {done.stderr.strip()}")
        print(f"{file}: {done.stdout.strip()}")

    return load_auctions(db, options.items, options.bids, import_file)


def announce(db: Database, cluster: Cluster, backend: Backend) -> None:
    [(count,)] = db.execute("select count(*) from items")
    status = shlex.join([str(cluster.programs / "freshetctl"), "status", "--config", str(cluster.config_path)])
    print(
        f"""
Freshet is searching {count:,} auctions, on {COLUMNS} columns × {REPLICAS} nodes.

  Storefront  {backend.url}/   (open it in two windows, and bid in one)
  Console     {cluster.node.url}/
  Nodes       {" ".join(backend.nodes)}
  Files       {cluster.directory}

  curl '{cluster.node.url}/v1/collections/items/search?q=camera&sort=price:asc&fields=title,price&limit=3'
  psql {shlex.quote(cluster.primary.url)}
  {status}

Ctrl-C stops it all and deletes the data.
"""
    )


def replay(db: Database, cluster: Cluster, bids: list[Bid], per_second: float) -> None:
    print(f"Replaying {len(bids):,} bids, {per_second:g} a second.")
    refused = place_bids(db, paced(bids, per_second))
    cluster.sync()
    for bid, reason in refused[:10]:
        print(f"Refused {bid.amount} on item {bid.item_id}: {reason}")
    print(f"Replayed: {len(bids) - len(refused):,} bids placed, {len(refused):,} refused. Every node has them.")


def run(options: argparse.Namespace, stack: ExitStack) -> None:
    print("Starting PostgreSQL.")
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="freshet-demo-")))
    postgres = stack.enter_context(Postgres())
    primary, searchdb = postgres.create_database("marketplace"), postgres.create_database("marketplace_search")
    try:
        backend = stack.enter_context(Backend(options.port, primary.url, folder))
    except OSError as error:
        raise BadInput(f"cannot listen on port {options.port}: {error.strerror}; choose another with --port") from None
    cluster = stack.enter_context(Cluster(folder, primary, searchdb))
    # No other demo has this port number, so two of them do not hear each other's datagrams.
    configure(cluster, backend.origins, columns=COLUMNS, port=backend.server_port)
    if options.semantic:
        print("Starting the embedding server.")
        stack.enter_context(searching_by_meaning(cluster, options.model or DEFAULT_MODEL))

    print("Loading the marketplace.")
    db = primary.connect()
    stack.callback(db.close)
    create_schema(db)
    if options.items:
        bids = load_files(db, cluster, options)
    else:
        generate(db, options.listings)

    print("Starting Freshet.")
    cluster.start(replicas=REPLICAS).start_worker()
    upload_photos(db, folder)
    backend.nodes = [node.url for node in cluster.nodes]
    threading.Thread(target=backend.serve_forever, daemon=True).start()
    stack.callback(backend.shutdown)
    if options.semantic:
        await_vectors(db, cluster)
    announce(db, cluster, backend)

    signal.alarm(options.seconds)
    if options.rate and options.bids:
        replay(db, cluster, bids, options.rate)
    elif options.rate:
        place_bids(db, paced(simulate_bids(db, random.Random()), options.rate))
    while True:
        signal.pause()


def interrupt(*_: object) -> None:
    for number in STOP_SIGNALS:  # a second Ctrl-C must not cut the cleaning up short
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def main() -> int:
    options = parse_arguments()
    for number in STOP_SIGNALS:
        signal.signal(number, interrupt)
    try:
        with ExitStack() as stack:
            run(options, stack)
    except KeyboardInterrupt:
        print("Stopped.")
    except (BadInput, RuntimeError, OSError, psycopg.Error) as error:
        print(f"freshet-demo: {error}", file=sys.stderr)
        return 2 if isinstance(error, BadInput) else 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
