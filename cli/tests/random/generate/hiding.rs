//! Bytes that no value shows, and lists whose items have them.

use super::{Generator, Spot};
use crate::tree::{Line, header, line};

impl Generator {
    /// One stored field with hidden bytes in or around it.
    pub(super) fn hiding(&mut self, out: &mut Vec<Line>, spot: Spot) {
        let name = self.name("h");
        let field = line(match self.dice.u8(..5) {
            0 => format!("char {name}[12] until 0"),
            1 => format!("cstring {name}"),
            2 => format!("byte {name}[uleb128]"),
            3 => format!("u8 {name}"),
            _ => format!("utf8 {name}[u8]"),
        });
        let unread = line(format!("unread[{}]", self.dice.u8(4..7)));
        match self.dice.u8(..7) {
            0 => out.extend([unread, field]),
            1 => out.extend([field, line("align 8")]),
            2 => out.push(header(
                format!("within {}", self.pick(&["u8", "24"])),
                vec![field, line("unread[..]")],
            )),
            3 => {
                let offset = self.name("offset");
                out.extend([
                    line(format!("u16 {offset}")),
                    header(format!("at {offset}"), vec![field, unread]),
                ]);
            }
            4 if spot.depth < 3 => self.hiding_list(out, spot),
            _ => out.extend([field, unread]),
        }
    }

    /// A list, mostly of items that are no structs.
    pub(super) fn hiding_list(&mut self, out: &mut Vec<Line>, spot: Spot) {
        let (count, list, mut body) = (self.name("n"), self.name("list"), Vec::new());
        (0..1 + usize::from(self.one_in(4))).for_each(|_| self.hiding(&mut body, spot.inner(false)));
        if self.one_in(4) {
            let (tag, mut other) = (self.name("tag"), Vec::new());
            self.hiding(&mut other, spot.inner(false));
            let arms = vec![header("0 as first", body), header("1 as second", other)];
            body =
                vec![line(format!("u8 {tag}")), header(format!("match {tag} as {}", self.name("arm")), arms)];
        }
        out.extend([line(format!("u8 {count}")), header(format!("for k in 0..{count} as {list}"), body)]);
    }
}
