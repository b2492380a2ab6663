"""What the tests of the shipped specs share. `SNIFF` names the command, or the example `both`."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

SNIFF = os.path.abspath(os.environ["SNIFF"])
FORMATS = Path(__file__).resolve().parents[3] / "formats"


def bare(value):
    """A dump without its layout."""
    if isinstance(value, dict):
        return {key: bare(item) for key, item in value.items() if key != "$layout"}
    return [bare(item) for item in value] if isinstance(value, list) else value


class FormatTest(unittest.TestCase):
    """The tests of the spec that `name` names. Each has an empty `folder`, in which programs run."""

    name = ""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def call(self, *command, feed=b""):
        words = [str(word) for word in command]
        alone = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "LC_ALL": "C.UTF-8", "TZ": "UTC"}
        env = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")} | alone
        return subprocess.run(words, cwd=self.folder, env=env, input=feed, capture_output=True, check=False)

    def tool(self, *command, feed=b""):
        """The output of a program, which must succeed."""
        done = self.call(*command, feed=feed)
        self.assertEqual(done.returncode, 0, done.stderr.decode(errors="replace")[:2000])
        return done.stdout

    def put(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    def packing(self, value):
        source = self.put(".value", json.dumps(value).encode())
        return SNIFF, "pack", FORMATS / f"{self.name}.sniff", source, "-o", "-"

    def dumping(self, file):
        return SNIFF, "dump", FORMATS / f"{self.name}.sniff", self.put(".file", file), "--json"

    def pack(self, value):
        return self.tool(*self.packing(value))

    def dump(self, file):
        """The value of a file, which must pack back to the same bytes."""
        value = json.loads(self.tool(*self.dumping(file)))
        self.assertTrue(self.pack(value) == file, "the file does not come back byte for byte")
        return value

    def packs(self, value):
        """The files that a value gives with its layout and without. Both must read back."""
        files = [self.pack(value), self.pack(bare(value))]
        for file in files:
            self.dump(file)
        return files

    def refuses(self, given, *words):
        """Asserts that a file, or a value, is refused in these words."""
        done = self.call(*(self.dumping(given) if isinstance(given, bytes) else self.packing(given)))
        said = done.stderr.decode(errors="replace")
        self.assertEqual(done.returncode, 1, said)
        for word in words:
            self.assertIn(word, said)
