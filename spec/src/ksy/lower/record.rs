//! One type as a record.

use std::collections::BTreeSet;

use heck::ToUpperCamelCase;

use super::bits::Run;
use super::build::At;
use super::names::Names;
use super::need::Stream;
use super::survey::Survey;
use super::{Fact, Knowledge, Lowerer, prune};
use crate::ast::{self, BinaryOp, Block, Declaration, DeclarationKind, Endian, Expr, Length, StatementKind};
use crate::ksy::Result;
use crate::ksy::model::{ClassId, MemberId, Role};
use crate::ksy::term::{Edge, Kind, Origin, Program, Term, Ty};

/// How many steps the expressions of one member may take, since putting instances in multiplies them.
pub const FUEL: usize = 200_000;

pub struct Record<'l, 'p> {
    pub program: &'p Program,
    pub names: &'l Names<'p>,
    pub survey: &'l Survey,
    pub known: &'l mut Knowledge,
    pub class: ClassId,
    /// Whether it is the whole file, which nothing holds.
    pub is_file: bool,
    /// The finished statements.
    pub body: Block,
    /// The instances that the current member needs, to stand before it.
    pub hoisted: Block,
    pub run: Option<Run>,
    /// By member.
    pub states: Vec<State>,
    /// The members that a loop reads, rather than an array.
    pub loops: Vec<MemberId>,
    pub here: Context,
    pub fuel: usize,
    pub depth: usize,
    temporaries: usize,
}

#[derive(Clone, PartialEq)]
pub enum State {
    Waiting,
    Open,
    /// Its value goes by this name.
    Done {
        name: String,
        late: bool,
    },
}

/// What belongs to the member that is being lowered.
#[derive(Default)]
pub struct Context {
    /// The block that is being filled.
    pub out: Block,
    pub member: Option<MemberId>,
    /// Whether it sees the file as it will be once all is read.
    pub lazy: bool,
    /// Whether the writer skips it.
    pub reader_only: bool,
    /// Whether it has turned out to be late.
    pub late: bool,
    /// The instances of this object that it uses, and that may not read.
    pub rests_on: BTreeSet<MemberId>,
    /// `_index`
    pub counter: Option<Expr>,
    /// `_io.pos`, where the reader is elsewhere.
    pub cursor: Option<Expr>,
    /// The copy of its stream that it is read from, if that lies in another decoded region.
    pub copy: Option<Stream>,
    /// Whether it stands in a `bits` block of its own.
    pub in_own_run: bool,
}

pub fn lower(lowerer: &mut Lowerer, class: ClassId, is_file: bool) -> Declaration {
    let Lowerer { program, names, survey, known, .. } = lowerer;
    let source = &program.model.classes[class];
    let mut record = Record {
        program,
        names,
        survey,
        known,
        class,
        is_file,
        body: Block::new(),
        hoisted: Block::new(),
        run: None,
        states: vec![State::Waiting; source.members.len()],
        loops: Vec::new(),
        here: Context::default(),
        fuel: FUEL,
        depth: 0,
        temporaries: 0,
    };
    let mut parameters = record.parameters();
    let exported = record.statements();
    prune::unread_lets(&mut record.body, &exported);
    parameters.extend(record.needs_as_parameters());
    let name = match &source.name.text {
        // The root is found by its name in snake case, which capitals do not always give back.
        id if is_file && heck::AsSnakeCase(id.to_upper_camel_case()).to_string() != *id => id.clone(),
        id if is_file => id.to_upper_camel_case(),
        _ => names.records[class].clone(),
    };
    let kind = DeclarationKind::Record { generics: Vec::new(), parameters, body: record.body };
    Declaration { name: At(source.name.span).name(&name), doc: source.doc.clone(), kind }
}

/// The name of an edge of a record's stream: as a stored field, or else as a `let`.
pub fn edge_name(edge: Edge, stored: bool) -> String {
    let word = match edge {
        Edge::Start => "start",
        Edge::Origin => "origin",
        Edge::Cursor => "pos",
        Edge::End => "end",
        Edge::Space => "bytes",
    };
    if stored { format!("io_{word}_") } else { format!("_my_{word}") }
}

impl Record<'_, '_> {
    pub fn at(&self) -> At {
        let class = &self.program.model.classes[self.class];
        At(self.here.member.map_or(class.name.span, |id| self.program.model[id].name.span))
    }

    pub fn this(&self) -> Term {
        Term::new(Kind::This, Ty::User(self.class), self.at().0)
    }

    pub fn own_stream(&self) -> Term {
        self.this().wrap(Kind::Io, Ty::Stream)
    }

    /// A name that the record has not used.
    pub fn temporary(&mut self, stem: &str) -> String {
        self.temporaries += 1;
        format!("_{}_{stem}", self.temporaries)
    }

    /// A name for `value` as it is here.
    pub fn pin(&mut self, stem: &str, value: Expr) -> Expr {
        let (name, at) = (self.temporary(stem), self.at());
        self.here.out.push(at.define(&name, value));
        at.var(&name)
    }

    pub fn push(&mut self, kind: StatementKind) {
        self.here.out.push(self.at().statement(kind));
    }

    /// The statements that `fill` makes, and what it returns.
    pub fn block<T>(&mut self, fill: impl FnOnce(&mut Self) -> Result<T>) -> Result<(Block, T)> {
        let outer = std::mem::take(&mut self.here.out);
        let result = fill(self);
        let block = std::mem::replace(&mut self.here.out, outer);
        result.map(|value| (block, value))
    }

    /// Puts what `fill` makes under a condition.
    pub fn when(&mut self, condition: &Term, fill: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let condition = self.lowered(condition)?;
        let (then, ()) = self.block(fill)?;
        let branch = self.at().branch(condition, then, Block::new());
        self.here.out.extend(branch);
        Ok(())
    }

    fn parameters(&mut self) -> Vec<(ast::Type, ast::Name)> {
        let mut parameters = Vec::new();
        for id in self.program.model.with_role(self.class, Role::Param) {
            let name = &self.program.model[id].name;
            if !self.program.is_symbolic(id) {
                self.states[id.index] = State::Done { name: name.text.clone(), late: false };
                let ty = self.names.spell(&self.program[id].ty, At(name.span));
                parameters.extend(ty.map(|ty| (ty, name.clone())));
            }
        }
        parameters
    }

    /// Runs one step at the level of the record. A failure leaves the instance out or, with none, is an error.
    fn step(&mut self, instance: Option<MemberId>, lower: impl FnOnce(&mut Self) -> Result<()>) {
        (self.fuel, self.here) = (FUEL, Context::default());
        if let Err(why) = lower(self) {
            self.known.failures.push((instance, why));
        }
        // Only outside a run of bits can an instance read bytes.
        let mut before = self.run.as_mut().map(|run| &mut run.body);
        before.take_if(|run| !prune::rests_on(&mut self.hoisted, run));
        before.unwrap_or(&mut self.body).append(&mut self.hoisted);
        self.run.as_mut().map_or(&mut self.body, |run| &mut run.body).append(&mut self.here.out);
    }

    /// Makes the body, and returns the `let`s that other records read.
    fn statements(&mut self) -> Vec<String> {
        let (model, class) = (&self.program.model, self.class);
        self.step(None, Self::prologue);
        for id in model.with_role(class, Role::Seq) {
            self.prepare_run(id);
            self.step(None, |this| this.seq_field(id));
        }
        self.close_run();
        let mut instances: Vec<_> = model.members(class).filter(|&id| model[id].role != Role::Seq).collect();
        instances.retain(|id| !self.known.left_out.contains_key(id));
        // What the writer runs comes first, so that it never rests on what only the reader does.
        let (read, values): (Vec<_>, Vec<_>) =
            instances.iter().partition(|&&id| self.program.reading(id).is_some());
        read.into_iter().for_each(|id| self.step(Some(id), |this| this.force(id, false)));
        let mut exported = Vec::new();
        for &id in &values {
            if self.known.knows(&Fact::Exported(id)) {
                self.step(Some(id), |this| this.export(id).map(|name| exported.push(name)));
            }
        }
        let (checked, shown): (Vec<_>, Vec<_>) =
            values.iter().partition(|&&id| self.known.knows(&Fact::Checked(id)));
        checked.into_iter().chain(shown).for_each(|id| self.step(Some(id), |this| this.show(id)));
        self.step(None, |this| this.edges(&mut exported));
        self.merge_reader_blocks();
        if self.is_file && !self.program.uses_up(class) && !self.known.knows(&Fact::Places(class)) {
            self.body.push(self.at().unread(Length::ToEnd));
        }
        exported
    }

    fn merge_reader_blocks(&mut self) {
        let at = self.at();
        for statement in std::mem::take(&mut self.body) {
            match statement.kind {
                StatementKind::If { condition, then, .. } if condition.to_string() == "reading()" => {
                    at.push_for_reader(&mut self.body, then);
                }
                _ => self.body.push(statement),
            }
        }
    }

    fn prologue(&mut self) -> Result<()> {
        let at = self.at();
        at.push_for_reader(&mut self.here.out, vec![at.define("_space", at.call("space", []))]);
        if self.is_file {
            self.here.out.push(at.define("_end", at.end()));
        }
        if let Some(switch) = &self.program.endian_switches[self.class] {
            let picks = |key: &Term| switch.subject.clone().binary(BinaryOp::Eq, key.clone(), Ty::Bool);
            let truth = |value| Term::new(Kind::Bool(value), Ty::Bool, at.0);
            let (mut little, mut decided) = (truth(false), truth(false));
            for (key, order) in switch.cases.iter().rev() {
                let test = key.as_ref().map_or(truth(true), picks);
                little = test.clone().choose(truth(*order == Endian::Little), little);
                decided = test.binary(BinaryOp::Or, decided, Ty::Bool);
            }
            if switch.cases.last().is_none_or(|(key, _)| key.is_some()) {
                let decided = self.value(&decided)?;
                self.here.out.push(at.assert(decided));
            }
            let little = self.value(&little)?;
            self.here.out.push(at.define("_little", little));
        }
        if self.known.knows(&Fact::Drafts(self.class)) {
            let (draft, ()) = self.block(Self::draft)?;
            self.push_late(draft)?;
        }
        Ok(())
    }

    fn edges(&mut self, exported: &mut Vec<String>) -> Result<()> {
        let at = self.at();
        for edge in [Edge::Start, Edge::Origin, Edge::Cursor, Edge::End, Edge::Space] {
            for stored in [false, true] {
                if !self.known.knows(&Fact::Edge(self.class, edge, stored)) {
                    continue;
                }
                let term = self.own_stream().edge(edge);
                let (name, value) = (edge_name(edge, stored), self.value(&term)?);
                if stored {
                    let ty = at.applied("computed", vec![self.names.spell(&term.ty, at)?], vec![value]);
                    let field = at.field(ty, &name);
                    at.push_for_reader(&mut self.here.out, vec![at.statement(StatementKind::Field(field))]);
                } else {
                    self.here.out.push(at.define(&name, value));
                    exported.push(name);
                }
            }
        }
        Ok(())
    }

    /// Appends statements that neither the writer nor the innermost draft runs.
    pub fn push_late(&mut self, block: Block) -> Result<()> {
        let at = self.at();
        let drafts = Term::new(Kind::Drafts, Ty::BYTE, at.0);
        let has_draft = self.value(&drafts.binary(BinaryOp::Gt, Term::int(0, at.0), Ty::Bool))?;
        at.push_for_reader(&mut self.here.out, at.branch(has_draft, block, Block::new()));
        Ok(())
    }
}

impl Program {
    /// Whether a parameter stands for its argument, parts of which are needs, rather than holding a copy.
    pub(super) fn is_symbolic(&self, id: MemberId) -> bool {
        let ty = &self[id].ty;
        matches!(self[id].origin, Origin::Argument) && (ty.is_object() || ty.is_abstract())
    }
}
