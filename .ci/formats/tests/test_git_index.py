from .support import FormatTest

TIMES = ["changed_seconds", "changed_nanoseconds", "modified_seconds", "modified_nanoseconds"]
STAT = dict.fromkeys([*TIMES, "device", "inode", "uid", "gid", "size"], 0) | {"mode": "File"}


class GitIndex(FormatTest):
    name = "git_index"

    def setUp(self):
        super().setUp()
        self.tool("git", "init", "-q", "--template=")
        self.blob = self.tool("git", "hash-object", "-w", "--stdin").decode().strip()

    def entry(self, path):
        flags = {"assume_unchanged": False, "is_extended": False, "stage": 0}
        return {"stat": STAT, "object": self.blob, **flags, "path": path}

    def made(self, *command):
        for path in ("d/a", "d/b" + "b" * 200, "e"):
            self.put(path, b"")
        self.tool("git", "add", "d", "e")
        self.tool("git", *command)
        return self.dump((self.folder / ".git/index").read_bytes())

    def paths(self, file):
        self.put(".git/index", file)
        self.tool("git", "fsck", "--strict")
        return self.tool("git", "ls-files").decode().split()

    def test_from_nothing_with_every_padding_and_a_length_that_does_not_fit(self):
        for lengths in ([], range(1, 10), [4094, 4095, 4096]):
            paths = ["p" * length for length in lengths]
            value = {"version": 2, "entries": [self.entry(path) for path in paths], "extensions": []}
            self.assertEqual(self.paths(self.pack(value)), paths)

    def test_entries_are_added_and_removed(self):
        value = self.made("status")
        value["entries"][1:2] = [self.entry("d/c"), self.entry("d/d")]
        for file in self.packs(value):
            self.assertEqual(self.paths(file), ["d/a", "d/c", "d/d", "e"])

    def test_version_4(self):
        value = self.made("update-index", "--index-version", "4")
        value["entries"][1]["suffix"] = "c"
        value["entries"][2]["drop"] = 3
        self.assertEqual(self.paths(self.pack(value)), ["d/a", "d/c", "e"])

    def test_entries_out_of_order_are_refused(self):
        self.refuses({"version": 2, "entries": [self.entry("b"), self.entry("a")], "extensions": []}, "entries[1]")

    def test_cached_trees_do_not_outlive_their_entries(self):
        value = self.made("write-tree")
        value["entries"][2]["path"] = "f"
        self.refuses(value, "extensions[0].made_for_entries")
        self.assertEqual(self.paths(self.pack(value | {"extensions": []}))[2], "f")
