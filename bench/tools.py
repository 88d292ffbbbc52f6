"""The benchmarks' own programs. They are this checkout's, whichever programs FRESHET_BIN puts under test."""

import json
import subprocess
from pathlib import Path
from typing import Any

TOOLS = Path(__file__).resolve().parents[1] / "build" / "bin"


def command_line(program: str, *arguments: object, **options: object) -> list[str]:
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    return [str(TOOLS / program), *map(str, arguments), *flags]


def run_tool(program: str, *arguments: object, **options: object) -> Any:
    """Gives the JSON that it prints."""
    return json.loads(subprocess.check_output(command_line(program, *arguments, **options)))


def percentiles(latency: dict[str, float]) -> str:
    return f"{latency['p50_ms']:,.1f} / {latency['p99_ms']:,.1f}"
