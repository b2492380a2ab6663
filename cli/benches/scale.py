#!/usr/bin/env python3
"""Measure the interpreter: beside Kaitai's Python output, at start-up, and from 10 MB to 100 MB.

Run it from the root of the repository, on Linux. It installs Kaitai under target/scale.
"""

import gc
import importlib
import os
import random
import struct
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

WORK = Path("target/scale").resolve()
SNIFF = "target/release/sniff"
SPEC = "benchmarks/workloads.sniff"
MB = 1_000_000


def fixed(rng: random.Random) -> bytes:
    return rng.randbytes(64)


def versioned(rng: random.Random) -> bytes:
    version = rng.randrange(14)
    parts = [
        (1, rng.randbytes(16)),
        (4, rng.randbytes(4)),
        (5, struct.pack("<I", rng.randrange(2))),
        (7, rng.randbytes(4)),
        (9, rng.randbytes(4)),
        (13, rng.randbytes(8)),
    ]
    return bytes([version]) + b"".join(part for since, part in parts if version >= since)


def tagged(rng: random.Random) -> bytes:
    tag = rng.randrange(4)
    actions = [b"", rng.randbytes(8), rng.randbytes(1), struct.pack("<3f", *[rng.random()] * 3)]
    return rng.randbytes(8) + bytes([tag]) + actions[tag]


def blobs(rng: random.Random) -> bytes:
    parts = [b"n" * rng.randint(5, 40), rng.randbytes(rng.randint(0, 2000))]
    return b"".join(struct.pack("<I", len(part)) + part for part in parts)


# Each workload's items, the width of their count, and the name of their list.
WORKLOADS: dict[str, tuple[Callable[[random.Random], bytes], int, str]] = {
    "Fixed": (fixed, 8, "blocks"),
    "Versioned": (versioned, 4, "records"),
    "Tagged": (tagged, 0, "events"),
    "Blobs": (blobs, 4, "entries"),
}


def make_input(name: str, megabytes: int) -> Path:
    item, width, _ = WORKLOADS[name]
    rng, body, count = random.Random(1), bytearray(), 0
    while len(body) < MB:
        body += item(rng)
        count += 1
    path = WORK / "input.bin"
    with path.open("wb") as out:
        out.write((count * megabytes).to_bytes(8, "little")[:width])
        out.writelines([body] * megabytes)
    return path


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def cost(runs: int, *words: str | Path) -> tuple[float, float]:
    """The least processor seconds of a `sniff` command, and its peak megabytes."""

    def once() -> tuple[float, float]:
        _, status, usage = os.wait4(subprocess.Popen([SNIFF, *words], stdout=subprocess.DEVNULL).pid, 0)
        if status:
            sys.exit(f"sniff {words} failed")
        return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / MB

    return min(once() for _ in range(runs))


def kaitai_seconds(name: str, path: Path) -> float:
    """The least processor seconds in which Kaitai's Python reads the exported workload from memory."""
    folder = WORK / name
    folder.mkdir(exist_ok=True)
    (folder / "root.sniff").write_text(f'import "{Path(SPEC).resolve()}"\n{name} workload\n')
    run(SNIFF, "export", folder / "root.sniff", "-o", folder / "spec.ksy")
    run("env", f"NODE_PATH={WORK}/node_modules", "node", ".ci/export/compile.cjs", folder)
    reader, data, times = importlib.import_module(f"{name}.reader").Root, path.read_bytes(), []
    for _ in range(3):
        gc.collect()
        start = time.process_time()
        value = reader.from_bytes(data)
        times.append(time.process_time() - start)
        del value
    return min(times)


def main() -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    run("cargo", "build", "--quiet", "--release", "-p", "sniff-tool")
    run("npm", "install", "--silent", "--prefix", WORK, "kaitai-struct-compiler@0.11.0", "js-yaml@4")
    run(
        sys.executable, "-m", "pip", "install", "--quiet", "--upgrade", "--target", WORK, "kaitaistruct==0.11"
    )
    sys.path.insert(0, str(WORK))

    # A child's peak memory starts at this process's, so this comes before Python reads anything.
    for name, (_, _, items) in WORKLOADS.items():
        for size in (10, 100):
            words = (SPEC, make_input(name, size), "--type", name)
            commands = {
                "dump one item": ("dump", *words, f"{items}[0]", "--json"),
                "dump --json": ("dump", *words, "--json"),
                "roundtrip": ("roundtrip", *words),
            }
            costs = (
                "{}: {:.3f} s, {:.0f} MB".format(what, *cost(3, *line)) for what, line in commands.items()
            )
            print(f"{name}, {size} MB", *costs, sep=" | ", flush=True)

    for name, (_, _, items) in WORKLOADS.items():
        path = make_input(name, 10)
        ours = cost(3, "dump", SPEC, path, "--type", name, f"{items}[0]", "--json")[0]
        theirs = kaitai_seconds(name, path)
        print(
            f"{name}, 10 MB | sniff {ours * 1000:.1f} ms | Kaitai {theirs * 1000:.0f} ms | {theirs / ours:.1f} times"
        )

    for spec in sorted(Path("formats").glob("*.sniff")):
        print(f"start-up with {spec}: {cost(20, 'check', spec)[0] * 1000:.1f} ms")


if __name__ == "__main__":
    main()
