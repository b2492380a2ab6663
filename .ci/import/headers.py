"""Holds what `sniff import` makes of C structs against `sizeof` and `offsetof`.

With arguments, it tries those system headers instead of its own list.
"""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

SNIFF = os.environ["SNIFF"]
HEADERS = [
    "elf.h", "utmp.h", "ar.h", "netinet/in.h", "netinet/ip.h", "netinet/ip6.h", "netinet/tcp.h", "netinet/udp.h",
    "netinet/ip_icmp.h", "netinet/icmp6.h", "netinet/if_ether.h", "linux/bpf.h", "linux/btrfs_tree.h",
    "linux/cramfs_fs.h", "linux/input.h", "linux/iso_fs.h", "linux/msdos_fs.h", "linux/perf_event.h",
    "linux/usb/ch9.h",
]
LEAST_STRUCTS = 100
INTEGERS = {"char": 8, "unsigned char": 8, "short": 16, "unsigned short": 16, "int": 32, "unsigned": 32, "long long": 64}


@dataclass
class Field:
    type: str
    name: str
    width: int | None
    is_flexible: bool


def run(*command: str | Path, feed: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(command, input=feed, capture_output=True, check=False)


def records(spec: str) -> dict[str, list[Field] | None]:
    """The fields of each record, or None for one that says it is not converted in full."""
    found: dict[str, list[Field] | None] = {}
    for name, body in re.findall(r"^(\w+):\n((?:    .*\n)+)", spec, re.MULTILINE):
        fields = [
            Field(kind, field, int(re.sub(r"\D", "", kind) or 1) if len(depth) > 4 else None, "[..]" in rest)
            for depth, kind, field, rest in re.findall(r"^( +)(\w+) (\w+)(\S*)", body, re.MULTILINE)
            if kind != "bits" and not re.fullmatch(r"padding_\d+|\w+_union", field)
        ]
        found[name] = None if "assert false" in body else fields
    return found


def c_types(found: dict[str, list[Field] | None], source: str) -> dict[str, str]:
    """How C spells each record. One without a tag is reached through the member that holds it."""
    words = set(re.findall(r"\w+", source))
    tags = set(re.findall(r"\bstruct\s+(?:__attribute__\s*\(\(.*?\)\)\s*)?(\w+)\s*\{", source))
    types = {name: f"struct {name}" if name in tags else name for name in found if name in words}
    for outer, fields in found.items():
        for field in fields or []:
            if outer in types and field.type == f"{outer}_{field.name}" and field.type not in types:
                types[field.type] = f"__typeof__((({types[outer]} *)0)->{field.name})"
    return types


def probe(name: str, c_type: str, fields: list[Field]) -> str:
    """C that prints a struct's bytes with its bit fields set, and what it knows of each member."""
    lines = [f"#undef {field.name}" for field in fields] + [f'{{ static {c_type} s; printf("{name}");']
    for index, field in enumerate(fields):
        member = f"s.{field.name}"
        if field.width is not None:
            lines.append(f'{member} = 0x9E3779B97F4A7C15ull >> {index % 7}; printf(" %lld", (long long){member});')
        else:
            size = "0ul" if field.is_flexible else f"sizeof {member}"
            lines.append(f'printf(" %zu+%zu", __builtin_offsetof({c_type}, {field.name}), {size});')
    lines.append('printf(" :"); for (size_t i = 0; i < sizeof s; i++) printf("%02x", ((unsigned char *)&s)[i]); puts(""); }')
    return "\n".join(lines)


def differences(spec: Path, name: str, fields: list[Field], facts: list[str], is_open: bool) -> list[str]:
    data = bytes.fromhex(facts[-1][1:])
    if is_open:
        # A flexible member may start inside the padding that `sizeof` counts.
        data = data[: int(facts[-2].split("+")[0])] if fields[-1].is_flexible else data
    dumped = run(SNIFF, "dump", spec, "-", "--type", name, feed=data)
    if dumped.returncode != 0:
        return [f"{name} does not take {len(data)} bytes: {dumped.stderr.decode()}"]
    rows = re.findall(r"^ *0x([0-9a-f]+) +(\d+)  (\w+)", dumped.stdout.decode(), re.MULTILINE)
    places = {field: f"{int(offset, 16)}+{size}" for offset, size, field in rows}
    has_bits = any(field.width is not None for field in fields)
    values = json.loads(run(SNIFF, "dump", spec, "-", "--type", name, "--json", feed=data).stdout) if has_bits else {}
    wrong = []
    for field, fact in zip(fields, facts, strict=False):
        found = places.get(field.name) if field.width is None else str((int(values[field.name]) + 2**63) % 2**64 - 2**63)
        if found != fact:
            wrong.append(f"{name}.{field.name}: the compiler gives {fact}, and sniff {found}")
    return wrong


def judge(header: Path, folder: Path, counts: Counter[str]) -> list[str]:
    spec, program = folder / "a.sniff", folder / "a.c"
    program.write_text(f'#include "{header}"\n')
    source = run("cc", "-E", "-P", program)
    if run("cc", "-fsyntax-only", program).returncode != 0:
        counts["headers that the compiler refuses"] += 1
        return []
    imported = run(SNIFF, "import", header, "-o", spec)
    if imported.returncode != 0:
        return [] if b"E011" in imported.stderr else [imported.stderr.decode()]
    found = records(spec.read_text())
    whole = {name: fields for name, fields in found.items() if fields is not None}
    types = {name: c_type for name, c_type in c_types(found, source.stdout.decode()).items() if name in whole}
    counts["not converted in full"] += len(found) - len(whole)
    probes = "\n".join(probe(name, c_type, whole[name]) for name, c_type in types.items())
    program.write_text(f'#include "{header}"\n#include <stdio.h>\nint main(void) {{\n{probes}\n}}\n')
    built = run("cc", "-w", program, "-o", folder / "a.out")
    if built.returncode != 0:
        return [built.stderr.decode()[:600]]
    wrong = []
    for line in run(folder / "a.out").stdout.decode().splitlines():
        name, *facts = line.split()
        counts["structs"] += 1
        counts["members"] += len(whole[name])
        wrong += differences(spec, name, whole[name], facts, bool(whole[name]) and whole[name][-1].is_flexible)
    return wrong


def made_up(rng: random.Random, count: int) -> str:
    """Structs with every mix of bit fields, packing and alignment."""
    text = ""
    for index in range(count):
        members = ["char first;"]
        for member in range(rng.randint(1, 7)):
            kind, bits = rng.choice(list(INTEGERS.items()))
            attribute = rng.choice([""] * 8 + ["__attribute__((packed))", f"__attribute__((aligned({2 ** rng.randint(1, 4)})))"])
            forms = [f"{kind} m{member}", f"double m{member}", f"{kind} m{member}[3]", f"void *m{member}"]
            forms += [f"{kind} m{member} : {rng.randint(1, bits)}"] * 4
            forms += [f"struct s{rng.randrange(index)} m{member}"] if index else []
            unnamed = f"{kind} : {rng.choice([0, rng.randint(1, bits)])};"
            members.append(unnamed if rng.random() < 0.1 else f"{rng.choice(forms)} {attribute};")
        attribute = rng.choice(["", "", "", "__attribute__((packed))", "__attribute__((aligned(8)))"])
        packing = rng.choice(["", "", "", "1", "2", "4"])
        text += f"#pragma pack({packing})\nstruct s{index} {{ {' '.join(members)} }} {attribute};\n"
    return text + "#pragma pack()\n"


def main() -> int:
    system: Counter[str] = Counter()
    random_structs: Counter[str] = Counter()
    wrong = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name in sys.argv[1:] or HEADERS:
            wrong += [f"{name}: {line}" for line in judge(Path("/usr/include", name), folder, system)]
        for seed in range(0 if sys.argv[1:] else 10):
            (folder / "a.h").write_text(made_up(random.Random(seed), 20))
            wrong += [f"seed {seed}: {line}" for line in judge(folder / "a.h", folder, random_structs)]
    print(*wrong, f"system headers: {dict(system)}", f"made up: {dict(random_structs)}", f"wrong: {len(wrong)}", sep="\n")
    return int(bool(wrong) or (not sys.argv[1:] and system["structs"] < LEAST_STRUCTS))


if __name__ == "__main__":
    sys.exit(main())
