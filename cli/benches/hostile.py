#!/usr/bin/env python3
"""Measure how soon bad input is refused under a cap of 512 MB, and how the cost of a spec grows with its size.

Run it from the root of the repository, on Linux. The limits are the default ones.
"""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

WORK = Path("target/hostile").resolve()
SNIFF = Path("target/release/sniff").resolve()
HUGE = b"\xff" * 8

# Each block repeats one byte 128 KiB times.
ZSTD_BOMB = bytes.fromhex("28b52ffd 00 38" + "02001030" * 20000)
FORK = "Node n\nNode { u8 a; u8 b; if a != 0 { at a { Node left }; at b { Node right } } }"
DOUBLING = "".join(f"R{n} {{ for i in 0..2 as parts {{ R{n + 1} part }} }}\n" for n in range(60))

BAD_DATA = {
    "a huge count": ("u64 n\nfor i in 0..n as items { u8 a; u8 b; u8 c }", HUGE),
    "a huge size": ("byte data[u64]", HUGE),
    "a product that overflows": ("u64 a\nu64 b\nbyte data[a * b * b]", HUGE * 2),
    "nesting a million deep": ("Node n\nNode { bool more; if more { Node next } }", b"\1" * 1_000_000),
    "elements of no size": ("u8 size\nfor i in 0..4000000000 as items: byte data[size]", b"\0"),
    "empty records that double": (f"R0 r\n{DOUBLING}R60 {{}}", b""),
    "a pointer cycle": ("Node n\nNode { u8 a; if a != 0 { at a { Node next } } }", b"\1\1"),
    "pointers that fan out": (FORK, bytes(2 * (n // 2) for n in range(2, 200)) + b"\0\0"),
    "a stream that claims gigabytes": ("u64 n\nwithin .. through lz4(n): byte data[..]", HUGE + b"\x10\0"),
    "a stream that yields gigabytes": ("within .. through zstd: byte data[..]", ZSTD_BOMB),
    "a cut last record": ("loop as items { u8 a; u16 b; u32 c }", b"\1" * 8),
}


def each(line: str) -> Callable[[int], str]:
    return lambda count: "".join(line.replace("#", str(n)) + "\n" for n in range(count))


LARGE_SPECS: dict[str, Callable[[int], str]] = {
    "fields.sniff": each("u32 a#\nu8 n#\nbyte data#[n#]"),
    "records.sniff": each("R# { u32 version; if version > 1 { u8 a }; utf8 name[u8] }"),
    "versions.sniff": lambda count: "u32 version\n" + each("if version > #: u8 a#")(count),
    "arms.sniff": lambda count: "u32 tag\nmatch tag as body:\n" + each("  # as arm# { u8 a; u8 b }")(count),
    "loops.sniff": each("u8 n#\nfor i in 0..n# as list# { u8 a; u8 b }"),
    "offsets.sniff": each("u32 offset#\nat offset#: u8 a#"),
    "mistakes.sniff": each("Unknown# a#\nu8 b# c d\nR# { u8 a }"),
    "types.ksy": lambda count: "meta: {id: a}\ntypes:\n" + each("  t#: {seq: [{id: a, type: u1}]}")(count),
}


def cost(cap: str, *words: str) -> tuple[int, float, int]:
    """The exit status of a `sniff` command, its processor seconds and its peak megabytes."""
    command = ["sh", "-c", f'ulimit -v {cap} && exec "$0" "$@"', str(SNIFF), *words]
    child = subprocess.Popen(command, cwd=WORK, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    return os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024


def refusals() -> bool:
    """Each input comes alone, and with 14 MB of zeros after it, which earn a budget far beyond the cap."""
    statuses: set[int] = set()
    for name, (spec, data) in BAD_DATA.items():
        (WORK / "a.sniff").write_text(f"endian little\n{spec}")
        for padding in (0, 14_000_000):
            (WORK / "a.bin").write_bytes(data + bytes(padding))
            commands = (["dump"], ["dump", "--json"], ["dump", "--all"], ["roundtrip"])
            costs = [cost("524288", *command, "a.sniff", "a.bin") for command in commands]
            exits, seconds, megabytes = zip(*costs, strict=True)
            statuses.update(exits)
            print(f"{name}, padded by {padding}: exits {exits}, {max(seconds):.2f} s, {max(megabytes)} MB")
    return statuses == {1}


def growth() -> None:
    for name, spec in LARGE_SPECS.items():
        for command in (["check"], ["gen", "-o", "out"]):
            costs = []
            for count in (300, 3000):
                (WORK / name).write_text(spec(count))
                costs.append(min(cost("unlimited", *command, name) for _ in range(3)))
            (_, small, little), (_, large, much) = costs
            print(f"{command[0]} {name}: {small:.2f} s to {large:.2f} s, {little} MB to {much} MB")


if __name__ == "__main__":
    WORK.mkdir(parents=True, exist_ok=True)
    subprocess.run(["cargo", "build", "--quiet", "--release", "-p", "sniff-tool"], check=True)
    # A child's peak memory starts at this process's, so the large inputs come last.
    growth()
    sys.exit(0 if refusals() else "an input was not refused")
