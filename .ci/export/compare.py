"""Compares what a Kaitai reader has read with the JSON of `sniff dump`, by the rules in docs/export.md."""

import enum
import functools
import math
import re
import struct
from typing import Any

Json = Any


class Difference(Exception):
    """The two disagree."""


def camel(name: str) -> str:
    """The class that Kaitai makes of a type or an enum."""
    return "".join(word[:1].upper() + word[1:] for word in name.split("_"))


def attributes(kind: Json) -> dict[str, Json]:
    """The `seq` and `instances` of a type, by id."""
    return {**{attr["id"]: attr for attr in kind.get("seq", [])}, **kind.get("instances", {})}


class Comparer:
    """Walks a dump and an object side by side."""

    def __init__(self, ksy: Json) -> None:
        self.masks = {name: int(mask, 16) for mask, name in re.findall(r"(0x\w+) `(\w+)`", str(ksy))}
        types = ksy.get("types", {}) | {ksy["meta"]["id"]: ksy}
        self.types = {camel(name): {"-orig-id": name} | kind for name, kind in types.items()}
        self.enums = {camel(name): members for name, members in ksy.get("enums", {}).items()}
        switches = [
            a["type"]
            for t in types.values()
            for a in attributes(t).values()
            if isinstance(a.get("type"), dict)
        ]
        self.arms = {camel(case.split("(")[0]) for switch in switches for case in switch["cases"].values()}
        self.compared = 0
        self.left_out = 0

    def value(self, want: Json, got: Any, path: str) -> None:
        """Raises a `Difference` unless `got` has all that `want` has."""
        name = type(got).__name__
        if name in self.types and not isinstance(got, enum.Enum):
            self.object(want, got, path)
        elif isinstance(want, list) and isinstance(got, list) and len(want) == len(got):
            for index, (wanted, found) in enumerate(zip(want, got)):
                self.value(wanted, found, f"{path}[{index}]")
        elif self.same(want, got):
            self.compared += 1
        else:
            raise Difference(f"{path}: dump has {want!r:.80}, Kaitai has {got!r:.80}")

    def object(self, want: Json, got: Any, path: str) -> None:
        """Compares a record, a pass or an arm."""
        kind = self.types[type(got).__name__]
        if type(got).__name__ in self.arms:
            label, want = (want, {}) if isinstance(want, str) else next(iter(want.items()))
            self.value(label, kind["-orig-id"], f"{path} (its arm)")
        if "-webide-representation" in kind:
            self.field(want, got, kind["-webide-representation"].strip("{}"), path)
            return
        if not isinstance(want, dict):
            self.field(want, got, None, path)
            return
        for key in (key for key in want if not key.startswith("$")):
            ids = [name for name, attr in attributes(kind).items() if attr.get("-orig-id", name) == key]
            self.field(want[key], got, min(ids, key=len, default=None), f"{path}.{key}")

    def field(self, want: Json, holder: Any, name: str | None, path: str) -> None:
        """Compares one attribute, which may be missing only where the export says so."""
        got = getattr(holder, name, None) if name else None
        if got is not None:
            self.value(want, got, path)
        elif want == []:
            self.compared += 1
        elif self.is_partial(holder):
            self.left_out += 1
        else:
            raise Difference(f"{path}: Kaitai has nothing")

    def is_partial(self, got: Any) -> bool:
        """Whether an object is a back-reference, or something in it was kept as bytes."""
        if isinstance(got, list):
            return any(map(self.is_partial, got))
        for name, attr in attributes(self.types.get(type(got).__name__, {})).items():
            value = getattr(got, name, None)
            if (
                name.startswith("is_back_reference")
                and value
                or "Kept as bytes" in attr.get("doc", "")
                and value is not None
            ):
                return True
            if "value" not in attr and self.is_partial(value):
                return True
        return False

    def same(self, want: Json, got: Any) -> bool:
        """Compares what holds nothing else."""
        if isinstance(got, enum.Enum):
            members = self.enums[type(got).__name__]
            member = next(member for key, member in members.items() if int(key, 0) == got.value)
            return bool(want == (member if isinstance(member, str) else member.get("-orig-id", member["id"])))
        if isinstance(want, list) and isinstance(got, int):
            masks: list[Any] = [self.masks.get(item, item) for item in want]
            return bool(got == functools.reduce(int.__or__, masks, 0))
        if isinstance(got, bytes):
            return (
                want in (got.hex(), {"$hex": got.hex()}, list(got))
                or isinstance(want, str)
                and want.encode() == got
            )
        if isinstance(got, float):
            return (
                math.isnan(got) if want == "NaN" or isinstance(want, dict) else same_float(float(want), got)
            )
        if isinstance(got, int) and isinstance(want, str):
            return want == str(got)
        return bool(want == got and isinstance(want, bool) == isinstance(got, bool))


def same_float(want: float, got: float) -> bool:
    """An `f32` is dumped with just the digits that it needs."""
    return want == got or abs(want) < 3.5e38 and struct.unpack("f", struct.pack("f", want))[0] == got
