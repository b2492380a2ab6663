//! From Kaitai's lazy objects to sniff's records, which are read once, in order.
//!
//! - What a type takes from `_parent`, `_root`, its stream or an object parameter becomes a parameter of its
//!   record: a *need*.
//! - An instance is read where it is first used, or else after the `seq`.
//! - An instance that looks at something not read yet is *late*. The record that will hold that thing first reads
//!   a *draft* of itself, without late instances, and they look there. The writer has no draft, so it skips them.
//!
//! A type's users and the type itself learn from each other, so all are lowered again until nothing is new.

mod bits;
mod build;
mod doubt;
mod field;
mod guard;
mod item;
mod member;
mod names;
mod need;
mod prune;
mod record;
mod simplify;
mod survey;
mod switch;
mod value;

use std::collections::{BTreeMap, HashMap, HashSet};

use super::model::{ClassId, MemberId};
use super::term::{Edge, Program};
use crate::ast::{self, Declaration, Endian};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{Sources, Span};
use names::Names;
use need::Need;
use survey::Survey;

/// Each round carries what is learnt through at least one more type.
const MOST_ROUNDS: usize = 400;

/// Copies can hold copies without end, and each draft is one more reading of the file.
const MOST_DRAFTS: i128 = 3;

/// Something that lowering one type tells the lowering of any.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Fact {
    /// Some field holds the type.
    Held(ClassId),
    /// The type has an `at` outside any decoded region, so what follows its `seq` is kept as gaps.
    Places(ClassId),
    /// The type reads a draft of itself.
    Drafts(ClassId),
    /// Other types look at this edge of the type's stream: in the stored value, or else through its record.
    Edge(ClassId, Edge, bool),
    /// At some use of the type, the need with this key comes from a draft.
    LateNeed(ClassId, String),
    /// The instance is late.
    Late(MemberId),
    /// A `seq` uses the instance, so it sees only what has been read.
    Eager(MemberId),
    /// The instance is absent where its value cannot be worked out.
    Guarded(MemberId),
    /// A `seq` of another type uses the instance, so it must read.
    Needed(MemberId),
    /// Unless it is needed, the instance is absent where it, or one that it rests on, does not read.
    Doubtful(MemberId),
    /// The instance is read from a copy of its stream.
    Copied(MemberId),
    /// The field must not be derived.
    Kept(MemberId),
    /// Other types look at the parameter in the stored value.
    Shown(MemberId),
    /// The writer of another type looks at the member in the stored value.
    Checked(MemberId),
    /// The writer of another type asks the member's record for it.
    Exported(MemberId),
}

/// All that has been learnt.
#[derive(Default)]
struct Knowledge {
    facts: HashSet<Fact>,
    needs: HashMap<ClassId, Vec<Need>>,
    /// Why a need, by its key, cannot be met at some use of its type.
    unmet: HashMap<(ClassId, String), Diagnostic>,
    left_out: BTreeMap<MemberId, Diagnostic>,
    /// Whether this round has learnt anything.
    grew: bool,
    /// This round's failures. Those of a round that learnt nothing are real.
    failures: Vec<(Option<MemberId>, Diagnostic)>,
}

impl Knowledge {
    fn learn(&mut self, fact: Fact) {
        self.grew |= self.facts.insert(fact);
    }

    fn knows(&self, fact: &Fact) -> bool {
        self.facts.contains(fact)
    }

    /// How many drafts a file needs: a late instance that copies an object wants the late instances in that too.
    fn drafts(&self, program: &Program) -> i128 {
        let late =
            self.facts.iter().filter_map(|fact| if let Fact::Late(id) = fact { Some(*id) } else { None });
        let late: Vec<_> = late.collect();
        let (mut waiting, mut count) = (late.clone(), 1);
        while count < MOST_DRAFTS {
            let holders = survey::holders(program, waiting.iter().map(|id| id.class).collect());
            waiting.clone_from(&late);
            waiting
                .retain(|&id| program.reading(id).is_none() && program.may_hold(&program[id].ty, &holders));
            if waiting.is_empty() {
                break;
            }
            count += 1;
        }
        count
    }

    fn eager(&self) -> usize {
        self.facts.iter().filter(|fact| matches!(fact, Fact::Eager(_))).count()
    }

    /// Forgets what rested on instances that have since turned out eager or been left out, and on needs that are unmet.
    fn start_again(&mut self) {
        self.facts.retain(|fact| matches!(fact, Fact::Eager(_)));
        self.needs.clear();
    }
}

struct Lowerer<'p> {
    program: &'p Program,
    names: Names<'p>,
    survey: Survey,
    known: Knowledge,
    rounds: usize,
}

pub fn module(program: &Program, sources: &Sources) -> (ast::Module, Vec<Diagnostic>) {
    let (names, survey) = (Names::new(program), Survey::new(program));
    let mut lowerer = Lowerer { program, names, survey, known: Knowledge::default(), rounds: 0 };
    lowerer.known.left_out = survey::endless_instances(program);
    let (records, mut diagnostics) = lowerer.all_records();
    diagnostics.extend(lowerer.known.left_out.iter().map(|(&id, why)| {
        let message = format!("`{}` is left out: {}", program.name(id), why.message);
        Diagnostic::new(Code::LeftOut, program.model[id].name.span, message)
    }));
    let file = |source: &crate::source::Source| ast::File {
        stem: source.path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        endian: Some(Endian::Little),
        ..ast::File::default()
    };
    let mut files: Vec<_> = sources.files.iter().map(file).collect();
    for declaration in records.into_iter().chain(lowerer.names.declarations()) {
        files[declaration.name.span.file as usize].declarations.push(declaration);
    }
    let root = &program.model.classes[0];
    (files[0].format, files[0].plain) = (Some(root.name.clone()), true);
    files[0].is_kaitai = true;
    files[0].doc.clone_from(&root.doc);
    (ast::Module { files }, diagnostics)
}

impl Lowerer<'_> {
    fn all_records(&mut self) -> (Vec<Declaration>, Vec<Diagnostic>) {
        loop {
            let (eager, unmet) = (self.known.eager(), self.known.unmet.len());
            self.until_stable();
            if self.rounds >= MOST_ROUNDS {
                let message = "the types need ever more of one another";
                return (Vec::new(), vec![Diagnostic::new(Code::TooDeep, Span::default(), message)]);
            }
            let failures = std::mem::take(&mut self.known.failures);
            if self.known.eager() != eager {
                self.known.unmet.clear();
            } else if self.known.unmet.len() == unmet {
                let before = self.known.left_out.len();
                self.known.left_out.extend(failures.into_iter().filter_map(|(id, why)| Some((id?, why))));
                if self.known.left_out.len() == before {
                    break;
                }
            }
            self.known.start_again();
        }
        // Only now is it known which instances the writer skips, and so what it does not look at.
        self.known.facts.retain(|fact| !matches!(fact, Fact::Checked(_) | Fact::Exported(_)));
        let records = self.until_stable();
        (records, self.known.failures.drain(..).map(|(_, why)| why).collect())
    }

    fn until_stable(&mut self) -> Vec<Declaration> {
        loop {
            self.rounds += 1;
            self.known.grew = false;
            self.known.failures.clear();
            let mut records = Vec::new();
            for (id, class) in self.program.model.classes.iter().enumerate().rev() {
                if self.known.knows(&Fact::Held(id)) || (class.top == 0 && id != 0) {
                    records.push(record::lower(self, id, false));
                }
            }
            records.push(record::lower(self, 0, true));
            if !self.known.grew || self.rounds >= MOST_ROUNDS {
                records.reverse();
                return records;
            }
        }
    }
}

fn unsupported(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::Unsupported, span, message)
}
