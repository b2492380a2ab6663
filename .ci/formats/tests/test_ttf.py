import io

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont
from fontTools.ttLib.sfnt import calcChecksum

from .support import FormatTest


def made():
    font = FontBuilder(1000, isTTF=True)
    font.setupGlyphOrder([".notdef"])
    font.setupCharacterMap({})
    font.setupGlyf({".notdef": TTGlyphPen(None).glyph()})
    font.setupHorizontalMetrics({".notdef": (500, 0)})
    font.setupHorizontalHeader()
    font.setupNameTable({"familyName": "Plain", "styleName": "Regular", "fullName": "Plain"})
    font.setupPost()
    font.save(out := io.BytesIO())
    return out.getvalue()


def name(number, text):
    return {"platform": 3, "encoding": 1, "language": 0x409, "name_id": number, "text": text}


class Ttf(FormatTest):
    name = "ttf"

    def opened(self, file):
        self.assertEqual(calcChecksum(file), 0xB1B0AFBA)
        font = TTFont(io.BytesIO(file), checkChecksums=2)
        for tag in font.reader.keys():  # noqa: SIM118 - it is no dict
            font.reader[tag]
        return font

    def table(self, value, arm):
        return next(table for table in value["tables"] if arm in table)

    def test_from_nothing_on_both_sides_of_a_power_of_two(self):
        head = self.table(self.dump(made()), "head")
        for count, search in ((1, (32, 1, 0)), (2, (32, 1, 16)), (3, (64, 2, 0))):
            tables = [{"other": {"tag": f"AAA{n}", "data": "ab" * n}} for n in range(count)]
            for file in self.packs({"version": 0x10000, "tables": [*tables, head]}):
                reader = self.opened(file).reader
                self.assertEqual((reader.searchRange, reader.entrySelector, reader.rangeShift), search)
                self.assertEqual(reader[f"AAA{count - 1}"], b"\xab" * (count - 1))

    def test_names_come_and_go(self):
        value = self.dump(made())
        records = self.table(value, "names")["names"]["records"]
        records[:] = [record for record in records if record["name_id"] != 2] + [name(10, "Größe")]
        for file in self.packs(value):
            names = self.opened(file)["name"]
            self.assertEqual([names.getDebugName(n) for n in (1, 2, 4, 10)], ["Plain", None, "Plain", "Größe"])
            self.assertNotIn(b"Regular", file)

    def test_a_table_goes(self):
        value = self.dump(made())
        value["tables"].remove(self.table(value, "other"))
        for file in self.packs(value):
            self.assertNotIn("cmap", self.opened(file))

    def test_a_wrong_checksum_is_kept(self):
        file = bytearray(made())
        file[16] ^= 1
        self.dump(bytes(file))
