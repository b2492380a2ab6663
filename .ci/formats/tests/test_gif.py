import io

from PIL import Image

from .support import FormatTest, bare

BLACK, WHITE = ({"red": level, "green": level, "blue": level} for level in (0, 255))
PIXEL = {
    "left": 0, "top": 0, "width": 1, "height": 1, "interlaced": False, "sorted": False,
    "palette": [], "code_size": 2, "data": "4c01",
}  # fmt: skip


def comment(text):
    return {"extension": {"body": {"comment": text}}}


def animation(colors):
    frames = [Image.new("RGB", (9, 7), color) for color in colors]
    frames[0].save(out := io.BytesIO(), "GIF", save_all=True, append_images=frames[1:], duration=50, loop=3)
    return out.getvalue()


def colors(file):
    with Image.open(io.BytesIO(file)) as image:
        return [image.seek(n) or image.convert("RGB").getpixel((0, 0)) for n in range(image.n_frames)]


class Gif(FormatTest):
    name = "gif"

    def fresh(self, **changes):
        header = {"version": "89a", "width": 1, "height": 1, "color_resolution": 7, "sorted": False}
        rest = {"background": 0, "aspect_ratio": 0, "palette": [BLACK, WHITE], "trailer": ""}
        return header | rest | {"blocks": [{"image": PIXEL}]} | changes

    def test_a_picture_from_nothing(self):
        self.assertEqual(colors(self.pack(self.fresh())), [(255, 255, 255)])

    def test_a_comment_is_split_at_any_length(self):
        for length in (1, 254, 255, 256, 510, 511, 70000):
            text = "".join(chr(97 + n % 26) for n in range(length))
            file = self.pack(self.fresh(blocks=[comment(text), {"image": PIXEL}]))
            self.assertEqual(Image.open(io.BytesIO(file)).info["comment"], text.encode())

    def test_a_palette_sets_its_own_size(self):
        for size in (2, 4, 128, 256):
            own = PIXEL | {"palette": [WHITE, BLACK] * (size // 2)}
            self.assertEqual(colors(self.pack(self.fresh(palette=[], blocks=[{"image": own}]))), [(0, 0, 0)])
        for size in (1, 3, 512):
            self.refuses(self.fresh(palette=[BLACK] * size), "palette")

    def test_frames_are_removed_and_added(self):
        red, green, blue = (255, 0, 0), (0, 255, 0), (0, 0, 255)
        value = self.dump(animation([red, green, blue]))
        blocks = value["blocks"]
        blocks[-4:] = blocks[-2:] + [comment("again")] + blocks[-4:]
        for file in self.packs(value):
            self.assertEqual(colors(file), [red, blue, green, blue])
        del blocks[-7:]
        for file in self.packs(value):
            self.assertEqual(colors(file), [red])

    def test_the_loop_count_and_the_delay_are_numbers(self):
        value = self.dump(animation([(1, 2, 3), (4, 5, 6)]))
        looping, control = (block["extension"]["body"] for block in value["blocks"][:2])
        looping["application"]["content"]["loop_count"] = 9
        control["graphic_control"]["delay"] = 70
        info = Image.open(io.BytesIO(self.pack(value))).info
        self.assertEqual((info["loop"], info["duration"]), (9, 700))

    def test_odd_files_come_back(self):
        file = self.pack(self.fresh())
        self.assertTrue(self.dump(file[:-1])["unterminated"])
        self.assertEqual(self.dump(file + b"xy")["trailer"], "7879")
        short_blocks = self.dump(file[:-1] + b"!\xfe\1a\2bc\0\0;")
        self.assertEqual(bare(short_blocks)["blocks"][1:], [comment("abc"), "filler"])
