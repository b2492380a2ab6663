//! Values that the file implies, repeats or need not hold, and regions that keep their manner.

use super::{Generator, Spot};
use crate::tree::{Line, header, line};

impl Generator {
    /// An integer in pieces, in one of two places or by a presence, for later statements to use.
    pub(super) fn implied(&mut self, out: &mut Vec<Line>, spot: Spot) {
        let [whole, first, second] = ["whole", "first", "second"].map(|stem| self.name(stem));
        let escape = self.pick(&["2", "3", "255"]);
        let guarded = |test: String, field: String| header(format!("if {test}"), vec![line(field)]);
        let value = match self.dice.u8(..5) {
            0 => {
                out.push(line(format!("u8 {first} = {whole} & 3")));
                out.push(line(format!("u8 {second} = {whole} >> 2")));
                format!("{second} << 2 | {first}")
            }
            1 => {
                let more = format!("u1 {second} = usually({whole} > 3)");
                out.push(line(format!("bits u8 {{ u5 = 0; {more}; u2 {first} = {whole} & 3 }}")));
                out.push(guarded(second.clone(), format!("u16 {first}_high = {whole} >> 2")));
                format!("if {second} {{ {first}_high << 2 | {first} }} else {{ {first} }}")
            }
            2 => {
                let usual = self.condition(out, 1);
                let rule =
                    if self.dice.bool() { format!("default {usual}") } else { format!("= usually({usual})") };
                out.push(line(format!("implied<u8>(remaining() > 0 and peek(u8) == 2) {whole} {rule}")));
                return out.push(guarded(whole, "u8 = 2".into()));
            }
            form => {
                let short = format!("min({whole}, {escape})");
                let rule = if form == 3 { format!("default {short}") } else { format!("= usually({short})") };
                out.push(line(format!("u8 {first} {rule}")));
                out.push(guarded(format!("{first} == {escape}"), format!("u16 {second} = {whole}")));
                format!("if {first} == {escape} {{ {second} }} else {{ {first} }}")
            }
        };
        out.push(line(format!("implied<{}>({value}) {whole}", self.pick(&["u16", "u32", "u64"]))));
        self.scope.spare = vec![whole];
        match self.dice.u8(..5) {
            0 => self.within(out, spot),
            1 => self.placed(out, spot),
            2 => self.choice(out, spot),
            3 => self.counted(out, spot),
            _ => self.field(out, spot),
        }
    }

    /// A second copy of something, which the file may have wrong.
    pub(super) fn repeated(&mut self, out: &mut Vec<Line>, spot: Spot) {
        let [name, copy] = ["name", "copy"].map(|stem| self.name(stem));
        let repeat = match self.dice.u8(..7) {
            0 => format!("char {copy}[u8] = usually({name})"),
            1 => format!("char {copy}[u8] = usually(first_bytes({name}, 2))"),
            2 => format!("u8 {copy} = usually(0, len({name}))"),
            3 => format!("u8 {copy} = usually(if is_ascii({name}) {{ 0 }} else {{ 1 + is_utf8({name}) }})"),
            4 => format!("{} {copy} = usually(bit_length(len({name})))", self.counter_type()),
            5 => format!("u8 {copy} = usually({} & 7, {})", self.integer(out, 1), self.known(out)),
            _ => format!("u8 {copy} = usually(sum8({name}))"),
        };
        let mut ends = [format!("char {name}[u8]"), repeat].map(line);
        if self.one_in(3) {
            ends.reverse();
        }
        let [first, last] = ends;
        out.push(first);
        out.extend(if self.dice.bool() { self.block(spot.inner(false)) } else { Vec::new() });
        out.push(last);
        self.scope.texts.push(name);
    }

    /// Copies of one fact.
    pub(super) fn stated(&mut self, out: &mut Vec<Line>, spot: Spot) {
        self.declare(line("table facts"));
        let fact = self.pick(&["cost", "time"]);
        for _ in 0..self.dice.u8(1..3) {
            let (copy, differs) = (self.known(out), self.name("differs"));
            out.push(line(format!("same(facts.{fact} == {copy}) {differs}")));
            self.field(out, spot.inner(false));
        }
    }

    /// Padding that keeps what follows it as aligned as it was.
    pub(super) fn realigned(&mut self, out: &mut Vec<Line>, spot: Spot) {
        let mut body = if self.dice.bool() { self.block(spot.inner(false)) } else { Vec::new() };
        body.push(line(format!("align as_before({})", self.pick(&["2", "2, 4", "4, 16"]))));
        body.push(line("unread[..]"));
        let size = if self.dice.bool() { "u8".into() } else { self.operand(out) };
        out.push(header(format!("within {size}"), body));
        self.field(out, spot);
    }

    /// A list whose items each name an earlier one by its distance.
    pub(super) fn ranked(&mut self, out: &mut Vec<Line>, spot: Spot) {
        let [count, start, distance, target] =
            ["n", "start", "distance", "target"].map(|stem| self.name(stem));
        let mut body = vec![line(format!("let {start} = position()"))];
        body.extend(self.optional(|this| this.block(spot.inner(false))));
        body.push(line(format!("{} {distance} = {start} - passes({start})[{target}]", self.counter_type())));
        body.push(line(format!("implied<u8>(rank(passes({start}), {start} - {distance})) {target}")));
        out.push(line(format!("u8 {count}")));
        out.push(header(format!("for k in 0..{count} as {}", self.name("list")), body));
    }
}
