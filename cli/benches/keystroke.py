#!/usr/bin/env python3
"""Times a keystroke in the GBX spec, from the edit to its diagnostics, beside one `sniff check` of that spec.

Usage: cli/benches/keystroke.py SNIFF [ROUNDS]

The two take turns, and the median round of each counts. A burst of edits then shows how much stale work is dropped.
"""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

FORMATS = Path(__file__).resolve().parents[2] / "formats"
EDITED = FORMATS / "gbx" / "map.sniff"
BURST = 50


class Editor:
    """A session with one of the spec's files open."""

    def __init__(self, sniff: str) -> None:
        self.server = subprocess.Popen([sniff, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.text, self.version = EDITED.read_text(encoding="utf-8"), 0
        self.send("initialize", {"rootUri": FORMATS.as_uri(), "capabilities": {}}, id=1)
        self.send("textDocument/didOpen", {"textDocument": {"uri": EDITED.as_uri(), "version": 0, "text": self.text}})
        self.wait()

    def send(self, method: str, params: dict[str, Any], **more: int) -> None:
        assert self.server.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def press_key(self) -> None:
        """Adds a letter to the name of a record, which keeps the spec valid, so that every pass runs."""
        self.version += 1
        text = f"{self.text}\nTyped{'x' * self.version} {{ u8 field }}\n"
        document = {"uri": EDITED.as_uri(), "version": self.version}
        self.send("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})

    def wait(self) -> int:
        """Waits for the diagnostics of the latest text, and returns for how many texts there were any."""
        assert self.server.stdout
        count = 0
        while True:
            length = int(self.server.stdout.readline().split(b":")[1])
            params = json.loads(self.server.stdout.read(length + 2)).get("params", {})
            assert not params.get("diagnostics"), params
            count += "diagnostics" in params
            if params.get("version") == self.version:
                return count

    def type_and_wait(self, keys: int) -> tuple[float, int]:
        start = time.perf_counter()
        for _ in range(keys):
            self.press_key()
        count = self.wait()
        return time.perf_counter() - start, count


def check(sniff: str) -> float:
    start = time.perf_counter()
    subprocess.run([sniff, "check", FORMATS / "gbx.sniff"], check=True)
    return time.perf_counter() - start


def main(sniff: str, rounds: str = "30") -> None:
    editor = Editor(sniff)
    times = [(editor.type_and_wait(1)[0], check(sniff)) for _ in range(int(rounds))]
    key, whole = (statistics.median(column) for column in zip(*times, strict=True))
    print(f"keystroke {key * 1000:.1f} ms, sniff check {whole * 1000:.1f} ms, ratio {key / whole:.2f}")
    seconds, count = editor.type_and_wait(BURST)
    print(f"{BURST} keystrokes at once: {seconds * 1000:.1f} ms, with diagnostics for {count} of them")
    editor.server.communicate()


if __name__ == "__main__":
    main(*sys.argv[1:])
