from .support import FormatTest

SOURCE = b'#include <stdio.h>\nint answer = 42; int main(void) { printf("%d", answer); }'


class Elf(FormatTest):
    name = "elf"

    def compiled(self, *options):
        self.tool("gcc", *options, "-xc", "-", "-o", "made", feed=SOURCE)
        value = self.dump((self.folder / "made").read_bytes())
        return value, value["contents"]["elf64"]["sections"]

    def named(self, items, name):
        return next(item for item in items if item.get("name") == name)

    def output(self, program):
        self.put("program", program).chmod(0o755)
        return self.tool("./program")

    def test_an_object_takes_a_section_and_new_names(self):
        value, sections = self.compiled("-c")
        sections.append(self.named(sections, ".comment") | {"name": ".mine", "flags": 0, "data": b"hello".hex()})
        self.named(sections, ".data")["data"] = (7).to_bytes(4, "little").hex() + "00" * 100
        self.named(self.named(sections, ".symtab")["symbols"], "answer")["name"] = "a_much_longer_name"
        for file in self.packs(value):
            self.put("a.o", file)
            self.assertIn(b"hello", self.tool("readelf", "-p", ".mine", "a.o"))
            self.assertIn(b" D a_much_longer_name\n", self.tool("nm", "a.o"))
            self.assertNotIn(b"answer", file)
            self.tool("gcc", "a.o", "-o", "linked")
            self.assertEqual(self.tool("./linked"), b"7")

    def test_the_last_section_goes(self):
        value, sections = self.compiled("-c")
        sections.append(self.named(sections, ".comment") | {"name": ".mine", "data": b"hello".hex()})
        value = self.dump(self.pack(value))
        value["contents"]["elf64"]["sections"].pop()
        for file in self.packs(value):
            self.assertFalse(b"hello" in file or b".mine" in file)
            self.tool("gcc", self.put("a.o", file), "-o", "linked")

    def test_a_program_runs_after_an_edit_of_what_it_does_not_load(self):
        value, sections = self.compiled()
        self.named(sections, ".comment")["data"] = "41" * 5000 + "00"
        for file in self.packs(value):
            self.assertEqual(self.output(file), b"42")

    def test_what_a_program_loads_keeps_its_size(self):
        value, sections = self.compiled()
        self.named(sections, ".data")["loaded"] += "00"
        self.refuses(value, "loaded")
