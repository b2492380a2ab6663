#!/usr/bin/env python3
"""Times debug builds of 100 derived structs of 10 fields with sniff, binrw and deku.

Usage: benchmarks/build_time.py [ROUNDS]

The crates take turns, and the median round of each counts. Beside the time on the clock stands that of the CPUs,
which other work on the machine disturbs less. sniff is taken from the last commit, as users take it: Cargo builds
a path dependency incrementally, which is slower.
"""

import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent.as_uri()
STRUCTS = 100


@dataclass(frozen=True)
class Library:
    """How one library spells the same structs."""

    name: str
    dependency: str
    header: str
    attributes: str
    condition: str
    count: str
    round_trip: str


def sniff(name: str, features: str) -> Library:
    return Library(
        name,
        f'sniff-runtime = {{ git = "{REPOSITORY}", default-features = false, features = [{features}] }}',
        "use sniff_runtime::SniffBlock;",
        '#[derive(SniffBlock)] #[sniff(endian = "little")]',
        "#[sniff(if = version >= 5)]",
        "#[sniff(count = count)]",
        "TYPE::from_bytes(bytes).ok()?.to_bytes().ok()",
    )


LIBRARIES = [
    sniff("sniff, feature `derive`", '"std", "derive"'),
    sniff("sniff, default features", '"std", "macros"'),
    Library(
        "binrw 0.15",
        'binrw = "0.15"',
        "use binrw::{BinRead, BinWrite, io::Cursor};",
        "#[derive(BinRead, BinWrite)] #[brw(little)]",
        "#[br(if(version >= 5))]",
        "#[br(count = count)]",
        "let mut out = Cursor::new(Vec::new());"
        "TYPE::read(&mut Cursor::new(bytes)).ok()?.write(&mut out).ok()?; Some(out.into_inner())",
    ),
    Library(
        "deku 0.20, without `bits`",
        'deku = { version = "0.20", default-features = false, features = ["std"] }',
        "use deku::prelude::*;",
        '#[derive(DekuRead, DekuWrite)] #[deku(endian = "little")]',
        '#[deku(cond = "*version >= 5")]',
        '#[deku(count = "count")]',
        "TYPE::from_bytes((bytes, 0)).ok()?.1.to_bytes().ok()",
    ),
]


def source(library: Library, edit: int) -> str:
    """Each struct is read and written, so that its code is really compiled. An edit renames one field."""
    structs = (
        f"""
        {library.attributes}
        pub struct S{n} {{
            version: u32, flags{edit if n == 0 else ""}: u16, kind: u8, time: i64, scale: f32, position: [f32; 3],
            id: u64, {library.condition} cost: Option<u32>, count: u32, {library.count} items: Vec<u16>,
        }}
        pub fn round_trip_{n}(bytes: &[u8]) -> Option<Vec<u8>> {{ {library.round_trip.replace("TYPE", f"S{n}")} }}
        """
        for n in range(STRUCTS)
    )
    return library.header + "".join(structs)


def build(folder: Path) -> tuple[float, float]:
    """The seconds that `cargo build` takes, on the clock and on the CPUs."""

    def now() -> tuple[float, float]:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.monotonic(), usage.ru_utime + usage.ru_stime

    before = now()
    subprocess.run(["cargo", "build", "--quiet", "--target-dir", "target"], cwd=folder, check=True)
    after = now()
    return after[0] - before[0], after[1] - before[1]


def one_round(library: Library, folder: Path) -> list[float]:
    (folder / "src").mkdir(parents=True, exist_ok=True)
    package = '[package]\nname = "structs"\nversion = "0.0.0"\nedition = "2024"\n[workspace]\n'
    (folder / "Cargo.toml").write_text(f"{package}[dependencies]\n{library.dependency}\n")
    (folder / "src/lib.rs").write_text(source(library, 0))
    subprocess.run(["cargo", "fetch", "--quiet"], cwd=folder, check=True)
    shutil.rmtree(folder / "target", ignore_errors=True)
    clean = build(folder)
    (folder / "src/lib.rs").write_text(source(library, 1))
    return [*clean, *build(folder)]


def main() -> None:
    rounds = int(sys.argv[1]) if len(sys.argv) > 1 else 5
    with tempfile.TemporaryDirectory() as root:
        results = [
            [one_round(library, Path(root, str(index))) for index, library in enumerate(LIBRARIES)]
            for _ in range(rounds)
        ]
    print("| Library | Clean | Clean, CPU | After an edit | After an edit, CPU |\n|---|--:|--:|--:|--:|")
    for library, times in zip(LIBRARIES, zip(*results, strict=True), strict=True):
        medians = (f"{statistics.median(column):.1f} s" for column in zip(*times, strict=True))
        print(f"| {library.name} | {' | '.join(medians)} |")


if __name__ == "__main__":
    main()
