"""What counting costs the shop's plain search under bids: short runs by turns, with `analytics` true and false."""

import argparse
import gc
import json

from bench.pairs import added_time
from bench.shop.catalogue import add_catalogue_options, catalogue_of
from bench.shop.requests import REQUESTS
from bench.shop.writes import steady_writes
from bench.systems.freshet import Freshet
from bench.tools import run_tool

PLAIN = REQUESTS["plain"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_catalogue_options(parser)
    parser.add_argument("--pairs", type=int, default=100)
    parser.add_argument("--seconds", type=float, default=0.3, help="of each run")
    options = parser.parse_args()
    products, queries = catalogue_of(options)
    gc.freeze()  # or a collection of these would hold up the writes
    Freshet.analytics = True
    with Freshet(products) as shop:
        shop.load()
        bodies = [json.loads(shop.encode(PLAIN, query)) for query in queries]
        for counted in (True, False):
            lines = (json.dumps(body | {"analytics": counted}, ensure_ascii=False) + "\n" for body in bodies)
            (shop.directory / str(counted)).write_text("".join(lines))

        def rate(counted: bool, first: int, seconds: float = options.seconds) -> float:
            run = run_tool(
                "freshet-replay",
                shop.directory / str(counted),
                **shop.replay_options(PLAIN),
                first=first,
                seconds=seconds,
            )
            return float(run["per_second"])

        with steady_writes(shop, 0):
            rate(True, 0, 5)
            print("Time for a search:", added_time(rate, options.pairs))


if __name__ == "__main__":
    main()
