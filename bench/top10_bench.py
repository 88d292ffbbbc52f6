"""The index alone, in process and on one thread, beside tantivy where cargo is installed."""

import argparse
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from bench.shop.catalogue import add_catalogue_options, catalogue_of
from bench.tools import TOOLS, command_line

MANIFEST = Path(__file__).with_name("tantivy") / "Cargo.toml"
TANTIVY = ["cargo", "run", "--quiet", "--release", "--offline", f"--manifest-path={MANIFEST}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_catalogue_options(parser)
    parser.add_argument("--seconds", type=float, default=3, help="of each figure")
    options = parser.parse_args()
    products, queries = catalogue_of(options)
    commands = {"Freshet": command_line("freshet-bench", "top10")}
    if shutil.which("cargo"):
        commands["tantivy"] = [*TANTIVY, f"--target-dir={TOOLS.parent / 'tantivy'}"]

    print("| | Top 10, µs | With the count, µs | Mean hits | Mean matches |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory(prefix="freshet-bench-") as directory:
        files = {Path(directory, "titles"): [p.title for p in products], Path(directory, "queries"): queries}
        for file, texts in files.items():
            file.write_text("".join(" ".join(text.split()) + "\n" for text in texts))
        for name, command in commands.items():
            run = json.loads(subprocess.check_output([*command, *files, str(options.seconds)]))
            print(f"| {name} |", *(f"{run[key]:,.1f} |" for key in ("top_us", "count_us", "hits", "matches")))


if __name__ == "__main__":
    main()
