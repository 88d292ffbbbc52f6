"""The index alone, in process and on one thread, beside tantivy where cargo is installed."""

import argparse
import os
import shutil
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

from bench.shop.catalogue import add_catalogue_options, catalogue_of
from bench.tools import TOOLS, command_line

MANIFEST = Path(__file__).with_name("tantivy") / "Cargo.toml"
TANTIVY = ["cargo", "run", "--quiet", "--release", "--offline", f"--manifest-path={MANIFEST}"]
TASKS = ("top", "count")
QUERIES_IN_A_TURN = 1000
FULLY = "Freshet, with joins, splits and closeness"


def ask(engine: "subprocess.Popen[str]", *line: object) -> tuple[int, int]:
    """The microseconds for some queries, and their number of hits or matches."""
    assert engine.stdin and engine.stdout
    print(*line, file=engine.stdin, flush=True)
    micros, found = map(int, engine.stdout.readline().split())
    return micros, found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_catalogue_options(parser)
    parser.add_argument("--passes", type=int, default=3, help="over the queries, after one that is not timed")
    options = parser.parse_args()
    products, queries = catalogue_of(options)
    with tempfile.TemporaryDirectory(prefix="freshet-bench-") as directory, ExitStack() as running:
        files = {Path(directory, "titles"): [p.title for p in products], Path(directory, "queries"): queries}
        for file, texts in files.items():
            file.write_text("".join(" ".join(text.split()) + "\n" for text in texts))

        def start(*command: str) -> "subprocess.Popen[str]":
            pipe = subprocess.PIPE
            return running.enter_context(subprocess.Popen([*command, *files], stdin=pipe, stdout=pipe, text=True))

        freshet = start(*command_line("freshet-bench", "top10"))
        rows = {"Freshet": (freshet, "stems"), FULLY: (freshet, "full")}
        if shutil.which("cargo"):
            rows["tantivy"] = (start(*TANTIVY, f"--target-dir={TOOLS.parent / 'tantivy'}"), "stems")
        found = {
            (name, task): ask(engine, task, plan, 0, len(queries))[1] / len(queries)
            for name, (engine, plan) in rows.items()
            for task in TASKS
        }
        # In short turns on one core, so that all meet the same changes in the machine's speed. Each has other queries
        # than the one before it, which would have left them in the cache.
        for engine, _ in rows.values():
            os.sched_setaffinity(engine.pid, {min(os.sched_getaffinity(0))})
        micros = dict.fromkeys(found, 0.0)
        starts = range(0, len(queries), QUERIES_IN_A_TURN)
        for turn in range(options.passes * len(starts)):
            for place, (name, task) in enumerate(found):
                engine, plan = rows[name]
                first = starts[(turn + place * len(starts) // len(found)) % len(starts)]
                took, _ = ask(engine, task, plan, first, min(first + QUERIES_IN_A_TURN, len(queries)))
                micros[name, task] += took / options.passes / len(queries)

    print("| | Top 10, µs | With the count, µs | Mean hits | Mean matches |\n|---|--:|--:|--:|--:|")
    for name in rows:
        print(f"| {name} |", *(f"{figures[name, task]:,.1f} |" for figures in (micros, found) for task in TASKS))


if __name__ == "__main__":
    main()
