import copy
import io
import struct
import zipfile
import zlib

from ordinary import Member, archive

from .support import FormatTest


def data_offsets(file):
    with zipfile.ZipFile(io.BytesIO(file)) as opened:
        starts = [info.header_offset for info in opened.infolist()]
    return [start + 30 + sum(struct.unpack_from("<2H", file, start + 26)) for start in starts]


def aligned(multiples):
    """Stored entries, padded as `zipalign` does."""
    members, offset = [], 0
    for number, multiple in enumerate(multiples):
        name, data = b"file%d" % number, bytes([number % 256]) * (number + 1)
        padding = bytes(-(offset + 30 + len(name)) % multiple)
        members.append(Member(name, data, local_extra=padding))
        offset += 30 + len(name) + len(padding) + len(data)
    return archive(*members)


class Zip(FormatTest):
    name = "zip"

    def unzipped(self, file):
        self.tool("unzip", "-tq", self.put("a.zip", file))
        with zipfile.ZipFile(io.BytesIO(file)) as opened:
            return [(info.filename, opened.read(info)) for info in opened.infolist()]

    def test_a_name_outside_ascii_reads_back_elsewhere(self):
        value = self.dump(archive(Member(data=b"a")))
        value["entries"][0]["name"] = "résumé.txt"
        for file in self.packs(value):
            self.assertEqual(self.unzipped(file), [("résumé.txt", b"a")])

    def test_a_legacy_name_is_replaced_with_its_unicode_path(self):
        path = struct.pack("<2HBI", 0x7075, 11, 1, zlib.crc32(b"caf\x82s")) + "cafés".encode()
        value = self.dump(archive(Member(b"caf\x82s", b"a", extra=path)))
        value["entries"][0]["name"] = "thé"
        for file in self.packs(value):
            self.assertEqual(self.unzipped(file), [("thé", b"a")])
            self.assertNotIn(b"caf", file)

    def test_a_copied_entry_gets_its_own_bytes(self):
        value = self.dump(archive(Member(data=b"a"), Member(b"b", b"b")))
        value["entries"].append(copy.deepcopy(value["entries"][0]))
        for file in self.packs(value):
            self.assertEqual(file.count(b"PK\3\4"), 3)
            self.assertEqual([data for _, data in self.unzipped(file)], [b"a", b"b", b"a"])

    def test_stored_entries_stay_aligned(self):
        multiples = [4, 4, 4096, 4, 16384, *[4] * 100]
        for step in range(1, 5):
            value = self.dump(aligned(multiples))
            value["entries"][0]["data"] += "00" * step
            value["entries"][3]["name"] += "x" * step
            file = self.pack(value)
            self.assertEqual({offset % n for offset, n in zip(data_offsets(file), multiples, strict=True)}, {0})
            self.assertEqual(len(self.unzipped(file)), len(multiples))
            self.dump(file)

    def test_an_entry_stays_aligned_under_a_name_outside_ascii(self):
        for name in ("é", "éa", "éab", "éabc"):
            value = self.dump(aligned([4, 4, 4]))
            value["entries"][1]["name"] = name
            for _ in range(4):
                file = self.pack(value)
                self.assertEqual({offset % 4 for offset in data_offsets(file)}, {0})
                self.assertEqual(self.unzipped(file)[1], (name, b"\1\1"))
                value = self.dump(file)
                value["entries"][1]["name"] = name = name + "x"

    def test_zip64_records_follow_a_stub(self):
        self.put("a.txt", b"a")
        self.tool("zip", "-q", "-fz", "made.zip", "a.txt")
        value = self.dump(b"#!stub\n" + (self.folder / "made.zip").read_bytes())
        value["entries"][0]["data"] = b"longer".hex()
        value["stub"] = b"#!a longer stub\n".hex()
        for file in self.packs(value):
            self.assertEqual(self.unzipped(file.removeprefix(b"#!a longer stub\n")), [("a.txt", b"longer")])

    def test_bytes_may_lie_before_the_end_record(self):
        plain = archive(Member(data=b"a"))
        value = self.dump(plain[:-22] + b"stray" + plain[-22:])
        self.assertEqual((value.get("stub"), value["entries"][0]["data"]), (None, "61"))

    def test_disk_numbers_may_be_all_ones(self):
        plain = archive(Member(data=b"a"))
        self.assertEqual(self.dump(plain[:-18] + b"\xff" * 4 + plain[-14:])["disks32"], 0xFFFFFFFF)

    def test_a_missing_entry_is_refused(self):
        plain = archive(Member())
        self.refuses(plain[:-12] + b"\2\0" + plain[-10:], "entry_count16")
