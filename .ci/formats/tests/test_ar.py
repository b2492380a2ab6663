from .support import FormatTest

STAMP = {"modified": 0, "uid": 0, "gid": 0, "mode": 0o644}


def member(name, data=b""):
    return {"name": name, "stamp": STAMP, "data": data.hex()}


class Ar(FormatTest):
    name = "ar"

    def contents(self, file):
        path = self.put("a.a", file)
        return [(name, self.tool("ar", "p", path, name)) for name in self.tool("ar", "t", path).decode().split()]

    def library(self):
        for name in ("one", "two_with_a_long_name", "three"):
            self.tool("gcc", "-c", "-xc", "-", "-o", f"{name}.o", feed=f"int {name} = 1, {name}2 = 2;".encode())
        self.tool("ar", "rcsD", "made.a", "one.o", "two_with_a_long_name.o", "three.o")
        return self.dump((self.folder / "made.a").read_bytes())

    def index(self, file):
        lines = self.tool("nm", "--print-armap", self.put("a.a", file)).decode().splitlines()
        return [tuple(line.split(" in ")) for line in lines if " in " in line]

    def test_from_nothing_on_both_sides_of_the_longest_short_name(self):
        for lengths in ([], [15], [16], [17, 1, 18]):
            files = [("n" * length, b"x" * length) for length in lengths]
            gnu = [member(*file) | {"symbols": []} for file in files]
            self.assertEqual(self.contents(self.pack({"archive": {"gnu": {"members": gnu}}})), files)
            if files:
                bsd = [member(*file) for file in files]
                self.assertEqual(self.contents(self.pack({"archive": {"bsd": {"members": bsd}}})), files)

    def test_symbols_go_with_their_member(self):
        value = self.library()
        members = value["archive"]["gnu"]["members"]
        del members[1]
        members.reverse()
        members[0]["name"] = "three_has_a_long_name.o"
        for file in self.packs(value):
            wanted = [(symbol, m["name"]) for m in members for symbol in m["symbols"]]
            self.assertEqual((self.index(file), len(wanted)), (wanted, 4))
            self.assertNotIn(b"two_with", file)
            self.tool("gcc", "-xc", "-", "-xnone", "a.a", feed=b"extern int one, three; int main() { return one + three; }")

    def test_the_tables_go_when_nothing_needs_them(self):
        value = self.library()
        value["archive"]["gnu"]["members"] = [member("a", b"ab") | {"symbols": []}]
        for file in self.packs(value):
            self.assertEqual((self.contents(file), len(file)), ([("a", b"ab")], 70))

    def test_an_index_that_cannot_follow_refuses_a_move(self):
        header = b"%-16s0           0     0     644     %-10d`\n"
        value = self.dump(b"!<arch>\n" + header % (b"__.SYMDEF", 0) + header % (b"a", 0) + header % (b"b", 0))
        value["archive"]["bsd"]["members"][1]["data"] = "00"
        self.refuses(value, "made_for_offsets")
