//! What a type takes from outside, and how each use of the type supplies it.

use super::build::At;
use super::record::Record;
use super::value::{DRAFT, is_empty, zero};
use super::{Fact, unsupported};
use crate::ast::{self, BinaryOp, Block, Expr, ExprKind, StatementKind};
use crate::ksy::Result;
use crate::ksy::model::{ClassId, Order, Role};
use crate::ksy::term::{Edge, Form, Kind, Term};

/// A path with more parts than this comes of a recursion that hands on ever deeper objects.
const LONGEST_PATH: usize = 24;

#[derive(Clone)]
pub struct Need {
    /// The path, as the type sees it.
    pub term: Term,
    /// Whether it is wanted as it will be once the whole file is read.
    lazy: bool,
    /// Tells it from the type's other needs.
    key: String,
    name: String,
}

/// The stream that an object is read from.
#[derive(Clone)]
pub enum Stream {
    /// One that this object knows.
    Shared(Term),
    /// A region of its own.
    Region { start: Expr, end: Expr, decoded: bool },
}

impl Record<'_, '_> {
    /// The parameter that brings a path from outside.
    pub fn need(&mut self, term: &Term) -> Result<Expr> {
        let at = At(term.span);
        let is_zero =
            matches!(&term.kind, Kind::Edge(stream, Edge::Start | Edge::Origin) if self.is_whole(stream));
        if is_zero || (self.is_file && !is_of_parameter(term)) {
            return Ok(zero(&term.ty, at));
        }
        if term.nodes() > LONGEST_PATH {
            return Err(unsupported(term.span, "it reaches through ever more objects"));
        }
        self.names.spell(&term.ty, at)?;
        let lazy = self.here.lazy && self.is_outside(term);
        let key = format!("{}{}", self.describe(term), if lazy { "" } else { " now" });
        if let Some(why) = self.known.unmet.get(&(self.class, key.clone())) {
            return Err(crate::diagnostic::Diagnostic { span: term.span, ..why.clone() });
        }
        self.here.late |= self.known.knows(&Fact::LateNeed(self.class, key.clone()));
        let needs = self.known.needs.entry(self.class).or_default();
        if let Some(need) = needs.iter().find(|need| need.key == key) {
            return Ok(at.var(&need.name));
        }
        let mut name = format!("_{}", key.trim_end_matches(" now"));
        while needs.iter().any(|need| need.name == name) {
            name.push('_');
        }
        needs.push(Need { term: term.clone(), lazy, key, name: name.clone() });
        self.known.grew = true;
        Ok(at.var(&name))
    }

    fn describe(&self, path: &Term) -> String {
        let step = match &path.kind {
            Kind::Member(_, id) => self.program.name(*id).to_owned(),
            Kind::Cast(_) => format!("as_{}", self.names.label(&path.ty)),
            Kind::Index(_, index) => index.constant().unwrap_or(0).to_string().replace('-', "minus"),
            Kind::Edge(_, edge) => format!("{edge:?}").to_lowercase(),
            Kind::Call(name, _) => (*name).to_owned(),
            Kind::Top | Kind::Root(_) => "root".to_owned(),
            Kind::Parent(_) => "parent".to_owned(),
            Kind::Io(_) => "io".to_owned(),
            Kind::Has(_) => "is_there".to_owned(),
            Kind::IsRoot => "is_root".to_owned(),
            Kind::Little => "is_little".to_owned(),
            _ => "drafts".to_owned(),
        };
        match path.operands().first().filter(|base| base.kind != Kind::This) {
            Some(base) => format!("{}.{step}", self.describe(base)),
            None => step,
        }
    }

    fn needs_of(&self, class: ClassId) -> Vec<Need> {
        self.known.needs.get(&class).cloned().unwrap_or_default()
    }

    pub fn needs_as_parameters(&self) -> Vec<(ast::Type, ast::Name)> {
        let (at, mut needs) = (self.at(), self.needs_of(self.class));
        needs.retain(|need| !self.is_file || is_of_parameter(&need.term));
        let parameter = |need: &Need| Some((self.names.spell(&need.term.ty, at).ok()?, at.name(&need.name)));
        needs.iter().filter_map(parameter).collect()
    }

    /// Whether something is read at an offset into the stream of an object of this class.
    pub fn is_read_into(&self, class: ClassId) -> bool {
        let is_origin = |need: &Need| own_edge(&need.term) == Some(Edge::Origin);
        self.known.needs.get(&class).is_some_and(|needs| needs.iter().any(is_origin))
    }

    /// The type of a field that holds an object, with its arguments.
    pub fn object(
        &mut self,
        class: ClassId,
        form: &Form,
        parent: &Term,
        stream: &Stream,
    ) -> Result<ast::Type> {
        self.known.learn(Fact::Held(class));
        if self.known.knows(&Fact::Places(class)) && !matches!(stream, Stream::Region { decoded: true, .. }) {
            self.known.learn(Fact::Places(self.class));
        }
        let mut arguments = Vec::new();
        for id in self.program.model.with_role(class, Role::Param).filter(|&id| !self.program.is_symbolic(id))
        {
            let argument = self.simplify(&form.arguments[id.index])?;
            arguments.push(self.widened(&argument, &self.program[id].ty)?);
        }
        for need in self.needs_of(class) {
            arguments.push(match (own_edge(&need.term), stream) {
                (Some(Edge::End), Stream::Region { end, .. }) => end.clone(),
                (Some(_), Stream::Region { start, .. }) => start.clone(),
                (Some(edge), Stream::Shared(stream)) => self.value(&stream.clone().edge(edge))?,
                (None, _) => {
                    let is_decoded = matches!(stream, Stream::Region { decoded: true, .. });
                    let path = self.as_seen_here(&need.term, class, form, parent);
                    self.supply(class, &need, &path, is_decoded)?
                }
            });
        }
        Ok(self.at().applied(&self.names.records[class], Vec::new(), arguments))
    }

    /// A need of an object that this one holds, as a term of this one.
    fn as_seen_here(&self, path: &Term, class: ClassId, form: &Form, parent: &Term) -> Term {
        let classes = &self.program.model.classes;
        let (same_file, span) = (classes[class].top == classes[self.class].top, self.at().0);
        match &path.kind {
            Kind::Parent(base) if base.kind == Kind::This => parent.clone(),
            Kind::Member(base, id) if base.kind == Kind::This => form.arguments[id.index].clone(),
            Kind::Top if same_file => self.this().wrap(Kind::Root, path.ty.clone()),
            Kind::IsRoot => path.truth(!same_file),
            Kind::Little if classes[self.class].defaults.endian == Some(Order::Calculated) => path.clone(),
            Kind::Top | Kind::Little => Term::new(Kind::Missing, path.ty.clone(), span),
            _ => {
                let mut path = Term { span, ..path.clone() };
                for base in path.operands_mut() {
                    *base = self.as_seen_here(base, class, form, parent);
                }
                path
            }
        }
    }

    /// The argument for a need. One that cannot be met is left to fail where the type uses it.
    fn supply(&mut self, class: ClassId, need: &Need, path: &Term, is_decoded: bool) -> Result<Expr> {
        let (was_lazy, was_late) = (self.here.lazy, std::mem::take(&mut self.here.late));
        self.here.lazy |= need.lazy;
        let result = match &path.kind {
            Kind::Edge(_, Edge::Origin) if is_decoded => Err(unsupported(
                path.span,
                "`io` names a stream outside the processed or terminated one that this is in",
            )),
            _ => self.block(|this| this.argument_for(path)),
        };
        let (at, is_late) = (self.at(), self.here.late);
        (self.here.lazy, self.here.late) = (was_lazy, was_late || (is_late && !need.lazy));
        match result {
            Ok((steps, value)) if is_late && need.lazy && !is_empty(&value) => {
                self.known.learn(Fact::LateNeed(class, need.key.clone()));
                if steps.is_empty() && matches!(&value.kind, ExprKind::Name(name) if name != DRAFT) {
                    return Ok(value);
                }
                let name = self.temporary("late");
                self.push_late(steps.into_iter().chain([at.define(&name, value)]).collect())?;
                Ok(at.var(&name))
            }
            Ok((steps, value)) => {
                self.here.out.extend(steps);
                Ok(value)
            }
            Err(why) => {
                self.known.grew |= self.known.unmet.insert((class, need.key.clone()), why).is_none();
                Ok(zero(&need.term.ty, at))
            }
        }
    }

    /// The value of a path, or zero where it has none.
    fn argument_for(&mut self, path: &Term) -> Result<Expr> {
        if let Kind::Has(inner) = &path.kind {
            let inner = self.simplify(inner)?;
            return self.lowered(&self.guard(&inner, true));
        }
        let path = self.simplify(path)?;
        let (guard, missing) = (self.guard(&path, false), Term { kind: Kind::Missing, ..path.clone() });
        // A member of this object that was not read is empty as it is.
        let is_own = matches!(&path.kind, Kind::Member(base, _) if base.kind == Kind::This);
        match guard.kind {
            Kind::Bool(false) => self.lowered(&missing),
            _ if is_own || guard.kind == Kind::Bool(true) => self.lowered(&path),
            _ => self.lowered(&guard.choose(path, missing)),
        }
    }

    /// Reads ahead: this object once more, with one draft fewer.
    pub fn draft(&mut self) -> Result<()> {
        let (at, class) = (self.at(), self.class);
        self.known.learn(Fact::Held(class));
        let given =
            self.program.model.with_role(class, Role::Param).filter(|&id| !self.program.is_symbolic(id));
        let mut arguments: Vec<_> = given.map(|id| at.var(self.program.name(id))).collect();
        for need in self.needs_of(class) {
            arguments.push(match need.term.kind {
                Kind::Drafts => at.binary(self.value(&need.term)?, BinaryOp::Sub, at.int(1)),
                _ if self.is_file && (need.term.kind == Kind::IsRoot || own_edge(&need.term).is_some()) => {
                    self.value(&need.term)?
                }
                _ if self.is_file && !is_of_parameter(&need.term) => zero(&need.term.ty, at),
                _ => at.var(&need.name),
            });
        }
        let field = at.field(at.applied(&self.names.records[class], Vec::new(), arguments), DRAFT);
        let read: Block = vec![at.statement(StatementKind::Field(field))];
        self.placed(&self.own_stream(), at.position(), self.survey.seeks_end[class], |this| {
            this.here.out.extend(read);
            Ok(())
        })
    }
}

/// Which edge of an object's own stream a path is, if any.
fn own_edge(path: &Term) -> Option<Edge> {
    let Kind::Edge(stream, edge) = &path.kind else { return None };
    matches!(&stream.kind, Kind::Io(object) if object.kind == Kind::This).then_some(*edge)
}

/// Whether a path starts at a parameter, so that even a whole file has to be given it.
fn is_of_parameter(path: &Term) -> bool {
    path.any(&|step| matches!(&step.kind, Kind::Member(base, _) if base.kind == Kind::This))
}
