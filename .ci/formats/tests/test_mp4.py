from .support import FormatTest, bare

SOURCES = (
    "-f",
    "lavfi",
    "-i",
    "testsrc=s=32x32:r=10:d=1",
    "-f",
    "lavfi",
    "-i",
    "sine=r=8000:d=1",
    "-c:v",
    "mpeg4",
)


def find(value, key):
    """The objects that have this key, in order."""
    if isinstance(value, dict) and key in value:
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else []:
        yield from find(item, key)


def box(kind, data=""):
    return {"body": {"other": {"kind": kind, "data": data}}}


class Mp4(FormatTest):
    name = "mp4"

    def made(self, *options, output="out.mp4"):
        self.tool("ffmpeg", "-y", "-v", "error", *SOURCES, "-metadata", "title=old", *options, output)
        return (self.folder / output).read_bytes()

    def frames(self, file):
        source = self.put("played.mp4", file)
        return self.tool("ffmpeg", "-v", "error", "-xerror", "-i", source, "-map", "0", "-f", "framemd5", "-")

    def plays_alike(self, original, value):
        wanted = self.frames(original)
        for file in self.packs(value):
            self.assertEqual(self.frames(file), wanted)

    def test_boxes_come_and_go_before_the_samples(self):
        for options, output in (
            ((), "out.mp4"),
            (("-movflags", "+faststart"), "out.mp4"),
            (("-movflags", "+faststart"), "out.mov"),
            (("-g", "3", "-movflags", "frag_keyframe"), "out.mp4"),
            (("-g", "3", "-movflags", "frag_keyframe+empty_moov"), "out.mp4"),
        ):
            with self.subTest(options=options, output=output):
                original = self.made(*options, output=output)
                value = self.dump(original)
                value["boxes"].insert(1, box("free", "00" * 33))
                self.plays_alike(original, value)
                del value["boxes"][1]
                movie = next(each for each in find(value, "boxes") if each.get("kind") == "moov")
                movie["boxes"] = [each for each in movie["boxes"] if "user_data" not in each["body"]]
                self.plays_alike(original, value)

    def test_a_tag_is_added(self):
        value = self.dump(self.made("-movflags", "+faststart"))
        tags = next(find(value, "tags"))["tags"]
        tags.append({"name": {"$hex": "a9415254"}})
        tags[-1]["values"] = [{"text": {"text": "é"}}]
        shown = "-show_entries", "format_tags=artist", "-of", "csv=p=0"
        for file in self.packs(value):
            self.assertEqual(
                self.tool("ffprobe", "-v", "error", *shown, self.put("a.mp4", file)).decode(), "é\n"
            )

    def test_sizes_and_offsets_of_64_bits(self):
        original = self.made("-movflags", "+faststart")
        value = bare(self.dump(original))
        for each in find(value, "body"):
            if "media" in each["body"] or each["body"].get("container", {}).get("kind") == "moov":
                each["size"] = 1
            if "chunk_offsets" in each["body"]:
                each["body"] = {"long_chunk_offsets": each["body"]["chunk_offsets"]}
        self.assertIn(b"\0\0\0\1mdat", self.pack(value))
        self.plays_alike(original, value)

    def test_an_offset_that_needs_64_bits_is_refused(self):
        value = self.dump(self.made())
        next(find(value, "chunk_offsets"))["chunk_offsets"][0] = 2**32 - 1
        self.refuses(value, "chunk_offsets[0]", "u32")

    def test_a_last_box_may_run_to_the_end(self):
        original = self.made("-movflags", "+faststart")
        start = original.index(b"mdat") - 4
        value = self.dump(original[:start] + bytes(4) + original[start + 4 :])
        value["boxes"].insert(1, box("free"))
        self.plays_alike(original, value)
        value["boxes"].append(box("free"))
        self.refuses(value, "boxes")

    def test_an_edit_between_fragments_is_refused(self):
        original = self.made("-g", "3", "-movflags", "frag_keyframe+empty_moov")
        for place in 3, 4:
            value = self.dump(original)
            value["boxes"].insert(place, box("free"))
            self.refuses(value, "start")

    def test_a_movie_from_nothing(self):
        def inside(kind, *bodies):
            return {"container": {"kind": kind, "boxes": [{"body": body} for body in bodies]}}

        def table(*entries):
            return {"version": 0, "entries": list(entries)}

        times = {"version": 0, "flags": 0, "created": 0, "modified": 0, "timescale": 8000, "duration": 4}
        matrix = [0x10000, 0, 0, 0, 0x10000, 0, 0, 0, 0x40000000]
        description = bytes.fromhex("00000000 00000001 00000024") + b"sowt"
        description += bytes.fromhex("000000000000 0001 0000000000000000 0001 0010 00000000 1f400000")
        samples = inside(
            "stbl",
            box("stsd", description.hex())["body"],
            {"sample_durations": table({"samples": 4, "duration": 1})},
            {"samples_per_chunk": table({"first_chunk": 1, "samples": 4, "description": 1})},
            box("stsz", "000000000000000200000004")["body"],
            {"chunk_offsets": [2]},
        )
        handler = {"version": 0, "component": "\0\0\0\0", "kind": "soun", "reserved": "00" * 12, "name": "\0"}
        media = inside("mdia", {"media_header": times | {"language": 0x55C4, "quality": 0}}, {"handler": handler},
                       inside("minf", samples))  # fmt: skip
        header = times | {"rate": 0x10000, "volume": 0x100, "matrix": matrix, "next_track_id": 2}
        bodies = [
            {"file_type": {"brand": "qt  ", "version": 0, "compatible_brands": ["qt  "]}},
            inside("moov", {"movie_header": header}, inside("trak", media)),
            {"media": {"start": 0, "data": "ffff0100020003000400"}},
        ]
        file = self.put("fresh.mov", self.pack({"boxes": [{"body": body} for body in bodies]}))
        self.assertEqual(
            self.tool("ffmpeg", "-v", "error", "-i", file, "-f", "s16le", "-"), b"\1\0\2\0\3\0\4\0"
        )

    def test_offsets_into_another_file_do_not_move(self):
        file = self.made().replace(b"url \0\0\0\1", b"url \0\0\0\0")
        value = self.dump(file)
        value["boxes"].append(box("free"))
        self.assertEqual(self.pack(value)[: len(file)], file)
        value["boxes"].insert(1, box("free"))
        self.refuses(value, "media_start")
