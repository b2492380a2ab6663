from .support import FormatTest


def member(magic, name, data=b""):
    fields = {"magic": magic, "inode": len(name), "mode": 0o100644, "uid": 0, "gid": 0, "links": 1, "modified": 0}
    new = ["device_major", "device_minor", "special_major", "special_minor"]
    devices = dict.fromkeys(["device", "special_device"] if magic == "070707" else new, 0)
    return fields | devices | {"name": name, "data": data.hex()}


class Cpio(FormatTest):
    name = "cpio"

    def contents(self, file):
        self.assertEqual(self.call("cpio", "-i", "--quiet", "--only-verify-crc", feed=file).stderr, b"")
        names = self.tool("cpio", "-it", feed=file).decode().split()
        return [(name, self.tool("cpio", "-i", "--to-stdout", name, feed=file)) for name in names]

    def test_from_nothing_with_every_padding(self):
        files = [("n" * length, b"\xff" * length) for length in range(1, 6)]
        for magic in ("070701", "070702", "070707"):
            members = [member(magic, *file) for file in [*files, ("TRAILER!!!", b"")]]
            self.assertEqual(self.contents(self.pack({"members": members, "rest": ""})), files)

    def test_members_are_added_and_removed(self):
        self.put("secret", b"hidden")
        self.put("b", b"two")
        for kind in ("newc", "crc", "odc"):
            value = self.dump(self.tool("cpio", "-o", "-H", kind, feed=b"secret\nb\n"))
            del value["members"][0]
            value["members"].insert(1, member(value["members"][0]["magic"], "c", b"new"))
            for file in self.packs(value):
                self.assertEqual(self.contents(file), [("b", b"two"), ("c", b"new")])
                self.assertNotIn(b"hidden", file)

    def test_an_archive_needs_its_trailer(self):
        self.refuses({"members": [member("070701", "a")], "rest": ""}, "TRAILER!!!")
