//! Expressions, amounts and the statements that only hold one.

use super::{Generator, Spot};
use crate::tree::{Line, line};

impl Generator {
    /// The type of a count, a size or an offset.
    pub(super) fn counter_type(&mut self) -> &'static str {
        if self.one_in(20) {
            return self.number();
        }
        if self.one_in(14) {
            return self.pick(&["vlq", "decimal(3)", "hex(b\" \")"]);
        }
        self.pick(&["u8", "u8", "u8", "u16", "u16", "u32", "i8", "i32", "u24", "u64", "uleb128", "u16be"])
    }

    /// Reads a new integer.
    pub(super) fn fresh(&mut self, out: &mut Vec<Line>) -> String {
        let name = if self.one_in(6) { "size".into() } else { self.name("n") };
        let keep = if self.one_in(16) { " keep" } else { "" };
        out.push(line(format!("{} {name}{keep}", self.counter_type())));
        self.scope.fields.push(name.clone());
        name
    }

    /// An integer for a use that may derive it: one from earlier, or a new one.
    pub(super) fn operand(&mut self, out: &mut Vec<Line>) -> String {
        let name = match (self.dice.u8(..8), self.scope.spare.len()) {
            (0..5, spare @ 1..) => self.scope.spare.remove(self.dice.usize(..spare)),
            (5, _) if !self.scope.integers.is_empty() => {
                return self.recall(|scope| &scope.integers).unwrap();
            }
            _ => self.fresh(out),
        };
        if self.one_in(3) {
            self.scope.integers.push(name.clone());
        }
        name
    }

    /// A count or a size.
    pub(super) fn amount(&mut self, out: &mut Vec<Line>) -> String {
        match self.dice.u8(..20) {
            0 | 1 => self.dice.u8(..5).to_string(),
            2 => format!("{} * 2", self.operand(out)),
            3 => format!("{} + 1", self.operand(out)),
            4 => format!("{} - {}", self.operand(out), self.dice.u8(1..3)),
            5 => format!("{} {} {}", self.operand(out), self.pick(&["*", "+", "-"]), self.operand(out)),
            6 => format!("({}) & 3", self.integer(out, 1)),
            7 => format!("{} - {}", self.dice.u8(3..9), self.operand(out)),
            8 => {
                let (name, operand) = (self.name("amount"), self.operand(out));
                out.push(line(format!("let {name} = {operand}{}", self.pick(&["", " * 2", " + 1", " / 2"]))));
                name
            }
            9 if !self.scope.lists.is_empty() => {
                format!("len({})", self.recall(|scope| &scope.lists).unwrap())
            }
            _ => self.operand(out),
        }
    }

    /// An integer that is read already.
    pub(super) fn known(&mut self, out: &mut Vec<Line>) -> String {
        let from_spare = self.one_in(4).then(|| self.recall(|scope| &scope.spare)).flatten();
        from_spare.or_else(|| self.recall(|scope| &scope.integers)).unwrap_or_else(|| {
            let name = self.fresh(out);
            self.scope.integers.push(name.clone());
            name
        })
    }

    pub(super) fn integer(&mut self, out: &mut Vec<Line>, depth: usize) -> String {
        let special = match self.dice.u8(..24) {
            0..4 if depth < 2 => {
                let op = self.pick(&["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"]);
                let left = self.integer(out, depth + 1);
                let right = if self.dice.bool() { self.dice.u8(1..5).to_string() } else { self.known(out) };
                Some(format!("({left} {op} {right})"))
            }
            4 if depth < 2 => {
                Some(format!("(if {} {{ {} }} else {{ 2 }})", self.condition(out, 2), self.integer(out, 2)))
            }
            5 => self.recall(|scope| &scope.lists).map(|list| format!("len({list})")),
            6 => self.recall(|scope| &scope.tables).map(|list| format!("{list}[{}]", self.dice.u8(..2))),
            7 => self.recall(|scope| &scope.fields).map(|field| self.measure(&field)),
            8 if self.one_in(2) => Some(format!("({}{})", self.pick(&["-", "~"]), self.known(out))),
            8 if self.one_in(3) => Some(format!("abs({})", self.known(out))),
            9 if self.one_in(3) => Some(self.pick(&["position()", "remaining()", "peek(u8)"]).into()),
            10..20 if self.looks_ahead => {
                Some(self.pick(&["remaining()", "peek(u8)", "peek(u8)", "peek(u16)", "peek(u8, 1)"]).into())
            }
            _ => None,
        };
        special.unwrap_or_else(|| self.known(out))
    }

    fn measure(&mut self, field: &str) -> String {
        format!("{}({field})", self.pick(&["sizeof", "startof", "endof"]))
    }

    pub(super) fn comparison(&mut self) -> String {
        format!("{} {}", self.pick(&["==", "!=", "<", "<=", ">", ">=", ">="]), self.dice.u8(1..4))
    }

    pub(super) fn condition(&mut self, out: &mut Vec<Line>, depth: usize) -> String {
        let special = match self.dice.u8(..16) {
            0 | 1 if depth < 2 => {
                let (left, right) = (self.condition(out, depth + 1), self.condition(out, depth + 1));
                Some(format!("({left}) {} ({right})", self.pick(&["and", "or", "&&", "||"])))
            }
            2 if depth < 2 => Some(format!("not ({})", self.condition(out, depth + 1))),
            3 | 4 => self.recall(|scope| &scope.flags),
            5 => self.recall(|scope| &scope.modes).map(|mode| format!("{mode} == Mode::Fast")),
            6 => self.recall(|scope| &scope.floats).map(|float| format!("{float} * 2.0 > 1.5")),
            7 => self
                .recall(|scope| &scope.texts)
                .map(|text| format!("{text} {} \"ab\"", self.pick(&["==", "!="]))),
            8 => Some(self.known(out)),
            9 => Some(format!("{} & {} != 0", self.known(out), self.dice.u8(1..4))),
            10 => Some(format!(
                "{} {} {}",
                self.known(out),
                self.pick(&["==", "<", ">="]),
                self.integer(out, 1)
            )),
            _ => None,
        };
        special.unwrap_or_else(|| format!("{} {}", self.integer(out, 1), self.comparison()))
    }

    /// An `endian` statement, and what it holds for.
    pub(super) fn order(&mut self, out: &mut Vec<Line>, spot: Spot) {
        let order = match self.dice.u8(..4) {
            0 if spot.depth > 0 => self.pick(&["big", "little"]).into(),
            _ => format!("if {} {{ big }} else {{ little }}", self.condition(out, 1)),
        };
        out.push(line(format!("endian {order}")));
        out.extend(self.block(spot.inner(spot.is_last)));
    }

    /// `let` or `assert`.
    pub(super) fn statement(&mut self, out: &mut Vec<Line>, _: Spot) {
        let name = self.name("local");
        let text = match self.dice.u8(..6) {
            4 => format!("unread[{}]", self.amount(out)),
            5 => format!("computed<i64>({}) {name}", self.integer(out, 0)),
            0 => format!("assert {} {} 3", self.integer(out, 1), self.pick(&["<=", "!="])),
            1 => {
                let text = format!("let {name} = ({}) and {} != 9", self.condition(out, 1), self.known(out));
                self.scope.flags.push(name);
                text
            }
            _ => {
                let text = format!("let {name} = {}", self.integer(out, 0));
                self.scope.integers.push(name);
                text
            }
        };
        out.push(line(text));
    }

    /// A field that is computed from fields before or after it.
    pub(super) fn computed(&mut self, out: &mut Vec<Line>, spot: Spot) {
        let (first, last) = (self.name("first"), self.name("last"));
        let earlier = self.recall(|scope| &scope.fields).unwrap_or_else(|| first.clone());
        let covered = match self.dice.u8(..8) {
            6 => format!("..{last}"),
            7 => format!("{first}..{last}"),
            0 => "self".into(),
            1 => earlier.clone(),
            2 => format!("{earlier}..={last}"),
            3 => last.clone(),
            _ => format!("{first}..={last}"),
        };
        let value = match self.dice.u8(..11) {
            8 => format!("{}({covered}, b\"ab\", {first})", self.pick(&["inet16", "sum32be", "crc32"])),
            9 => format!("{}({covered})", self.pick(&["md5", "sha1", "sha256"])),
            0 => format!("{} & 0x7F", self.integer(out, 0)),
            1 => format!("len({last}) + {}", self.dice.u8(..2)),
            2 | 3 => self.measure(&covered),
            4 => format!("sizeof({covered})"),
            _ => format!(
                "{}({covered})",
                self.pick(&["crc32", "sum8", "xor8", "adler32", "crc16_modbus", "sum16"])
            ),
        };
        let (name, sign) =
            if self.one_in(4) { (self.name("usual"), "default") } else { (self.name("sum"), "=") };
        let mut lines = vec![line(format!("u8 {first}"))];
        lines.extend(self.block(spot.inner(false)));
        lines.push(line(format!("byte {last}[{}]", self.pick(&["u8", "2"]))));
        let at = [0, 0, 1, lines.len(), lines.len()][self.dice.usize(..5)];
        let ty = if self.one_in(10) { "uleb128" } else { self.pick(&["u32", "u32", "u64", "u32be", "i64"]) };
        let digests = [("md5", "byte[16]"), ("sha1", "byte[20]"), ("sha256", "byte[32]")];
        let digest = digests.into_iter().find(|(function, _)| value.starts_with(function));
        let (ty, sign) = digest.map_or((ty, sign), |(_, ty)| (ty, "="));
        let value = if sign == "=" && self.one_in(5) { format!("usually({value})") } else { value };
        lines.insert(at, line(format!("{ty} {name} {sign} {value}")));
        out.extend(lines);
        self.scope.fields.extend([first, last]);
        self.scope.integers.extend((self.dice.bool() && digest.is_none()).then_some(name));
    }
}
