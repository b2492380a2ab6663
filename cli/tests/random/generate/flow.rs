//! Branches, loops, matches and back-references.

use super::{Generator, Spot};
use crate::tree::{Line, header, line};

impl Generator {
    pub(super) fn branch(&mut self, out: &mut Vec<Line>, spot: Spot) {
        let tests = [(); 2].map(|()| self.condition(out, 0));
        let mut heads = vec![format!("if {}", tests[0])];
        heads.extend(self.one_in(5).then(|| format!("else if {}", tests[1])));
        heads.extend(self.dice.bool().then(|| "else".into()));
        let shared = self.one_in(3).then(|| self.name("both"));
        for head in heads {
            let mut body = self.optional(|this| this.block(spot.inner(spot.is_last)));
            if let Some(name) = &shared {
                body.insert(0, line(format!("{} {name}", self.counter_type())));
            }
            out.push(header(head, body));
        }
        match shared {
            // Used under the same condition, it is used whenever it is read.
            Some(name) if self.one_in(3) => {
                let data = line(format!("byte {}[{name}]", self.name("data")));
                out.push(header(format!("if {}", tests[0]), vec![data]));
            }
            Some(name) => self.scope.spare.push(name),
            None => {}
        }
    }

    /// A check, or a branch of which the value shows nothing.
    pub(super) fn probe(&mut self, out: &mut Vec<Line>, _: Spot) {
        let (first, second) = (self.condition(out, 1), self.condition(out, 1));
        if self.one_in(3) {
            return out.push(line(format!("assert ({first}) or ({second})")));
        }
        for head in [format!("if {first}"), "else".into()] {
            let literal = format!("{} = {}", self.pick(&["u8", "u16"]), self.dice.u8(..4));
            out.push(header(head, vec![line(literal)]));
        }
    }

    fn pass(&mut self, spot: Spot, counter: Option<&str>) -> Vec<Line> {
        self.optional(|this| {
            if !this.one_in(4) {
                this.scope.spare.clear();
            }
            this.scope.integers.extend(counter.filter(|_| this.dice.bool()).map(str::to_owned));
            this.block(spot.inner(false))
        })
    }

    pub(super) fn counted(&mut self, out: &mut Vec<Line>, spot: Spot) {
        let (counter, list) = (self.name("i"), self.name("list"));
        let head = if self.one_in(6) {
            out.push(line(format!("{} num_{list}s", self.counter_type())));
            format!("for each {list}")
        } else {
            let start = self.pick(&["0..", "0..", "0..", "0..", "1..", "1..="]);
            format!("for {counter} in {start}{} as {list}", self.amount(out))
        };
        let body = self.pass(spot, head.contains(" in ").then_some(&counter));
        let is_named =
            matches!(&body[..], [Line { text, block: None }] if text.contains(" f")) && self.dice.bool();
        out.push(header(head.split(" as ").next().filter(|_| is_named).unwrap_or(&head), body));
    }

    /// A loop whose passes see what earlier ones read, and whose fields are picked afterwards.
    pub(super) fn carried(&mut self, out: &mut Vec<Line>, spot: Spot) {
        let (last, total, list) = (self.name("last"), self.name("total"), self.name("list"));
        let count = self.amount(out);
        out.extend([line(format!("{} {last}", self.counter_type())), line(format!("let {total} = 0"))]);
        let mut body = self.optional(|this| {
            this.scope.spare = vec![last.clone()];
            this.scope.integers.extend([last.clone(), total.clone()]);
            this.block(spot.inner(false))
        });
        let again = line(format!("{} {last}", self.counter_type()));
        body.extend(if self.one_in(3) { self.guarded(again) } else { vec![again] });
        body.extend(self.dice.bool().then(|| line(format!("let {total} = {total} + {last}"))));
        out.push(header(format!("for k in 0..{count} as {list}"), body));
        let pick = if self.one_in(4) { "[0]" } else { "" };
        self.scope.spare.push(format!("{last}{pick}"));
        self.scope.integers.push(total);
    }

    /// A table, and a second loop that picks from it.
    pub(super) fn paired(&mut self, out: &mut Vec<Line>, spot: Spot) {
        let (count, entry, list) = (self.operand(out), self.name("entry"), self.name("list"));
        let start = out.len();
        let ty = self.counter_type();
        let mut label = format!(" as {list}");
        if self.one_in(3) {
            out.push(line(format!("{ty} {entry}[{count}]")));
        } else {
            let mut body = if self.dice.bool() { self.pass(spot, None) } else { Vec::new() };
            body.push(line(format!("{ty} {entry}")));
            out.push(header(format!("for k in 0..{count}{label}"), body));
            label = if self.one_in(8) { format!(" as {}", self.name("list")) } else { label };
        }
        if self.one_in(3) {
            self.field(out, spot.inner(false));
        }
        let counter = self.name("i");
        let body = self.optional(|this| {
            this.scope.spare = vec![format!("{entry}[{counter}]")];
            let mut lines = this.block(spot.inner(false));
            lines.extend(
                this.scope
                    .spare
                    .first()
                    .cloned()
                    .map(|size| line(format!("byte {}[{size}]", this.name("data")))),
            );
            lines
        });
        // Now and then the table stands inside the loop that picks from it.
        let table = if self.one_in(8) { out.split_off(start) } else { Vec::new() };
        out.push(header(format!("for {counter} in 0..{count}{label}"), [table, body].concat()));
    }

    /// A loop with no count.
    pub(super) fn open_loop(&mut self, out: &mut Vec<Line>, spot: Spot) {
        let (list, mark) = (self.name("list"), self.name("mark"));
        let mut body = self.pass(spot, None);
        match self.dice.u8(..8) {
            0..5 if spot.is_last => out.push(header(format!("loop as {list}"), body)),
            0 => out.push(header("within u16", vec![header(format!("loop as {list}"), body)])),
            1 | 2 => {
                body.insert(0, line(format!("u8 {mark}")));
                out.extend([header(format!("while peek(u8) != 0xFF as {list}"), body), line("u8 = 0xFF")]);
            }
            3 => {
                body.push(line(format!("u8 {mark}")));
                out.extend([
                    line(format!("u8 {mark}")),
                    header(format!("while {mark} != 0 as {list}"), body),
                ]);
            }
            4 | 5 => {
                body.insert(self.dice.usize(..=1) * body.len(), line(format!("bool {mark}")));
                out.push(header(format!("loop until {mark} as {list}"), body));
            }
            _ => {
                body.splice(
                    0..0,
                    [line(format!("u8 {mark}")), line(format!("byte {}[{mark}]", self.name("data")))],
                );
                out.push(header(format!("loop until {mark} == 0 as {list}"), body));
            }
        }
    }

    pub(super) fn choice(&mut self, out: &mut Vec<Line>, spot: Spot) {
        let (tag, numbers) = (self.name("tag"), ["0", "1", "2, 3", "5..=7"]);
        let mut typed = |ty: &str, patterns| {
            out.push(line(format!("{ty} {tag}")));
            (tag.clone(), patterns)
        };
        let kind = self.dice.u8(..12);
        let (subject, patterns): (_, &[&str]) = match kind {
            0 => typed(self.mode(), &["Mode::Slow", "Mode::Fast", "Mode::Odd, 4"][..]),
            1 => typed(
                self.pick(&["char[2]", "byte[2]", "cstring", "utf8[u8]"]),
                &["\"ab\"", "\"cd\"", "\"ef\", \"gh\""],
            ),
            2 => ("peek(u8)".into(), &numbers),
            3 => (self.integer(out, 0), &numbers),
            4 => (format!("{} + 1", self.operand(out)), &numbers[1..]),
            _ => (self.operand(out), &numbers),
        };
        let size = self.one_in(4).then(|| self.operand(out));
        let mut patterns = patterns[..self.dice.usize(1..=patterns.len())].to_vec();
        patterns.extend(self.dice.bool().then_some("else"));
        let falls_back = patterns.contains(&"else") && self.one_in(4);
        let arm = |pattern| {
            let inner = spot.inner(spot.is_last || size.is_some());
            let mut body = if self.one_in(5) { Vec::new() } else { self.optional(|this| this.block(inner)) };
            body.splice(0..0, (kind == 2).then(|| line(format!("u8 {tag}"))));
            header(format!("{pattern} as {}", self.name("arm")), body)
        };
        let (arms, name) = (patterns.into_iter().map(arm).collect(), self.name("choice"));
        let word = if falls_back { "try match" } else { "match" };
        let choice = header(format!("{word} {subject} as {name}"), arms);
        out.push(size.map_or(choice.clone(), |size| header(format!("within {size}"), vec![choice])));
        self.scope.fields.push(name);
    }

    /// Arms that can fail late, after they have read much.
    pub(super) fn alternatives(&mut self, out: &mut Vec<Line>, spot: Spot) {
        let arm = |this: &mut Self, is_last: bool| {
            let (mut body, mark) = (this.optional(|this| this.block(spot.inner(false))), this.name("mark"));
            body.push(line(format!("u8 {mark}")));
            body.extend((!is_last).then(|| line(format!("assert {mark} & 1 == 0"))));
            body
        };
        if self.one_in(3) {
            return out.push(header("if readable()", arm(self, false)));
        }
        let (count, is_total) = (self.dice.usize(1..=3), self.dice.bool());
        let arms = (1..=count)
            .map(|n| header(format!("as {}", self.name("arm")), arm(self, is_total && n == count)));
        let arms = arms.collect();
        out.push(header(format!("try as {}", self.name("choice")), arms));
    }

    /// A record that refers to a table, used often enough to meet an entry again.
    pub(super) fn reference(&mut self, out: &mut Vec<Line>, spot: Spot) {
        let (table, record, has_new) = (self.name("pool"), self.name("Link"), self.dice.bool());
        let keys = if has_new { self.pick(&[" from 1 new 0", " from 0 new 100"]) } else { "" };
        self.declare(line(format!("table {table}{keys}")));
        self.declare_record(record.clone(), Vec::new(), |this| {
            let mut lines = Vec::new();
            lines.extend(
                this.one_in(3)
                    .then(|| header(format!("once {table}"), vec![line(this.pick(&["u8 = 3", "u8 note"]))])),
            );
            let by = if has_new && this.one_in(3) { " by kind" } else { "" };
            lines.extend((!by.is_empty()).then(|| line("u8 kind")));
            lines.push(line(format!("{} key", this.counter_type())));
            let entry = match this.dice.bool() {
                true => vec![line(format!("{} entry", this.simple_type()))],
                false => this.optional(|this| this.block(spot.inner(false))),
            };
            let label = if has_new { "" } else { " as target" };
            let reference = header(format!("ref {table}[key]{by}{label}"), entry);
            lines.push(if !has_new && this.dice.bool() {
                header("if key != 2", vec![reference])
            } else {
                reference
            });
            lines
        });
        let mut uses = |count| line(format!("{record} {}[{count}]", self.name("links")));
        let (first, scoped, last) = (uses("u8"), uses("2"), uses("1"));
        out.push(first);
        match self.dice.u8(..4) {
            0 => out.extend([header(format!("scope {table}"), vec![scoped]), last]),
            1 => out.extend([line(format!("byte {}[u8] uses {table}", self.name("raw"))), last]),
            _ => {}
        }
        self.records.push(record);
    }
}
