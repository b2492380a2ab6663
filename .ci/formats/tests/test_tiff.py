import io

from PIL import Image

from .support import FormatTest


def field(tag, kind, value):
    return {"field": {"tag": tag, "value": {kind: value}}}


def text(tag, words):
    return field(tag, "text", {"text": words, "more": ""})


def page(rows, kind="Long", more=()):
    """A grey image with one strip for each row."""

    def short(tag, number):
        return field(tag, "shorts", {"items": [number]})

    entries = [short(256, len(rows[0])), short(257, len(rows)), short(258, 8), short(262, 1), *more]
    entries += [{"part_offsets": {"tag": 273}}, short(278, 1), {"part_sizes": {"tag": 279}}]
    return {"entries": entries, "offsets_type": kind, "sizes_type": kind, "parts": [row.hex() for row in rows]}


class Tiff(FormatTest):
    name = "tiff"

    def pages(self, file):
        self.tool("tiffinfo", "-D", self.put("a.tif", file))
        image, found = Image.open(io.BytesIO(file)), []
        for number in range(image.n_frames):
            image.seek(number)
            found.append((image.tag_v2.get(270), image.tobytes()))
        return found

    def test_from_nothing_on_both_sides_of_what_an_entry_holds(self):
        for order, kind in (("II", "Long"), ("MM", "Short")):
            for count, words in ((1, "abc"), (2, "abcd"), (3, "")):
                rows = [bytes([row, 7, 9]) for row in range(count)]
                file = self.pack({"order": order, "pages": [page(rows, kind, [text(270, words)])]})
                self.assertEqual(self.pages(file), [(words, b"".join(rows))])

    def test_pages_come_and_go(self):
        value = self.dump(self.pack({"order": "II", "pages": [page([bytes([n] * 3)] * 2) for n in (1, 2, 3)]}))
        for edit, wanted in (
            (lambda pages: pages.pop(), [1, 2]),
            (lambda pages: pages.append(page([b"\4" * 3] * 2)), [1, 2, 4]),
            (lambda pages: pages.pop(0), [2, 4]),
            (lambda pages: pages.reverse(), [4, 2]),
        ):
            edit(value["pages"])
            for file in self.packs(value):
                self.assertEqual(self.pages(file), [(None, bytes([n] * 6)) for n in wanted])

    def test_exif_follows_an_edit_and_a_change_of_byte_order(self):
        exif = {270: "short", 0x8769: {0x9003: "2001:02:03 04:05:06"}}
        Image.new("L", (3, 2), 5).save(out := io.BytesIO(), "TIFF", tiffinfo=exif)
        value = self.dump(out.getvalue()) | {"order": "MM"}
        entries = value["pages"][0]["entries"]
        entries[[entry.get("field", {}).get("tag") for entry in entries].index(270)] = text(270, "long " * 40)
        for file in self.packs(value):
            self.assertEqual(self.pages(file), [("long " * 40, b"\5" * 6)])
            self.assertEqual(Image.open(io.BytesIO(file)).getexif().get_ifd(0x8769), exif[0x8769])
