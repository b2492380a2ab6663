//! Content that the file breaks up, and what counts from a place or by a key.

use std::mem;

use super::{Generator, Spot};
use crate::tree::{Line, header, line};

impl Generator {
    pub(super) fn pieces(&mut self, out: &mut Vec<Line>, spot: Spot) {
        let (size, more) = (self.name("size"), self.name("more"));
        let head = match self.dice.u8(..7) {
            0 => format!("through blocks({})", self.pick(&["u8", "u16"])),
            1 => r#"within u8 through stuffed(b"\0", b"\0\x01")"#.into(),
            2 => r#"through stuffed(b"\0", b"\x01\x02", b"\x01", b"\x01\x03")"#.into(),
            form => {
                let (head, field) = match form {
                    3 => (format!("loop until {size} == 0"), format!("u8 {size}")),
                    4 => (format!("loop until {size} < 3"), format!("bits u8 {{ u6 = 0; u2 {size} }}")),
                    5 => ("while peek(u8) != 0".into(), format!("bits u8 {{ u1 = 1; u7 {size} }}")),
                    _ => (
                        format!("loop until not {more}"),
                        format!("bits u8 {{ bool {more} = not is_last(); u7 {size} }}"),
                    ),
                };
                out.push(header(head, vec![line(field), line(format!("piece[{size}]"))]));
                out.extend((form == 5).then(|| line("u8 = 0")));
                format!("through joined{}", self.pick(&["", "(3)", "(5)"]))
            }
        };
        let (outer, is_stuffed) = (mem::take(&mut self.scope.fields), head.starts_with("through stuffed"));
        let body = self.block(spot.inner(true));
        self.scope.fields = outer;
        out.push(header(head, body));
        out.extend(is_stuffed.then(|| line(r#"b"\0""#)));
    }

    pub(super) fn marked(&mut self, out: &mut Vec<Line>, spot: Spot) {
        let (mark, offset) = (self.name("mark"), self.name("offset"));
        let (ty, length) = (self.pick(&["u8", "u16", "i32", "u64"]), self.pick(&["", "[2]", "[u8]"]));
        let mut ends = [format!("{ty} {offset}{length} from {mark}"), format!("mark {mark}")].map(line);
        self.dice.shuffle(&mut ends);
        let [first, last] = ends;
        out.push(first);
        out.extend(self.block(spot.inner(false)));
        out.push(last);
    }

    pub(super) fn numbered(&mut self, out: &mut Vec<Line>, _: Spot) {
        self.declare(line("table counters"));
        let (key, number) = (self.known(out), self.name("number"));
        out.push(line(format!("u8 {number} default counters[{key}]")));
        out.push(line(format!("let counters[{key}] = {number} + 1")));
    }
}
