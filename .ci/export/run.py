"""Exports every case and shipped spec, compiles them, and reads files with both sniff and Kaitai.

Usage: run.py WORK_FOLDER [CASES.toml...]
"""

import io
import json
import os
import re
import runpy
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from compare import Comparer, Difference, camel
from kaitaistruct import KaitaiStream  # type: ignore

HERE = Path(__file__).parent
SNIFF = os.environ["SNIFF"]


@dataclass
class Subject:
    """A spec, and the files to read with it."""

    name: str
    spec: Path
    files: list[Path]
    args: list[str] = field(default_factory=list)
    # What the export must warn of. With nothing, it must leave nothing out.
    loses: list[str] | None = None
    # Whether the export has warned that it reads some files otherwise than the spec.
    may_differ: bool = False


def to_bytes(text: str) -> bytes:
    """Decodes the cases' notation: hex, 'text' and hex*count."""
    words = [(word, *word.partition("*")) for word in re.findall(r"'[^']*'|\S+", text)]
    return b"".join(
        w[1:-1].encode() if w[0] == "'" else bytes.fromhex(h) * int(n or 1) for w, h, _, n in words
    )


def cases(work: Path, lists: list[Path]) -> Iterator[Subject]:
    """Writes out each case that `check` accepts."""
    for path in lists:
        for name, case in tomllib.loads(path.read_text()).items():
            # The dump of a `plain` format does not name the arms.
            if "error_lines" in case or "ksy" in case or "format case plain" in case["spec"]:
                continue
            folder = work / f"{path.stem}-{name}"
            folder.mkdir()
            for file, text in {"case.sniff": case["spec"], **case.get("files", {})}.items():
                (folder / file).write_bytes(text.encode())
            inputs = [same["bytes"] for same in case.get("same", [])] + case.get("inputs", [])
            files = [folder / f"{index}.bin" for index in range(len(inputs))]
            for file, text in zip(files, inputs):
                file.write_bytes(to_bytes(text))
            loses = case.get("loses", []) if path.parent == HERE else None
            yield Subject(folder.name, folder / "case.sniff", files, case.get("args", []), loses)


def shipped(work: Path) -> Iterator[Subject]:
    """Each shipped spec, with its fuzzing seed and the files that have its extension."""
    folders = [Path("docs")]
    if "SNIFF_DATA" in os.environ:
        folders += [Path(os.environ["SNIFF_DATA"], name) for name in ("gbx", "kaitai/samples")]
    files = sorted(file for folder in folders for file in folder.rglob("*.*"))
    for spec in sorted(Path("formats").glob("*.sniff")):
        (work / spec.stem).mkdir()
        seed = work / spec.stem / "seed.bin"
        sniff("pack", spec, f"fuzz/seeds/{spec.stem}.json", "-o", seed)
        samples = [file for file in files if file.suffix.lower() == f".{spec.stem}"]
        yield Subject(spec.stem, spec, [seed, *samples])


def sniff(*args: str | Path) -> subprocess.CompletedProcess[str]:
    """Runs a command that must succeed."""
    done = subprocess.run([SNIFF, *args], capture_output=True, text=True, check=False)
    if done.returncode:
        raise Difference(f"sniff {args[0]} failed: {done.stderr}")
    return done


def export(subject: Subject, folder: Path) -> None:
    """Writes the `.ksy`, and checks the warnings."""
    lines = sniff("export", subject.spec, "-o", folder / "spec.ksy").stderr.splitlines()
    warnings = " ".join(line for line in lines if "Kaitai cannot" in line)
    subject.may_differ = "as the file has it" in warnings or "fails on such a file" in warnings
    if subject.loses is not None and (
        bool(warnings) != bool(subject.loses) or not all(w in warnings for w in subject.loses)
    ):
        raise Difference(f"wanted warnings of {subject.loses}, got: {warnings}")


def compare(subject: Subject, folder: Path) -> Comparer:
    """Reads each file both ways."""
    if (folder / "error.txt").exists():
        raise Difference(f"the compiler refuses it: {(folder / 'error.txt').read_text()}")
    ksy = json.loads((folder / "spec.json").read_text())
    comparer = Comparer(ksy)
    reader: Any = runpy.run_path(str(folder / "reader.py"))[camel(ksy["meta"]["id"])]
    options = list(zip(subject.args[::2], subject.args[1::2]))
    for name in (value for option, value in options if option == "--type"):
        reader = next(getattr(reader, c) for c, kind in comparer.types.items() if kind["-orig-id"] == name)
    inputs = [json.loads(value.split("=")[1]) for option, value in options if option == "--set"]
    if not options:
        inputs = [False for param in ksy.get("params", []) if "Start with false" in param.get("doc", "")]
    for file in subject.files:
        want = json.loads(sniff("dump", subject.spec, file, "--json", *subject.args).stdout)
        try:
            comparer.value(want, reader(*inputs, KaitaiStream(io.BytesIO(file.read_bytes()))), file.name)
        except (Difference, EOFError, UnicodeError):
            if not subject.may_differ:
                raise
            comparer.left_out += 1
    return comparer


def main() -> int:
    """Gives the exit status."""
    work, chosen = Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]]
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir()
    subjects = list(cases(work, chosen or [*sorted(Path("cases").glob("*.toml")), HERE / "cases.toml"]))
    subjects += [] if chosen else shipped(work)
    failures: dict[str, Exception] = {}
    for subject in subjects:
        try:
            export(subject, work / subject.name)
        except Difference as error:
            failures[subject.name] = error
    exported = [subject for subject in subjects if subject.name not in failures]
    subprocess.run(["node", HERE / "compile.cjs", *(work / subject.name for subject in exported)], check=True)
    comparers = []
    for subject in exported:
        try:
            comparers.append(compare(subject, work / subject.name))
        except Exception as error:  # noqa: BLE001 (a generated reader may raise anything)
            failures[subject.name] = error
    for name, failure in failures.items():
        print(f"{name}: {type(failure).__name__}: {failure}")
    files = sum(len(subject.files) for subject in subjects)
    same, left_out = sum(c.compared for c in comparers), sum(c.left_out for c in comparers)
    print(
        f"{len(subjects)} specs, {files} files: {same} values agree, {left_out} left out, {len(failures)} specs fail"
    )
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
