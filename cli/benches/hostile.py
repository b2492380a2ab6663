#!/usr/bin/env python3
"""Measure how soon bad input is refused under a cap of 512 MB, and how the cost of a spec grows with its size.

Run it from the root of the repository, on Linux. The limits are the default ones. With arguments, it only grows the
specs of those names.
"""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

WORK = Path("target/hostile").resolve()
SNIFF = Path("target/release/sniff").resolve()
HUGE = b"\xff" * 8

FEW, MANY = 500, 5000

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


def each(line: str, head: str = "", foot: str = "") -> Callable[[int], str]:
    """A spec that says `line` once for each part, with `#` for the part's number and `@` for the next."""

    def spec(count: int) -> str:
        return (
            head
            + "".join(line.replace("#", str(n)).replace("@", str(n + 1)) + "\n" for n in range(count))
            + foot
        )

    return spec


def both(*parts: Callable[[int], str]) -> Callable[[int], str]:
    return lambda count: "".join(part(count) for part in parts)


def tenth(spec: Callable[[int], str]) -> Callable[[int], str]:
    """For what a limit keeps under 500 parts."""
    return lambda count: spec(count // 10 - 1)


def nested(count: int) -> str:
    """Towers of `if`s, 50 deep."""
    tower = "".join(f"if tag > {level} {{ u8 a#_{level}; " for level in range(50)) + "}" * 50
    return each(tower, "u32 tag\n")(count // 50)


def imports(count: int) -> str:
    for n in range(count):
        (WORK / f"part{n}.sniff").write_text(f"R{n} {{ u8 a; u8 b }}\n")
    return each('import "part#.sniff"')(count) + each("R# r#")(count)


SEQ = "meta: {id: a, endian: le}\nseq:\n"
SWITCH = each(
    "      #: t#", SEQ + "- {id: tag, type: u2}\n- id: body\n  type:\n    switch-on: tag\n    cases:\n"
)
TYPES = each("  t#: {seq: [{id: a, type: u1}]}", "types:\n")

LARGE_SPECS: dict[str, Callable[[int], str]] = {
    "fields.sniff": each("u8 a#"),
    "counted.sniff": each("u8 n#\nbyte data#[n#]"),
    "records.sniff": each("R# r#\nR# { u32 version; if version > 1 { u8 a }; utf8 name[u8] }"),
    "versions.sniff": each("if version > #: u8 a#", "u32 version\n"),
    "flags.sniff": each("bool has#\nif has#: u8 a#"),
    "chain.sniff": tenth(each("else if tag == @: u8 a@", "u32 tag\nif tag == 0: u8 a0\n")),
    "nested.sniff": nested,
    "arms.sniff": each("  #: u8 a#", "u32 tag\nmatch tag as body:\n"),
    "tries.sniff": each("  as arm# { u16 = #; u8 a }", "try as body:\n"),
    "members.sniff": each("  M# = #", "Kind kind\nenum Kind: u16:\n"),
    "lets.sniff": each("u8 a#\nlet b# = a# + 1\nassert b# > 1"),
    "bits.sniff": each("bits u8 { u4 a#; u4 b# }"),
    "loops.sniff": each("u8 n#\nfor i in 0..n# as list# { u8 a; u8 b }"),
    "regions.sniff": each("u8 size#\nwithin size#: byte data#[..]"),
    "offsets.sniff": each("u32 offset#\nat offset#: u8 a#"),
    "checksums.sniff": each("u8 a#\nu32 sum# = crc32(a#)"),
    "context.sniff": each("R# r#\nR# { if version > #: u8 a }", "u32 version\n"),
    "sides.sniff": both(each("  u8 a#", "bool old\nif old:\n"), each("  u8 b#", "else:\n")),
    "tests.sniff": tenth(
        both(each("bool has@", "bool has0\n"), each("else if has@: u8 a@", "if has0: u8 a0\n"))
    ),
    "kinds.sniff": both(
        each("  Kind::M#: u8 a#", "Kind kind\nmatch kind as body:\n"), each("  M#", "enum Kind: u16:\n")
    ),
    "running.sniff": each("u8 a#\nlet sum@ = sum# + a#", "let sum0 = 0\n"),
    "constants.sniff": each("const C# = 1\ntype t# = u8\nt# a#[C#]"),
    "exports.sniff": both(each("byte data#[header.n#]", "Header header\n"), each("  u8 n#", "Header:\n")),
    "inputs.sniff": both(each("u8 n#", foot="Inner inner\n"), each("  byte data#[n#]", "Inner:\n")),
    "later.sniff": each("u8 size# = sizeof(a#)\nu8 a#"),
    "keys.sniff": each("u16 key#\nref names[key#]: utf8 name#[u8]", "table names from 1 new 0\n"),
    "imports.sniff": imports,
    "mistakes.sniff": each("Unknown# a#\nu8 b# c d\nR# { u8 a }"),
    "fields.ksy": each("- {id: a#, type: u1}", SEQ),
    "counted.ksy": each("- {id: n#, type: u1}\n- {id: data#, size: n#}", SEQ),
    "versions.ksy": each("- {id: a#, type: u1, if: version > #}", SEQ + "- {id: version, type: u4}\n"),
    "types.ksy": both(each("- {id: a#, type: t#}", SEQ), TYPES),
    "switch.ksy": both(SWITCH, TYPES),
    "members.ksy": each("    #: m#", SEQ + "- {id: a, type: u2, enum: kind}\nenums:\n  kind:\n"),
    "sums.ksy": both(each("- {id: a#, type: u1}", SEQ), each("  v#: {value: a# + 1}", "instances:\n")),
    "parents.ksy": both(
        each("- {id: a#, type: t#}", SEQ + "- {id: n, type: u1}\n"),
        each("  t#: {seq: [{id: a, size: _parent.n}, {id: b, type: u1}]}", "types:\n"),
    ),
    "values.ksy": each("  v#: {value: a + #}", SEQ + "- {id: a, type: u1}\ninstances:\n"),
    "offsets.ksy": each("  v#: {pos: a + #, type: u1}", SEQ + "- {id: a, type: u1}\ninstances:\n"),
}


def cost(cap: str, *words: str) -> tuple[int, float, int]:
    """The exit status of a `sniff` command, its processor seconds, up to 20, and its peak megabytes."""
    command = ["sh", "-c", f'ulimit -v {cap} && ulimit -t 20 && exec "$0" "$@"', str(SNIFF), *words]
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


def save(name: str, count: int) -> None:
    """Writes a spec, and a copy whose last byte-sized field is wider."""
    text = LARGE_SPECS[name](count)
    narrow, wide = ("u1", "u2") if name.endswith(".ksy") else ("u8", "u16")
    (WORK / name).write_text(text)
    (WORK / "new" / name).write_text(wide.join(text.rsplit(narrow, 1)))


def growth(name: str) -> None:
    commands = [
        ["check", name],
        ["gen", name, "-o", "out"],
        ["doc", name],
        ["diff", name, f"new/{name}", "-I", "."],
    ]
    commands += [] if name.endswith(".ksy") else [["export", name], ["fmt", "--check", name]]
    costs = []
    for count in (FEW, MANY):
        save(name, count)
        costs.append([cost("unlimited", *command) for command in commands])
    for command, (_, small, little), (status, large, much) in zip(commands, *costs, strict=True):
        figures = f"{small:.3f} s to {large:.3f} s ({large / small:.0f} times), {little} MB to {much} MB"
        print(f"{command[0]} {name}: {figures}, exit {status}", flush=True)


if __name__ == "__main__":
    (WORK / "new").mkdir(parents=True, exist_ok=True)
    subprocess.run(["cargo", "build", "--quiet", "--release", "-p", "sniff-tool"], check=True)
    # A child's peak memory starts at this process's, so the large inputs come last.
    for chosen in sys.argv[1:] or LARGE_SPECS:
        growth(chosen)
    sys.exit(0 if sys.argv[1:] or refusals() else "an input was not refused")
