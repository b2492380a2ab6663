from random import Random

from .support import FormatTest


class GitPack(FormatTest):
    name = "git_pack"

    def setUp(self):
        super().setUp()
        self.tool("git", "init", "-q", "--template=")

    def blobs(self, file):
        pack = self.put(".git/objects/pack/pack-a.pack", file)
        self.tool("git", "index-pack", "--strict", pack)
        rows = [line.split() for line in self.tool("git", "verify-pack", "-v", pack).decode().splitlines()]
        return [self.tool("git", "cat-file", "blob", row[0]) for row in rows if len(row[0]) == 40]

    def with_a_delta(self, *options):
        base = Random(1).randbytes(2000)
        blobs = [base + b"more", base]
        names = b"".join(self.tool("git", "hash-object", "-w", "--stdin", feed=blob) for blob in blobs)
        return blobs, self.dump(self.tool("git", "pack-objects", "-q", "--stdout", *options, feed=names))

    def test_from_nothing_across_each_width_of_a_size(self):
        for sizes in ([], [0, 15, 16, 2047, 2048]):
            blobs = [b"x" * size for size in sizes]
            self.assertEqual(self.blobs(self.pack({"objects": [{"blob": blob.hex()} for blob in blobs]})), blobs)

    def test_a_delta_follows_its_base_across_each_width_of_a_distance(self):
        (base, other), value = self.with_a_delta("--delta-base-offset")
        for size in (1, 17000):
            between = Random(2).randbytes(size)
            objects = [value["objects"][0], {"blob": between.hex()}, value["objects"][1]]
            objects[2]["offset_delta"]["base"] = 2
            for file in self.packs(value | {"objects": objects}):
                self.assertEqual(self.blobs(file), [base, between, other])

    def test_a_delta_without_its_base_is_refused(self):
        _, value = self.with_a_delta("--delta-base-offset")
        self.refuses(value | {"objects": value["objects"][1:]}, "objects[0]")
        self.refuses(value | {"objects": [{"blob": "00"}, value["objects"][1]]}, "base_size")

    def test_a_named_delta_is_removed(self):
        blobs, value = self.with_a_delta()
        self.assertIn("named_delta", value["objects"].pop())
        for file in self.packs(value):
            self.assertEqual(self.blobs(file), blobs[:1])
