#!/usr/bin/env python3
"""Times the derived twins in several builds, and prints the median and the range of each ratio.

Usage: benchmarks/twins.py [BUILDS]

Where the linker puts a loop changes its time by up to a tenth, which is more than the twins differ. So each build
has its functions in another order. That needs the linker lld, which Rust uses on x86-64 Linux.
"""

import json
import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def output(*command: str) -> list[str]:
    return subprocess.run(
        command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True
    ).stdout.splitlines()


def build(seed: int) -> str:
    """The path of the program, with its functions in the order that `seed` gives."""
    messages = output(
        *("cargo", "rustc", "--quiet", "--release", "--package", "benchmarks", "--bin", "twins"),
        *("--message-format=json-render-diagnostics", "--", f"-Clink-arg=-Wl,--shuffle-sections=*={seed}"),
    )
    return next(str(path) for line in messages if (path := json.loads(line).get("executable")))


def summary(ratios: tuple[float, ...]) -> str:
    return f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"


def main() -> None:
    builds = int(sys.argv[1]) if len(sys.argv) > 1 else 11
    twins: dict[str, list[list[float]]] = defaultdict(list)
    for seed in range(1, builds + 1):
        for row in output(build(seed))[2:]:
            name, *ratios = row.strip("| ").split(" | ")
            twins[name].append([float(ratio) for ratio in ratios])
    print("| Twin | Read | Write |\n|---|--:|--:|")
    for name, rows in twins.items():
        print("|", " | ".join([name, *map(summary, zip(*rows, strict=True))]), "|")


if __name__ == "__main__":
    main()
