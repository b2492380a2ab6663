from .support import FormatTest


def hello(text):
    """A class whose `main` prints a text and a `long`."""
    system, stream = "java/lang/System", "java/io/PrintStream"
    texts = ["Main", "java/lang/Object", "main", "([Ljava/lang/String;)V", "Code", system, "out", f"L{stream};"]
    texts += [stream, "print", "(Ljava/lang/String;)V", text, "(J)V"]
    constants = [{"utf8": item} for item in texts] + [{"long": 1 << 40}, "unusable"]
    constants += [{"class": index} for index in (1, 2, 6, 9)]
    constants += [{"name_and_type": {"name": a, "descriptor": b}} for a, b in ((7, 8), (10, 11), (10, 13))]
    for kind, owner, member in (("field", 18, 20), ("method", 19, 21), ("method", 19, 22)):
        constants.append({kind: {"class": owner, "name_and_type": member}})
    code = "b20017 121a b60018 b20017 14000e b60019 b1".replace(" ", "")
    body = {"name": 5, "info": f"00030001{len(code) // 2:08x}{code}00000000"}
    return {
        "minor_version": 0,
        "major_version": 52,
        "constants": [*constants, {"string": 12}],
        "access_flags": 0x21,
        "this_class": 16,
        "super_class": 17,
        "interfaces": [],
        "fields": [],
        "methods": [{"access_flags": 9, "name": 3, "descriptor": 4, "attributes": [body]}],
        "attributes": [],
    }


class JavaClass(FormatTest):
    name = "java_class"

    def output(self, file, program="java"):
        self.put("Main.class", file)
        return self.tool(program, "-cp", ".", "Main").decode()

    def test_from_nothing_up_to_the_longest_text(self):
        self.assertEqual(self.output(self.pack(hello("x" * 0xFFFF))), "x" * 0xFFFF + str(1 << 40))
        self.refuses(hello("x" * 0x10000), "constants[11]")

    def test_members_are_added_and_removed(self):
        value = self.dump(self.pack(hello("a")))
        value["constants"] += [{"utf8": "added"}, {"utf8": "I"}]
        value["fields"].append({"access_flags": 1, "name": 27, "descriptor": 28, "attributes": []})
        value["methods"].clear()
        listing = self.output(self.pack(value), "javap")
        self.assertEqual(("int added" in listing, "main" in listing), (True, False))

    def test_a_long_needs_its_second_index(self):
        value = hello("a")
        value["constants"].remove("unusable")
        self.refuses(value, "constants[14]")
        value["constants"][14:] = []
        self.refuses(value | {"this_class": 1, "super_class": 1})
