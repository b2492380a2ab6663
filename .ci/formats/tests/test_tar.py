import io
import tarfile

from .support import FormatTest


def member(name, data=b"", **more):
    fields = {"name": name, "mode": 0o644, "uid": 0, "gid": 0, "modified": 10**9, "kind": "File", "link": ""}
    return fields | {"dialect": "Gnu", "user": "", "group": "", "data": data.hex()} | more


def made(form, *names):
    with tarfile.open(fileobj=(out := io.BytesIO()), mode="w", format=form) as archive:
        for name in names:
            info = tarfile.TarInfo(name)
            info.size = len(name.encode())
            archive.addfile(info, io.BytesIO(name.encode()))
    return out.getvalue()


class Tar(FormatTest):
    name = "tar"

    def opened(self, file):
        """The members that `tarfile` finds, on whose names GNU tar must agree."""
        with tarfile.open(fileobj=io.BytesIO(file), errorlevel=2) as archive:
            found = [(m, archive.extractfile(m).read() if m.isreg() else b"") for m in archive]
        listed = self.tool("tar", "-tf", self.put("a.tar", file)).decode().split()
        self.assertEqual(listed, [info.name for info, _ in found])
        return found

    def contents(self, file):
        return [(info.name, data) for info, data in self.opened(file)]

    def test_from_nothing(self):
        self.assertEqual(self.pack({"members": []}), bytes(1024))
        members = [member("a", b"one"), member("b", bytes(513), dialect="Posix", prefix="d")]
        self.assertEqual(self.contents(self.pack({"members": members})), [("a", b"one"), ("d/b", bytes(513))])

    def test_members_are_added_and_removed(self):
        for form in (tarfile.USTAR_FORMAT, tarfile.GNU_FORMAT, tarfile.PAX_FORMAT):
            value = self.dump(made(form, "secret", "é"))
            value["members"][:1] = []
            value["members"].append(member("c", b"new"))
            for file in self.packs(value):
                self.assertEqual(self.contents(file), [("é", "é".encode()), ("c", b"new")])
                self.assertNotIn(b"secret", file)

    def test_a_name_crosses_100_bytes_both_ways(self):
        for old in ("a", "o" * 150):
            value = self.dump(made(tarfile.GNU_FORMAT, old))
            for length in (99, 100, 101, 511, 512):
                value["members"][0]["name"] = "n" * length
                for file in self.packs(value):
                    self.assertEqual(self.contents(file), [("n" * length, old.encode())])
                    self.assertEqual(b"@LongLink" in file, length > 100)

    def test_a_link_crosses_100_bytes(self):
        for length in (100, 101):
            link = member("n" * length, kind="SymbolicLink", link="t" * length)
            self.assertEqual(self.opened(self.pack({"members": [link]}))[0][0].linkname, "t" * length)

    def test_a_pax_record_counts_the_digits_of_its_own_length(self):
        value = self.dump(made(tarfile.PAX_FORMAT, "o" * 150))
        for length in (1, 2, 89, 90, 91, 989, 990):
            value["members"][0]["pax"][0]["value"] = "n" * length
            file = self.pack(value)
            self.assertEqual(self.contents(file), [("n" * length, b"o" * 150)])
            self.assertEqual(file.count(b"o" * 100), 1)

    def test_a_number_outgrows_its_digits(self):
        for uid in (0o7777777, 0o10000000):
            self.assertEqual(self.opened(self.pack({"members": [member("a", uid=uid)]}))[0][0].uid, uid)

    def test_the_end_may_be_missing(self):
        self.assertEqual(len(self.dump(made(tarfile.GNU_FORMAT, "a")[:1024])["members"]), 1)

    def test_what_would_be_misread_is_refused(self):
        self.refuses({"members": [member("d/", b"data", kind="Folder")]}, "members[0]")
        self.refuses({"members": [member("n" * 101, dialect="Posix", prefix="d")]}, "prefix")
        self.refuses(b"b" + made(tarfile.GNU_FORMAT, "a")[1:], "checksum")
