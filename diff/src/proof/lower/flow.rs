//! Loops and matches.

use sniff_spec::ir::{BinaryOp, Block, Constant, If, Loop, LoopKind, Match, Patterns, Progress, StatementId};

use super::Lowering;
use crate::proof::program::{Ending, Event, Expansion, Kind, Term, Var};
use crate::proof::word::Width;

/// The longest array or loop that is spelled out.
const MOST_ELEMENTS: u64 = 512;

impl Lowering<'_> {
    /// Adds a loop. `pass` gets the variable that numbers the passes.
    pub(super) fn looping(
        &mut self,
        ending: Ending,
        count: Option<Term>,
        pass: impl FnOnce(&mut Self, Var),
    ) -> &mut Event {
        let outer = std::mem::take(&mut self.steps);
        self.depth += 1;
        let number = self.variable(Width::OFFSET);
        pass(self, number);
        self.depth -= 1;
        let body = std::mem::replace(&mut self.steps, outer);
        let event = self.event(Kind::Loop(ending), count.into_iter().collect());
        (event.body, event.target) = (body, Some(number));
        event
    }

    pub(super) fn repeat(&mut self, id: StatementId, repeat: &Loop) {
        let path = repeat.list.map(|list| self.slot_path(list.slot));
        if let Some(path) = &path {
            self.mark(path.clone(), Term::int(1));
        }
        let item = |index: &str| {
            repeat.list.zip(path.as_ref()).map(|(list, path)| (list.item, format!("{path}[{index}]")))
        };
        let (ending, start, count) = match &repeat.kind {
            LoopKind::Count { count, start, .. } => {
                (Ending::Count, self.term(start), Some(self.term(&count.value)))
            }
            LoopKind::ToEnd => (Ending::ToEnd, Term::int(0), None),
            LoopKind::Until(_) | LoopKind::While(_) => (Ending::Tested, Term::int(0), None),
        };
        let start = self.keep(Width::ANY, start);
        let expansion = Expansion::Statement((self.frame().record, id));
        let passes = count.as_ref().and_then(|count| few(count, repeat.progress));
        if let Some(passes) = passes.filter(|_| self.is_expanded(expansion)) {
            for pass in 0..passes {
                self.in_shape(item(&pass.to_string()), |this| {
                    this.pass(repeat, start, Term::int(pass.into()))
                });
            }
            return;
        }
        let event = self.looping(ending, count, |this, number| {
            this.in_shape(item(""), |this| this.pass(repeat, start, Term::Var(number)));
        });
        event.label = path.clone().unwrap_or_else(|| repeat.text.clone());
        (event.path, event.progress, event.expansion) = (path, repeat.progress, passes.map(|_| expansion));
    }

    fn pass(&mut self, repeat: &Loop, start: Var, number: Term) {
        match &repeat.kind {
            LoopKind::Count { counter, .. } => {
                let counter = self.frame().cells[counter.0];
                self.set(counter, Term::binary(BinaryOp::Add, Term::Var(start), number));
            }
            LoopKind::While(condition) => {
                let test = self.term(&condition.test);
                self.event(Kind::Test { before: true }, vec![test]);
            }
            LoopKind::ToEnd | LoopKind::Until(_) => {}
        }
        self.actions(&repeat.each_before);
        self.block(&repeat.body);
        self.actions(&repeat.each_after);
        if let LoopKind::Until(condition) = &repeat.kind {
            let test = self.term(&condition.test);
            self.event(Kind::Test { before: false }, vec![test]);
        }
    }

    pub(super) fn if_readable(&mut self, branch: &If) {
        let reads = Term::binary(BinaryOp::Eq, self.trial(1), Term::int(0));
        let end = self.branch(reads, "", |this| this.tried(&branch.then));
        self.land(end);
    }

    /// Which arm reads. That is the same in both specs if each arm accepts the same.
    fn trial(&mut self, arms: usize) -> Term {
        let arm = self.variable(Width::ANY);
        self.event(Kind::Trial(arms), Vec::new()).target = Some(arm);
        Term::Var(arm)
    }

    fn tried(&mut self, body: &Block) {
        self.trials += 1;
        self.block(body);
        self.trials -= 1;
        self.event(Kind::Close, Vec::new());
    }

    pub(super) fn choice(&mut self, choice: &Match) {
        let subject =
            if choice.is_try() { self.trial(choice.arms.len()) } else { self.term(&choice.subject) };
        let subject = self.keep(Width::ANY, subject);
        let reads = choice.falls_back.then(|| Term::binary(BinaryOp::Eq, self.trial(2), Term::int(0)));
        let path = self.slot_path(choice.slot);
        self.program.paths.insert(path.clone());
        let mut ends = Vec::new();
        for (index, arm) in choice.arms.iter().enumerate() {
            let variant = &self.spec()[choice.union].variants[index];
            let path = format!("{path}.{}", self.side.variant(choice.union, index));
            let text = match arm.patterns {
                Patterns::Else | Patterns::Readable => String::new(),
                _ => format!("{} is {}", choice.text, arm.text),
            };
            let mut taken = matches(subject, index, &arm.patterns);
            if let Some(reads) = reads.clone().filter(|_| arm.patterns != Patterns::Else) {
                taken = Term::binary(BinaryOp::And, taken, reads);
            }
            ends.push(self.branch(taken, &text, |this| {
                this.mark(format!("{path} arm"), Term::int(1));
                this.in_shape(Some((variant.shape, path)), |this| {
                    if let Some(tag) = choice.tag.as_ref().filter(|_| variant.holds_tag) {
                        let (path, tag) = (this.slot_path(0), this.term(&tag.value));
                        this.mark(path, tag);
                    }
                    if choice.is_try() || choice.falls_back {
                        this.tried(&arm.body)
                    } else {
                        this.block(&arm.body)
                    }
                });
            }));
        }
        self.require(Term::int(0));
        ends.into_iter().for_each(|end| self.land(end));
    }
}

/// A count that is constant, and small enough to spell out.
pub fn few(count: &Term, progress: Progress) -> Option<u64> {
    let Term::Const(Constant::Int(count)) = count else { return None };
    let unchecked = matches!(progress, Progress::Sure | Progress::Free);
    u64::try_from(*count).ok().filter(|&count| unchecked && count <= MOST_ELEMENTS)
}

fn matches(subject: Var, place: usize, patterns: &Patterns) -> Term {
    let compare = |op, value| Term::binary(op, Term::Var(subject), value);
    let tests: Vec<Term> = match patterns {
        Patterns::Else => vec![Term::int(1)],
        Patterns::Readable => vec![compare(BinaryOp::Eq, Term::int(place as i128))],
        Patterns::Values(values) => {
            values.iter().map(|v| compare(BinaryOp::Eq, Term::Const(v.clone()))).collect()
        }
        Patterns::Ints(ranges) => {
            let test = |min, max| match min == max {
                true => compare(BinaryOp::Eq, Term::int(min)),
                false => {
                    let (from, to) =
                        (compare(BinaryOp::Ge, Term::int(min)), compare(BinaryOp::Le, Term::int(max)));
                    Term::binary(BinaryOp::And, from, to)
                }
            };
            ranges.iter().map(|range| test(range.min, range.max)).collect()
        }
    };
    tests.into_iter().reduce(|a, b| Term::binary(BinaryOp::Or, a, b)).unwrap_or(Term::int(0))
}
