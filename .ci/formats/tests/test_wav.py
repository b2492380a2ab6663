import io
import struct
import wave

from .support import FormatTest

SOUND = {"encoding": "Pcm", "channels": 1, "sample_rate": 8000, "sample_bits": 8}


def sound(*bodies):
    return {"container": "RIFF", "chunks": [{"body": body} for body in bodies], "slack": "", "trailer": ""}


def samples(file):
    with wave.open(io.BytesIO(file)) as opened:
        return opened.readframes(opened.getnframes())


class Wav(FormatTest):
    name = "wav"

    def made(self, *options, output="out.wav"):
        piped = self.tool("ffmpeg", "-v", "error", "-f", "lavfi", "-i", "sine=r=8000:d=0.1", *options, output)
        return piped or (self.folder / output).read_bytes()

    def title(self, file):
        shown = ["-show_entries", "format_tags=title", "-of", "csv=p=0"]
        return self.tool("ffprobe", "-v", "error", *shown, self.put("probed.wav", file)).decode().strip()

    def test_a_sound_from_nothing_is_padded(self):
        file = self.pack(sound({"sound": SOUND}, {"samples": "808182"}))
        self.assertEqual(samples(file), b"\x80\x81\x82")
        self.assertEqual((len(file), struct.unpack_from("<I", file, 4)[0]), (48, 40))

    def test_the_rates_follow_the_format(self):
        value = self.dump(self.made())
        value["chunks"][0]["body"]["sound"] |= {"channels": 2, "sample_rate": 11025}
        self.assertEqual(struct.unpack_from("<IH", self.pack(value), 28), (44100, 4))

    def test_chunks_are_added_and_removed(self):
        original = self.made()
        value = self.dump(original)
        value["chunks"][1]["body"]["info"].append({"id": "INAM", "text": "even"})
        value["chunks"].insert(1, {"body": {"other": {"id": "junk", "data": "01"}}})
        for file in self.packs(value):
            self.assertEqual((self.title(file), samples(file)), ("even", samples(original)))
        del value["chunks"][1:3]
        for file in self.packs(value):
            self.assertEqual((self.title(file), samples(file)), ("", samples(original)))

    def test_samples_grow(self):
        value = self.dump(self.made())
        value["chunks"][-1]["body"]["samples"] = "0102" * 70000
        for file in self.packs(value):
            self.assertEqual(samples(file), b"\1\2" * 70000)

    def test_streamed_and_long_files_take_a_title(self):
        for original in (self.made("-f", "wav", output="-"), self.made("-rf64", "always")):
            value = self.dump(original)
            value["chunks"][1]["body"]["info"].append({"id": "INAM", "text": "odd"})
            self.assertEqual([self.title(file) for file in self.packs(value)], ["odd"] * 2)

    def test_the_byte_order_follows_the_container(self):
        file = self.pack(sound({"sound": SOUND}, {"samples": "8081"}) | {"container": "RIFX"})
        self.assertEqual(
            self.tool("ffmpeg", "-v", "error", "-i", self.put("a.wav", file), "-f", "u8", "-"), b"\x80\x81"
        )

    def test_a_stale_size_is_refused(self):
        value = self.dump(self.made("-rf64", "always"))
        value["chunks"][-1]["body"]["samples"] += "0000"
        self.refuses(value, "data_size")

    def test_odd_files_come_back(self):
        file = self.pack(sound({"sound": SOUND}, {"samples": "808182"}))
        unpadded = b"RIFF" + struct.pack("<I", 39) + file[8:-1]
        self.assertTrue(self.dump(unpadded)["chunks"][1]["unpadded"])
        self.assertEqual(self.dump(file[:-2])["chunks"][1]["body"], {"samples": "8081"})
        self.assertEqual(self.dump(file + b"TAG")["trailer"], "544147")
