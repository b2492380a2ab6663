"""Archives from real writers come back byte for byte, and those writers' own readers accept them once edited."""

import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

SNIFF = os.environ["SNIFF"]
SPEC = Path("formats/zip.sniff").resolve()
FILES = {"notes.txt": b"a line of text\n" * 40, "empty": b"", "sub/é.bin": bytes(range(256))}


def run(*command: str | Path, folder: Path | None = None, feed: bytes = b"") -> bytes:
    """The standard output of a command that must succeed."""
    return subprocess.run(command, cwd=folder, input=feed, stdout=subprocess.PIPE, check=True).stdout


class Pipe(io.BytesIO):
    """A sink that cannot seek, which makes zipfile write data descriptors."""

    def seek(self, offset: int, whence: int = 0) -> int:
        raise OSError


def by_python(method: int, sink: io.BytesIO, zip64: bool = False) -> bytes:
    with zipfile.ZipFile(sink, "w", method) as archive:
        archive.comment = b"a comment"
        for name, content in FILES.items():
            with archive.open(name, "w", force_zip64=zip64) as entry:
                entry.write(content)
    return sink.getvalue()


def archives(scratch: Path) -> Iterator[tuple[str, bytes]]:
    """Each writer's name for its options, and what it makes of FILES."""
    for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        for zip64 in (False, True):
            for sink in (io.BytesIO, Pipe):
                yield f"zipfile, method {method}, ZIP64 {zip64}, {sink.__name__}", by_python(method, sink(), zip64)

    tree, output = scratch / "tree", scratch / "made.zip"
    for name, content in FILES.items():
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / name).write_bytes(content)
    commands = [
        *(f"zip -qr {option} {output} ." for option in ("-9", "-0", "-fz", "-fd", "-z")),
        f"zip -qr - . | cat > {output}",
        f"jar cf {output} .",
        f"jar cf0 {output} .",
        f"git init -q && git add . && git archive -o {output} $(git write-tree)",
        f"git -c core.bigFileThreshold=1 archive -o {output} $(git write-tree)",
    ]
    for command in commands:
        name = command.replace(str(output), "FILE")
        if not shutil.which(command.split()[0]):
            print(f"skipped, as the program is missing: {name}")
            continue
        output.unlink(missing_ok=True)
        run("sh", "-c", command, folder=tree, feed=b"a comment\n")
        yield name, output.read_bytes()


def without_layout(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: without_layout(inner) for key, inner in value.items() if key != "$layout"}
    return [without_layout(inner) for inner in value] if isinstance(value, list) else value


def contents(path: Path) -> dict[str, bytes]:
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def check(path: Path) -> None:
    """Writes an archive back, then renames and grows one entry, removes one and adds one."""
    run(SNIFF, "roundtrip", SPEC, path)
    value, wanted = json.loads(run(SNIFF, "dump", SPEC, path, "--json")), contents(path)
    entries = {entry["name"]: entry for entry in value["entries"]}
    grown = wanted.pop("notes.txt") + bytes(range(200))
    entries["notes.txt"].update(name="a longer name.txt", data=grown.hex())
    value["entries"].remove(entries["empty"])
    value["entries"].insert(0, without_layout(entries["empty"]) | {"name": "new", "data": b"new".hex()})
    del wanted["empty"]
    wanted |= {"a longer name.txt": grown, "new": b"new"}
    for edited in (value, without_layout(value)):
        run(SNIFF, "pack", SPEC, "-", "-o", path, feed=json.dumps(edited).encode())
        assert contents(path) == wanted
        if shutil.which("unzip"):
            run("unzip", "-tq", path)


def main() -> int:
    failed = 0
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "archive.zip")
        for name, archive in archives(Path(scratch)):
            path.write_bytes(archive)
            try:
                check(path)
                print(f"ok: {name}")
            except (AssertionError, subprocess.CalledProcessError, zipfile.BadZipFile) as error:
                failed += 1
                print(f"FAILED: {name}: {error!r}")
    return min(failed, 1)


if __name__ == "__main__":
    sys.exit(main())
