"""Compiles the Rust of `.ksy` files, and compares what it reads and writes with the interpreter."""

import argparse
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parents[2]
# One in this many of each group makes the sample.
STRIDES = {"cases": 16, "samples": 6, "gallery": 24}

MANIFEST = """\
[workspace]

[package]
name = "kaitai-generated"
edition = "2024"

[dependencies]
serde_json = {{ version = "1", features = ["float_roundtrip"] }}
sniff-runtime = {{ path = {runtime}, default-features = false, features = ["encodings", "serde", "std", "zlib"] }}

[profile.dev]
debug = false
incremental = false

[lints.rust]
warnings = "deny"
dead_code = "allow"
"""

Case = dict[str, Any]


class Project:
    """A crate whose program reads the cases, and whose example holds the gallery."""

    def __init__(self, sniff: Path, data: Path, folder: Path) -> None:
        self.sniff, self.data, self.folder = sniff, data, folder

    def run_sniff(self, command: str, case: Case, *rest: Path | str) -> subprocess.CompletedProcess[bytes]:
        imports = self.data / ("gallery" if case["ksy"].startswith("gallery") else "formats/ks_path")
        line = [self.sniff, command, self.data / case["ksy"], "-I", imports, *rest]
        return subprocess.run(line, capture_output=True, check=False)

    def modules(self, cases: list[Case]) -> tuple[str, list[Case]]:
        """The `mod` lines of the specs that sniff accepts, and those cases."""
        lines, accepted = "", []
        for case in cases:
            out = self.folder / "generated" / case["id"]
            if self.run_sniff("gen", case, "--serde", "-o", out).returncode == 0:
                source = out / f"{Path(case['ksy']).stem}.rs"
                lines += f"mod k_{case['id']} {{ include!({json.dumps(str(source))}); }}\n"
                accepted.append(case)
        return lines, accepted

    def cargo(self, *arguments: str) -> None:
        environment = {**os.environ, "CARGO_TARGET_DIR": str(self.folder / "target")}
        subprocess.run(["cargo", *arguments, "--quiet"], cwd=self.folder, env=environment, check=True)

    def build(self, cases: list[Case], gallery: list[Case]) -> list[Case]:
        for name in ("src", "examples"):
            (self.folder / name).mkdir(parents=True, exist_ok=True)
        (self.folder / "Cargo.toml").write_text(MANIFEST.format(runtime=json.dumps(str(REPOSITORY / "runtime"))))
        shutil.copy(REPOSITORY / "Cargo.lock", self.folder)
        shutil.copy(Path(__file__).with_name("main.rs"), self.folder / "src")
        lines, cases = self.modules(cases)
        roots = "".join(f"    k_{case['id']} {root_of(case)},\n" for case in cases)
        (self.folder / "src/readers.rs").write_text(f"{lines}readers! {{\n{roots}}}\n")
        lines, gallery = self.modules(gallery)
        (self.folder / "examples/gallery.rs").write_text(f"{lines}fn main() {{}}\n")
        self.cargo("build")
        self.cargo("check", "--example", "gallery")
        print(f"gallery specs whose Rust compiles: {len(gallery)}")
        return cases

    def difference(self, case: Case) -> str | None:
        file = self.data / case["data"]
        program: list[str | Path] = [self.folder / "target/debug/kaitai-generated", f"k_{case['id']}", file]
        generated = subprocess.run(program, capture_output=True, check=False)
        interpreted = self.run_sniff("dump", case, file, "--json")
        if generated.returncode != interpreted.returncode:
            return f"only one fails: {(generated.stderr + interpreted.stderr).decode()[:300]}"
        if interpreted.returncode != 0:
            return None
        if json.loads(generated.stdout) != json.loads(interpreted.stdout):
            return "their JSON differs"
        dumped, packed = self.folder / "dumped.json", self.folder / "packed.bin"
        dumped.write_bytes(generated.stdout)
        done = self.run_sniff("pack", case, dumped, "-o", packed)
        if done.returncode != 0 or packed.read_bytes() != file.read_bytes():
            return f"`pack` does not give the file back: {done.stderr.decode()[:300]}"
        return None


def root_of(case: Case) -> str:
    return "".join(word.capitalize() for word in Path(case["ksy"]).stem.split("_"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("sniff", "data", "folder"):
        parser.add_argument(name, type=lambda text: Path(text).resolve())
    parser.add_argument("--all", action="store_true", help="take every spec, rather than a sample")
    arguments = parser.parse_args()
    groups = json.loads((arguments.data / "cases.json").read_bytes())
    groups["samples"] = json.loads((arguments.data / "samples/cases.json").read_bytes())["cases"]
    chosen = {name: groups[name][:: 1 if arguments.all else stride] for name, stride in STRIDES.items()}

    project = Project(arguments.sniff, arguments.data, arguments.folder)
    cases = project.build(chosen["cases"] + chosen["samples"], chosen["gallery"])
    differences = [f"{case['id']}: {found}" for case in cases if (found := project.difference(case))]
    print(*differences, f"files on which both engines agree: {len(cases) - len(differences)}/{len(cases)}", sep="\n")
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
