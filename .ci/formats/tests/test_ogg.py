import io
import struct

import mutagen
from mutagen.ogg import OggPage

from .support import FormatTest

TONE = "-f", "lavfi", "-i", "sine=r=8000:d=1"


def headers(value):
    return [page["comments"] for page in value["pages"] if "comments" in page]


class Ogg(FormatTest):
    name = "ogg"

    def made(self, *options):
        return self.tool(
            "ffmpeg", "-v", "error", *TONE, *options, "-page_duration", "200000", "-f", "ogg", "-"
        )

    def judged(self, file):
        """The number of pages and the decoded frames of a file whose pages are sound."""
        stream, pages = io.BytesIO(file), {}
        while stream.tell() < len(file):
            page = OggPage(stream)
            self.assertEqual(page.write(), file[page.offset : stream.tell()])
            pages.setdefault(page.serial, []).append(page)
        for own in pages.values():
            OggPage.to_packets(own, strict=True)
        frames = self.tool(
            "ffmpeg", "-v", "error", "-i", self.put("a.ogg", file), "-map", "0", "-f", "framemd5", "-"
        )
        return sum(map(len, pages.values())), [
            line for line in frames.splitlines() if not line.startswith(b"#")
        ]

    def test_comments_grow_over_pages_and_shrink_again(self):
        for codec in "libopus", "libvorbis":
            original = self.made("-c:a", codec)
            (pages, frames), value = self.judged(original), self.dump(original)
            (header,) = headers(value)
            header["comments"] = []
            empty = len(self.pack(value))
            for length, added in (0, 0), (200, 0), (32000, 0), (33000, 1), (70000, 2):
                header["comments"] = ["A=" + "x" * length]
                for file in self.packs(value):
                    self.assertEqual(self.judged(file), (pages + added, frames))
                    self.assertEqual(mutagen.File(io.BytesIO(file))["A"], ["x" * length])
            value = self.dump(file)
            headers(value)[0]["comments"] = []
            self.assertEqual(len(self.pack(value)), empty)

    def test_a_header_ends_at_each_edge_of_a_segment(self):
        value = self.dump(self.made("-c:a", "libopus"))
        (header,) = headers(value)
        for size in 254, 255, 256, 32639, 32640, 32641, 65280:
            header.update(vendor="v" * (size - 16), comments=[])
            self.assertEqual(mutagen.File(io.BytesIO(self.pack(value))).tags.vendor, header["vendor"])

    def test_each_stream_keeps_its_own_page_numbers(self):
        original = self.made("-f", "lavfi", "-i", "testsrc=s=32x32:r=10:d=1", "-map", "0", "-map", "1")
        (pages, frames), value = self.judged(original), self.dump(original)
        first, _ = headers(value)
        first["comments"].append("A=" + "x" * 40000)
        for file in self.packs(value):
            self.assertEqual(self.judged(file), (pages + 1, frames))

    def test_a_page_is_removed(self):
        original = self.made("-c:a", "libopus")
        value = self.dump(original)
        del value["pages"][3]
        self.assertEqual(self.judged(self.pack(value))[0], self.judged(original)[0] - 1)

    def test_a_sound_from_nothing(self):
        def page(packet, granule, first=False, last=False):
            flags = {"continued": False, "first": first, "last": last}
            return {"page": flags | {"granule_position": granule, "serial": 7, "segments": [packet.hex()]}}

        header = {
            "serial": 7,
            "segments": [],
            "codec": "opus",
            "vendor": "",
            "comments": ["TITLE=Hush"],
            "rest": "",
        }
        head = b"OpusHead" + struct.pack("<BBHIhB", 1, 1, 0, 48000, 0, 0)
        file = self.pack(
            {
                "pages": [
                    page(head, 0, first=True),
                    {"comments": header},
                    page(b"\xf8\xff\xfe", 960, last=True),
                ]
            }
        )
        self.assertEqual((self.judged(file)[0], mutagen.File(io.BytesIO(file))["title"]), (3, ["Hush"]))

    def test_a_file_that_was_cut_short_comes_back(self):
        self.assertIn("trailer", self.dump(self.made("-c:a", "libopus")[:-10])["pages"][-1])
