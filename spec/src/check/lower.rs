//! From the syntax tree to records whose names, types and expressions are resolved.

mod access;
mod aspect;
mod branch;
mod builtin;
mod call;
mod choice;
mod column;
mod computed;
mod declaration;
mod expr;
mod field;
mod instance;
mod linear;
mod lookup;
mod meaning;
mod merge;
mod names;
mod operation;
mod operator;
mod quote;
mod region;
mod repeat;
mod resolve;
mod statement;
#[cfg_attr(not(feature = "text"), path = "lower/no_text.rs")]
mod text;
mod value_type;
mod wire;

use std::collections::{HashMap, HashSet};

use super::draft::{BranchId, DefId, Draft, Extent, Linear};
use super::logic::{Formula, Logic};
use super::scope::Scope;
use crate::ast;
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{self, Expr, RecordId, StatementId, Type};
use crate::source::Span;
use instance::Instance;

/// What lowering gives the passes. The spec has no records yet.
pub struct Lowered {
    pub spec: ir::Spec,
    pub drafts: Vec<Draft>,
    /// For each record, the first instance of its declaration.
    pub twins: Vec<RecordId>,
    pub logic: Logic,
    pub diagnostics: Vec<Diagnostic>,
}

/// Each hint compares a name with all the others, so only so many mistakes get one.
const MOST_HINTS: usize = 100;

/// A mistake has been reported.
#[derive(Clone, Copy, Debug)]
struct Reported;

type Lowering<T> = Result<T, Reported>;

/// An expression, with its type as the spec has it: an enum is still one.
#[derive(Clone, Debug)]
struct Value {
    expr: Expr,
    ty: Type,
}

struct Lowerer<'m> {
    module: &'m ast::Module,
    spec: ir::Spec,
    declared: HashMap<&'m str, declaration::Declared<'m>>,
    instances: Vec<Instance<'m>>,
    rounds: text::Rounds,
    logic: Logic,
    diagnostics: Vec<Diagnostic>,
    /// This round's work on each instance.
    work: Vec<Option<Box<Work<'m>>>>,
    /// The records being lowered, innermost last.
    stack: Vec<RecordId>,
    /// Stands in for a record while declarations are lowered.
    outside: Work<'m>,
    /// The aliases being expanded.
    expanding: Vec<&'m str>,
    /// The files that have been warned of their lack of a byte order.
    warned_of_endian: Vec<u32>,
}

/// The state of lowering one record.
struct Work<'m> {
    draft: Draft,
    finished: bool,
    scope: Scope,
    /// Every name that it declares, wherever that is.
    declares: HashMap<String, names::Declaration>,
    branch: BranchId,
    /// The statements being lowered, innermost last.
    open: Vec<StatementId>,
    space: Option<StatementId>,
    in_bits: Option<region::BitsKind>,
    /// Whether this stands under `if reading()`, where nothing matters to the writer.
    in_view: bool,
    /// Every loop that has been begun.
    loop_bodies: Vec<(StatementId, &'m [ast::Statement])>,
    field_lines: usize,
    /// About how many bytes its value takes in memory.
    weight: usize,
    /// What the operands before the current one have shown.
    assumed: Vec<Formula>,
    asserted: Vec<(BranchId, Formula)>,
    /// The computed field or `let` whose value is being lowered.
    computing: Option<StatementId>,
    waiting: computed::Queue<'m>,
    /// The parts of a deferred value that were lowered at its field, by their address.
    captured: HashMap<*const ast::Expr, Value>,
    aspects: aspect::Cells,
    meanings: meaning::Meanings,
    merges: merge::Merges,
    /// The fields behind each expression that names one, as of its latest use.
    targets: HashMap<Expr, Linear>,
    lets: HashMap<DefId, linear::Let>,
    /// The extents of the lists read so far.
    extents: HashSet<Extent>,
    whole: Option<DefId>,
    links: text::Links,
}

pub fn lower(module: &ast::Module) -> Lowered {
    let mut lowerer = Lowerer {
        module,
        spec: ir::Spec::default(),
        declared: HashMap::new(),
        instances: Vec::new(),
        rounds: text::Rounds::default(),
        logic: Logic::default(),
        diagnostics: Vec::new(),
        work: Vec::new(),
        stack: Vec::new(),
        outside: Work::new(instance::empty_record("", "", Span::default(), RecordId(0))),
        expanding: Vec::new(),
        warned_of_endian: Vec::new(),
    };
    lowerer.declarations();
    let twins = lowerer.records();
    let drafts = lowerer.work.into_iter().flatten().map(|work| work.into_draft()).collect();
    Lowered { spec: lowerer.spec, drafts, twins, logic: lowerer.logic, diagnostics: lowerer.diagnostics }
}

impl Work<'_> {
    fn new(record: ir::Record) -> Self {
        Self {
            draft: Draft::new(record),
            finished: false,
            scope: Scope::default(),
            declares: HashMap::new(),
            branch: BranchId::default(),
            open: Vec::new(),
            space: None,
            in_bits: None,
            in_view: false,
            loop_bodies: Vec::new(),
            field_lines: 0,
            weight: 0,
            assumed: Vec::new(),
            asserted: Vec::new(),
            computing: None,
            waiting: computed::Queue::default(),
            captured: HashMap::new(),
            aspects: aspect::Cells::default(),
            meanings: meaning::Meanings::default(),
            merges: merge::Merges::default(),
            targets: HashMap::new(),
            lets: HashMap::new(),
            extents: HashSet::new(),
            whole: None,
            links: text::Links::default(),
        }
    }

    fn into_draft(self) -> Draft {
        let mut draft = self.draft;
        for (id, facts) in &mut draft.loops {
            if let ir::StatementKind::Loop(repeat) = &mut draft.record[*id].kind {
                repeat.each_before = std::mem::take(&mut facts.each_before);
                repeat.each_after = std::mem::take(&mut facts.each_after);
            }
        }
        draft
    }

    /// What is known to hold here.
    fn guard(&self) -> Formula {
        Formula::all(self.assumed.iter().chain([&self.draft.branch(self.branch).guard]).cloned())
    }

    /// The loops that are open here, outermost first.
    fn loops(&self) -> &[StatementId] {
        &self.draft.branch(self.branch).loops
    }
}

impl<'m> Lowerer<'m> {
    /// The record being lowered.
    fn here(&self) -> &Work<'m> {
        self.stack.last().map_or(&self.outside, |&id| self.work_on(id))
    }

    fn here_mut(&mut self) -> &mut Work<'m> {
        match self.stack.last() {
            Some(&id) => self.work_on_mut(id),
            None => &mut self.outside,
        }
    }

    fn draft(&mut self) -> &mut Draft {
        &mut self.here_mut().draft
    }

    fn work_on(&self, id: RecordId) -> &Work<'m> {
        self.work[id.0].as_ref().expect("a record is begun before it is used")
    }

    fn work_on_mut(&mut self, id: RecordId) -> &mut Work<'m> {
        self.work[id.0].as_mut().expect("a record is begun before it is used")
    }

    fn report(&mut self, diagnostic: Diagnostic) -> Reported {
        self.draft().broken |= diagnostic.is_error();
        self.diagnostics.push(diagnostic);
        Reported
    }

    fn error(&mut self, code: Code, span: Span, message: impl Into<String>) -> Reported {
        self.report(Diagnostic::new(code, span, message))
    }

    fn hinted(
        &mut self,
        code: Code,
        span: Span,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Reported {
        self.report(Diagnostic::new(code, span, message).hint(hint))
    }

    fn gives_hints(&self) -> bool {
        self.diagnostics.len() <= MOST_HINTS
    }

    /// Reports an unknown name, with the nearest known one if there is any.
    fn unknown(&mut self, code: Code, name: &ast::Name, message: String, known: &[String]) -> Reported {
        let hint = crate::diagnostic::nearest(
            &name.text,
            known.iter().map(String::as_str).take_while(|_| self.gives_hints()),
        );
        let hint = hint.map(|near| format!("did you mean `{near}`?"));
        self.report(Diagnostic { hint, ..Diagnostic::new(code, name.span, message) })
    }

    /// Lowers every item, so that all their mistakes are reported.
    fn all<I, T>(
        &mut self,
        items: &'m [I],
        mut lower: impl FnMut(&mut Self, &'m I) -> Lowering<T>,
    ) -> Lowering<Vec<T>> {
        let mut lowered = Vec::new();
        for item in items {
            if let Ok(item) = lower(self, item) {
                lowered.push(item);
            }
        }
        if lowered.len() == items.len() { Ok(lowered) } else { Err(Reported) }
    }

    /// The result, or a placeholder that lets lowering go on to find more mistakes.
    fn or_placeholder<T>(&mut self, result: Lowering<T>, placeholder: T) -> T {
        self.draft().broken |= result.is_err();
        result.unwrap_or(placeholder)
    }
}
