//! Fields, and the records that they hold.

use sniff_spec::ir::Varint;

use super::{Generator, Scope, Spot};
use crate::tree::{Line, header, line};

const INTEGERS: [&str; 14] =
    ["u8", "i8", "u16", "i16", "u24", "i24", "u32", "i32", "u64", "i64", "u128", "i128", "u32be", "i16le"];

impl Generator {
    pub(super) fn mode(&mut self) -> &'static str {
        self.declare(line("enum Mode: u8 { Slow, Fast, Odd = 3 }"));
        "Mode"
    }

    fn integer_type(&mut self) -> &'static str {
        if self.one_in(12) {
            return self.number();
        }
        if self.one_in(10) {
            return self.pick(&[
                "octal(4)",
                "hex(3, upper)",
                "decimal(5, left)",
                "decimal(b\",\")",
                "octal(6, b\"\\0\")",
            ]);
        }
        if self.one_in(6) { self.dice.choice(Varint::ALL).unwrap().name() } else { self.pick(&INTEGERS) }
    }

    pub(super) fn number(&mut self) -> &'static str {
        let forms = [
            "form { bits u8 { u1 = 0; u7 value } }",
            "form { u8 = 0x81; u8 value }",
            "form { bits u16be { u2 = 3; u6 high; u1 = 0; u7 low }; let value = (high << 7 | low) + 3 }",
            "form { u8 = 0x84; u32 value }",
        ];
        self.declare(header("number Length", forms.map(line).into()));
        "Length"
    }

    /// A stream of bit fields whose width it gives.
    pub(super) fn sized_bits(&mut self, out: &mut Vec<Line>, _: Spot) {
        let [width, name, list] = ["width", "sized", "list"].map(|stem| self.name(stem));
        let (ty, length) =
            (self.pick(&["uint", "int"]), if self.dice.bool() { name.clone() } else { "2".into() });
        let fields = [
            format!("u3 {width}"),
            format!("uint({width}) {name}"),
            format!("{ty}({width} + 1) {list}[{length}]"),
        ];
        out.push(header("bits", fields.map(line).into()));
        self.scope.integers.push(width);
    }

    /// A type that needs no other field.
    pub(super) fn simple_type(&mut self) -> String {
        match self.dice.u8(..12) {
            0 => self.pick(&["f32", "f64", "f16", "bf16"]).into(),
            1 => self.pick(&["bool", "bool32"]).into(),
            2 if self.one_in(3) => {
                self.declare(line("flags Rights: u16 { Read, Write, Both = 3, Top = 0x8000 }"));
                "Rights".into()
            }
            2 => self.mode().into(),
            3 => self
                .pick(&["cstring", "byte[u8]", "utf8[u8]", "byte[2]", "utf16[u8]", "i16[2]", "u16[40]"])
                .into(),
            4..7 if !self.records.is_empty() => self.dice.choice(&self.records).unwrap().clone(),
            _ => self.integer_type().into(),
        }
    }

    fn length(&mut self, out: &mut Vec<Line>, spot: Spot) -> String {
        match self.dice.u8(..10) {
            0..5 if spot.is_last => "..".into(),
            0 | 1 => self.counter_type().into(),
            2 if self.one_in(4) => {
                self.declare(line("const PAIR = 1 + 1"));
                "PAIR".into()
            }
            2 => self.dice.u8(1..4).to_string(),
            _ => self.amount(out),
        }
    }

    pub(super) fn field(&mut self, out: &mut Vec<Line>, spot: Spot) {
        let name = self.field_name("f");
        let text = match self.dice.u8(..20) {
            0..3 => {
                self.scope.spare.push(name.clone());
                format!("{} {name}", self.counter_type())
            }
            3..6 => {
                self.scope.integers.push(name.clone());
                format!("{} {name}", self.integer_type())
            }
            6..9 => self.scalar(&name),
            9 => {
                let nameless = ["b\"ab\"", "u16 = 0x102", "u8", "i32", "byte[2]", "uleb128 = 300"];
                return out.push(line(self.pick(&nameless)));
            }
            10..13 => format!("byte {name}[{}]", self.length(out, spot)),
            13..16 => self.text(&name, out, spot),
            _ => self.array(&name, out, spot),
        };
        if text.contains('[') {
            self.scope.lists.push(name.clone());
        }
        self.scope.fields.push(name);
        out.push(line(text));
    }

    fn scalar(&mut self, name: &str) -> String {
        let ty = self.simple_type();
        match &*ty {
            "bool" | "bool32" => self.scope.flags.push(name.into()),
            "f32" | "f64" | "f16" | "bf16" => self.scope.floats.push(name.into()),
            "Mode" => self.scope.modes.push(name.into()),
            _ => {}
        }
        format!("{ty} {name}")
    }

    fn text(&mut self, name: &str, out: &mut Vec<Line>, spot: Spot) -> String {
        let encoding = self.pick(&["utf8", "utf16", "latin1", "char"]);
        self.scope.texts.push(name.into());
        if self.one_in(4) {
            return format!("{encoding} {name}[until {}]", self.pick(&["0", "0", "10"]));
        }
        let fill = self.pick(&["", "", "", " pad 0", " until 0", " pad 0x20"]);
        format!("{encoding} {name}[{}]{fill}", self.length(out, spot))
    }

    fn array(&mut self, name: &str, out: &mut Vec<Line>, spot: Spot) -> String {
        match self.dice.u8(..8) {
            0 => {
                format!("{} {name}[until {}]", self.pick(&["u8", "i16", "uleb128", "u32"]), self.dice.u8(..2))
            }
            1 => {
                let inner = self.length(out, spot.inner(false));
                format!("{} {name}[{}][{inner}]", self.simple_type(), self.length(out, spot))
            }
            2 | 3 => {
                let text = format!("{} {name}[{}]", self.pick(&["u8", "i8", "u16"]), self.length(out, spot));
                self.scope.tables.push(name.into());
                text
            }
            _ => format!("{} {name}[{}]", self.simple_type(), self.length(out, spot)),
        }
    }

    /// Uses a type once or in an array.
    fn hold(&mut self, ty: &str, out: &mut Vec<Line>, spot: Spot) {
        let name = self.field_name("part");
        let brackets = if self.one_in(3) { format!("[{}]", self.length(out, spot)) } else { String::new() };
        out.push(line(format!("{ty} {name}{brackets}")));
        self.scope.fields.push(name);
    }

    /// A new record: plain, generic, with a parameter or with context.
    pub(super) fn record(&mut self, out: &mut Vec<Line>, spot: Spot) {
        let (name, inner) = (self.name("Rec"), spot.inner(false));
        let ty = match self.dice.u8(..5) {
            0 => {
                let head = format!("{name}({} given)", self.pick(&["u8", "u32", "i64"]));
                self.declare_record(head, vec!["given".into()], |this| this.block(inner));
                format!("{name}({})", self.integer(out, 1))
            }
            1 => {
                let context = self.known(out);
                self.declare_record(name.clone(), vec![context], |this| this.block(inner));
                name
            }
            2 => {
                let held = line(self.pick(&["T held", "T held[u8]", "T held[2]"]));
                self.declare_record(format!("{name}<T>"), Vec::new(), |this| {
                    let held = if this.one_in(3) { this.guarded(held) } else { vec![held] };
                    [held, this.block(inner)].concat()
                });
                let instances = [(); 2].map(|()| format!("{name}<{}>", self.simple_type()));
                self.records.extend(instances.clone());
                instances[0].clone()
            }
            _ => {
                let members = self.declare_record(name.clone(), Vec::new(), |this| this.block(inner));
                self.records.push(name.clone());
                if self.dice.bool() {
                    return self.reach_into(&name, members, out);
                }
                name
            }
        };
        self.hold(&ty, out, spot);
        if self.one_in(4) {
            self.hold(&ty, out, spot);
        }
    }

    /// Uses a record, and lets expressions name its fields.
    fn reach_into(&mut self, record: &str, members: Scope, out: &mut Vec<Line>) {
        let name = self.name("part");
        let (brackets, pick) = if self.one_in(4) { ("[2]", "[1]") } else { ("", "") };
        out.push(line(format!("{record} {name}{brackets}")));
        let paths = |names: Vec<String>| names.into_iter().map(|member| format!("{name}{pick}.{member}"));
        self.scope.spare.extend(paths(members.spare));
        self.scope.integers.extend(paths(members.integers));
        self.scope.flags.extend(paths(members.flags));
        self.scope.lists.extend(paths(members.lists));
        self.scope.texts.extend(paths(members.texts));
    }

    pub(super) fn guarded(&mut self, field: Line) -> Vec<Line> {
        let mut lines = Vec::new();
        let condition = self.condition(&mut lines, 1);
        lines.push(header(format!("if {condition}"), vec![field]));
        lines
    }

    /// A record whose fields the outer one uses.
    pub(super) fn exporting(&mut self, out: &mut Vec<Line>, spot: Spot) {
        let (record, name, count) = (self.name("Head"), self.name("head"), self.counter_type());
        self.declare_record(record.clone(), Vec::new(), |this| {
            let mut lines = vec![line("u8 version"), line(format!("{count} amount"))];
            this.scope.integers.push("version".into());
            if this.one_in(4) {
                this.scope.integers.push("amount".into());
            }
            lines.extend(if this.dice.bool() { this.block(spot.inner(false)) } else { Vec::new() });
            lines
        });
        if self.one_in(4) {
            let (count, list) = (self.operand(out), self.name("list"));
            out.push(line(format!("{record} {name}[{count}]")));
            let data = line(format!("byte {}[{name}[k].amount]", self.name("data")));
            return out.push(header(format!("for k in 0..{count} as {list}"), vec![data]));
        }
        out.push(line(format!("{record} {name}")));
        self.scope.integers.push(format!("{name}.version"));
        self.scope.spare.push(format!("{name}.amount"));
        self.records.extend(self.dice.bool().then_some(record));
        out.extend(self.block(spot));
    }

    /// A record that holds itself.
    pub(super) fn recursive(&mut self, out: &mut Vec<Line>, spot: Spot) {
        let name = self.name("Tree");
        self.declare_record(name.clone(), Vec::new(), |this| {
            let mut lines = this.block(spot.inner(false));
            let next = line(format!("{name} next"));
            lines.extend(match this.dice.u8(..5) {
                0 => vec![line("bool more"), header("if more", vec![next])],
                1 => vec![line(format!("{name} children[u8]"))],
                2 => vec![header("within u16", vec![header("loop", vec![next])])],
                3 => vec![line("u16 link"), header("if link != 0", vec![header("at link", vec![next])])],
                _ => {
                    let arms = vec![header("0 as leaf", Vec::new()), header("1", vec![next])];
                    vec![line("u8 form"), header("match form as rest", arms)]
                }
            });
            lines
        });
        self.hold(&name, out, spot);
    }
}
