//! Regions, placed blocks, bit fields and padding.

use std::mem;

use super::{Generator, Spot};
use crate::tree::{Line, header, line};

impl Generator {
    pub(super) fn within(&mut self, out: &mut Vec<Line>, spot: Spot) {
        let size = match self.dice.u8(..6) {
            0 => self.counter_type().into(),
            1 if spot.is_last => "..".into(),
            _ => self.amount(out),
        };
        let mut body = self.block(spot.inner(false));
        if self.dice.bool() || size.parse::<u8>().is_ok() {
            body.push(line(format!("byte {}[..]", self.name("rest"))));
        }
        out.push(header(format!("within {size}"), body));
    }

    pub(super) fn through(&mut self, out: &mut Vec<Line>, spot: Spot) {
        let codec = self.pick(&["zlib", "zlib", "deflate", "gzip", "zstd", "lz4", "lzo"]);
        let head = match codec {
            "lz4" | "lzo" => format!("within {} through {codec}({})", self.operand(out), self.operand(out)),
            _ if self.one_in(3) => format!("through {codec}"),
            _ => format!("within {} through {codec}", self.operand(out)),
        };
        // Offsets inside count from another start.
        let outer = mem::take(&mut self.scope.fields);
        let body = self.block(spot.inner(true));
        self.scope.fields = outer;
        out.push(header(head, body));
    }

    pub(super) fn placed(&mut self, out: &mut Vec<Line>, spot: Spot) {
        let offset = self.operand(out);
        let base = self.recall(|scope| &scope.fields).filter(|_| self.one_in(4));
        let position = match (base, self.dice.u8(..8)) {
            (Some(base), 0 | 1) => format!("{offset} in {base}"),
            (Some(base), _) => format!("{}({base}) + {offset}", self.pick(&["endof", "startof"])),
            (None, 0) => format!("{offset} * 4"),
            (None, 1) => format!("{offset} + 2"),
            (None, 2) => format!("{offset} align {}", self.pick(&["2", "4"])),
            (None, 3) => format!("apart({offset})"),
            _ => offset.clone(),
        };
        if self.one_in(4) {
            let body = self.optional(|this| this.block(spot.inner(false)));
            out.push(header(format!("if {offset} != 0"), vec![header(format!("at {position}"), body)]));
        } else {
            let body = self.block(spot.inner(false));
            out.push(header(format!("at {position}"), body));
        }
    }

    /// A block that is found from the end, and that may point to another.
    pub(super) fn trailer(&mut self, out: &mut Vec<Line>, spot: Spot) {
        if spot.depth > 0 {
            return self.placed(out, spot);
        }
        let mark = format!("b\"{}\"", self.name("END"));
        let mut body = vec![line(mark.clone())];
        self.placed(&mut body, spot.inner(false));
        body.extend(self.block(spot.inner(false)));
        let needles = if self.one_in(3) { format!("({mark}, b\"\\x01\\x02\")") } else { format!(" {mark}") };
        out.push(header(format!("at last{needles}"), body));
    }

    /// A pool, and a list whose items have entries in it.
    pub(super) fn pooled(&mut self, out: &mut Vec<Line>, spot: Spot) {
        let (pool, count, offset) = (self.name("pool"), self.name("n"), self.name("offset"));
        let mut entry = Vec::new();
        match self.dice.u8(..4) {
            0 => self.hiding(&mut entry, spot.inner(false)),
            _ => entry.push(line(format!("cstring {}", self.name("entry")))),
        }
        let placed = header(format!("at {offset} in {pool}{}", self.pick(&["", "", " align 2"])), entry);
        let pass = vec![line(format!("u16 {offset}{}", self.pick(&["", " derive"]))), placed];
        out.extend([
            line(format!("pool {pool}[{}]", self.pick(&["u16", "u16", "64"]))),
            line(format!("u8 {count}")),
        ]);
        out.push(header(format!("for k in 0..{count} as {}", self.name("list")), pass));
    }

    /// A table of offsets, and the blocks that they point to.
    pub(super) fn placed_list(&mut self, out: &mut Vec<Line>, spot: Spot) {
        let (count, offset, list, counter) =
            (self.operand(out), self.name("offset"), self.name("list"), self.name("i"));
        let ty = self.pick(&["u16", "u32"]);
        out.push(match self.dice.bool() {
            true => line(format!("{ty} {offset}[{count}]")),
            false => header(format!("for k in 0..{count}"), vec![line(format!("{ty} {offset}"))]),
        });
        let runs_to_next = self.dice.bool();
        let body = self.optional(|this| {
            this.scope.spare.clear();
            this.block(spot.inner(runs_to_next))
        });
        let place = match format!("{offset}[{counter}]") {
            place if runs_to_next => format!("{place} until next"),
            place if self.one_in(3) => format!("apart({place})"),
            place => place,
        };
        let placed = header(format!("at {place}"), body);
        out.push(header(format!("for {counter} in 0..{count} as {list}"), vec![placed]));
    }

    fn bit_field(&mut self, width: u8) -> Line {
        let name = self.field_name("b");
        if width == 1 && self.dice.bool() {
            self.scope.flags.push(name.clone());
            return line(format!("bool {name}"));
        }
        match self.dice.u8(..8) {
            0 => return line(format!("u{width} = 1")),
            1..5 => self.scope.spare.push(name.clone()),
            _ => self.scope.integers.push(name.clone()),
        }
        line(format!("u{width} {name}"))
    }

    pub(super) fn bits(&mut self, out: &mut Vec<Line>, _: Spot) {
        let (order, mut fields) = (self.pick(&["", " lsb"]), Vec::new());
        if self.dice.bool() {
            let total = [8, 16, 24, 32, 64][self.dice.usize(..5)];
            let mut left = total;
            while left > 0 {
                let width = if self.one_in(4) { 1 } else { self.dice.u8(left.min(3)..=left.min(63)) };
                fields.push(self.bit_field(width));
                left -= width;
            }
            return out.push(header(format!("bits{order} u{total}"), fields));
        }
        for _ in 0..self.dice.u8(1..4) {
            let (width, count) = (self.dice.u8(1..13), self.name("n"));
            let item = format!("{} {}", self.pick(&["bool", "u3", "u9"]), self.name("b"));
            let counter = line(format!("u{} {count}", width + 1));
            fields.extend(match self.dice.u8(..6) {
                0 => vec![counter, line(format!("{item}[{count}]"))],
                1 => vec![counter, header(format!("if {count} {}", self.comparison()), vec![line(item)])],
                2 => vec![counter, header(format!("for k in 0..{count}"), vec![line(item)])],
                _ => vec![self.bit_field(width)],
            });
        }
        out.push(header(format!("bits{order}"), fields));
    }

    pub(super) fn align(&mut self, out: &mut Vec<Line>, _: Spot) {
        let to = if self.one_in(6) { self.known(out) } else { self.pick(&["2", "3", "4", "8"]).into() };
        out.push(line(format!("align {to}{}", self.pick(&["", " fill 0x20"]))));
    }
}
