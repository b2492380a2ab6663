//! Resolves names and checks types, as Kaitai's compiler does.

mod expr;
mod form;
mod method;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use super::Result;
use super::expr::{Call, Expr, ExprKind, TypeName};
use super::model::{
    ClassId, EnumId, Extent, MemberId, Model, Read, Repeat, Role, Size, Source, Switch, Valid,
};
use super::term::{Field, Form, Kind, Layout, Origin, Program, Reading, Term, Ty, variants};
use crate::ast::{BinaryOp, Endian};
use crate::diagnostic::{Code, Diagnostic, nearest};
use crate::source::Span;

pub use form::number;

/// Types the whole model, or gives every mistake in it.
pub fn check(model: Model) -> std::result::Result<Program, Vec<Diagnostic>> {
    let (types, parents, depth) = Default::default();
    let typer = Typer { model: &model, holders: holders(&model), types, parents, depth };
    let mut mistakes = Vec::new();
    let (mut fields, mut endian_switches) = (Vec::new(), Vec::new());
    for (id, class) in model.classes.iter().enumerate() {
        let typed = model.members(id).map(|member| typer.field(member));
        fields.push(typed.filter_map(|field| field.map_err(|mistake| mistakes.push(mistake)).ok()).collect());
        let switch = class.endian_switch.as_ref().map(|switch| typer.endian_switch(id, switch));
        endian_switches.push(switch.and_then(|switch| switch.map_err(|mistake| mistakes.push(mistake)).ok()));
        let shown =
            class.to_string.as_ref().map(|text| typer.expect(Scope::of(id), text, &Ty::Text, "`to-string`"));
        mistakes.extend(shown.and_then(Result::err));
    }
    if mistakes.is_empty() { Ok(Program { model, fields, endian_switches }) } else { Err(mistakes) }
}

/// For each class, the members of its own file that hold it.
fn holders(model: &Model) -> Vec<Vec<(MemberId, &Read)>> {
    let mut holders = vec![Vec::new(); model.classes.len()];
    for id in (0..holders.len()).flat_map(|class| model.members(class)) {
        let (Source::Read(read), top) = (&model[id].source, model.classes[id.class].top) else { continue };
        let is_builtin = |name: &str| matches!(name, "str" | "strz") || number(name).is_some();
        let named = read.calls().into_iter().filter(|call| !call.name.simple().is_some_and(is_builtin));
        let held = named.filter_map(|call| model.class(id.class, &call.name.path, call.name.absolute));
        held.filter(|&class| class != top && model.classes[class].top == top)
            .for_each(|class| holders[class].push((id, &**read)));
    }
    holders
}

struct Typer<'m> {
    model: &'m Model,
    holders: Vec<Vec<(MemberId, &'m Read)>>,
    /// The types of members so far. One that is being worked out has what [`Typer::meanwhile`] says.
    types: RefCell<HashMap<MemberId, Result<Ty>>>,
    /// Likewise for the parents of classes.
    parents: RefCell<HashMap<ClassId, Ty>>,
    depth: Cell<usize>,
}

/// Where an expression stands.
#[derive(Clone, Copy)]
struct Scope<'s> {
    class: ClassId,
    /// The type of `_`.
    item: Option<&'s Ty>,
    /// Whether `_index` has a meaning.
    counting: bool,
}

impl Scope<'_> {
    fn of(class: ClassId) -> Self {
        Self { class, item: None, counting: false }
    }

    fn this(self, span: Span) -> Term {
        Term::new(Kind::This, Ty::User(self.class), span)
    }
}

fn mismatch(span: Span, message: String) -> Diagnostic {
    Diagnostic::new(Code::Mismatch, span, message)
}

fn suggest<'n>(mistake: Diagnostic, name: &str, known: impl IntoIterator<Item = &'n str>) -> Diagnostic {
    match nearest(name, known) {
        Some(name) => mistake.hint(format!("did you mean `{name}`?")),
        None => mistake,
    }
}

impl Typer<'_> {
    fn type_of(&self, id: MemberId) -> Result<Ty> {
        if let Some(known) = self.types.borrow().get(&id) {
            return known.clone();
        }
        self.types.borrow_mut().insert(id, self.meanwhile(id));
        let ty = match &self.model[id].source {
            Source::Argument(name) => {
                (name.as_ref().map_or(Ok(Ty::Bytes), |name| self.named(id.class, name)))
                    .and_then(|ty| self.enumerated(id, ty))
            }
            Source::Value(value) => self.value(id, value).map(|term| term.ty),
            Source::Read(read) if matches!(read.repeat, Repeat::Once) => self.item_type(id, read),
            Source::Read(read) => self.item_type(id, read).map(Ty::list),
        };
        self.types.borrow_mut().insert(id, ty.clone());
        ty
    }

    /// The type of a member as its own definition sees it. Only a cast tells that of a value.
    fn meanwhile(&self, id: MemberId) -> Result<Ty> {
        let crate::ast::Name { text, span } = &self.model[id].name;
        match &self.model[id].source {
            Source::Value(Expr { kind: ExprKind::Cast(_, name), .. }) => self.named(id.class, name),
            Source::Value(_) => {
                Err(Diagnostic::new(Code::Cycle, *span, format!("the type of `{text}` depends on itself"))
                    .hint("if it is that of another object, say its type: `(...).as<u4>`"))
            }
            _ => Ok(Ty::Any),
        }
    }

    fn item_type(&self, id: MemberId, read: &Read) -> Result<Ty> {
        let cases = self.cases(id, read)?;
        // An item of a list cannot be left out, so "no case" is then one more variant.
        let has_holes =
            !matches!(read.repeat, Repeat::Once) && cases.last().is_some_and(|case| case.key.is_some());
        Ok(match &variants(cases.iter().map(|case| &case.form))[..] {
            [only] if !has_holes || only.is_number() => only.clone(),
            _ => Ty::Switch(id),
        })
    }

    /// `ty`, or the member's enum if it has one.
    fn enumerated(&self, id: MemberId, ty: Ty) -> Result<Ty> {
        let Some(name) = &self.model[id].enumeration else { return Ok(ty) };
        let enumeration = self.enumeration(id.class, name)?;
        if matches!(ty, Ty::Int(_)) {
            return Ok(Ty::Enum(enumeration));
        }
        Err(mismatch(name.span, format!("`enum` needs an integer, but this is {}", self.describe(&ty))))
    }

    fn enumeration(&self, scope: ClassId, name: &TypeName) -> Result<EnumId> {
        self.model.enumeration(scope, &name.path, name.absolute).ok_or_else(|| {
            let mistake =
                Diagnostic::new(Code::UnknownType, name.span, format!("there is no enum `{}`", name.text()));
            suggest(mistake, &name.text(), self.model.enums.iter().map(|known| &*known.name.text))
        })
    }

    /// The one class that holds every object of `class`, if there is one.
    fn parent_of(&self, class: ClassId) -> Ty {
        if let Some(known) = self.parents.borrow().get(&class) {
            return known.clone();
        }
        self.parents.borrow_mut().insert(class, Ty::Any);
        let holders = self.holders[class].iter().filter_map(|&(id, read)| {
            self.parent(id, read).ok().filter(|parent| parent.kind != Kind::Missing).map(|parent| parent.ty)
        });
        let ty = holders.reduce(|a, b| a.join(&b)).unwrap_or(Ty::Any);
        self.parents.borrow_mut().insert(class, ty.clone());
        ty
    }

    fn parent(&self, id: MemberId, read: &Read) -> Result<Term> {
        let scope = Scope::of(id.class);
        let Some(written) = &read.parent else { return Ok(scope.this(self.model[id].name.span)) };
        if matches!(&written.kind, ExprKind::Path(name) if name.simple() == Some("false")) {
            return Ok(Term::new(Kind::Missing, Ty::Any, written.span));
        }
        self.expect(scope, written, &Ty::Any, "`parent`")
    }

    fn value(&self, id: MemberId, value: &Expr) -> Result<Term> {
        let term = self.term(Scope::of(id.class), value)?;
        let ty = self.enumerated(id, term.ty.clone())?;
        Ok(if ty == term.ty { term } else { term.wrap(Kind::Cast, ty) })
    }

    fn field(&self, id: MemberId) -> Result<Field> {
        let (member, ty) = (&self.model[id], self.type_of(id)?);
        let origin = match &member.source {
            Source::Argument(_) => Origin::Argument,
            Source::Value(value) => Origin::Value(self.value(id, value)?),
            Source::Read(read) => Origin::Read(Box::new(self.reading(id, read)?)),
        };
        let condition =
            member.condition.as_ref().map(|test| self.expect(Scope::of(id.class), test, &Ty::Bool, "`if`"));
        Ok(Field { ty, condition: condition.transpose()?, origin })
    }

    fn reading(&self, id: MemberId, read: &Read) -> Result<Reading> {
        let (outside, item) = (Scope::of(id.class), self.item_type(id, read)?);
        let inside = Scope { counting: !matches!(read.repeat, Repeat::Once), ..outside };
        let after = Scope { item: Some(&item), ..inside };
        let subject = read.subject().map(|subject| self.term(inside, subject)).transpose()?;
        let mut cases = Vec::new();
        for case in self.cases(id, read)? {
            let key = case.key.zip(subject.as_ref()).map(|(key, subject)| self.key(inside, subject, key));
            let arguments =
                case.call.map(|call| self.arguments(inside, call, &case.form.layout)).transpose()?;
            cases.push((key.transpose()?, Form { arguments: arguments.unwrap_or_default(), ..case.form }));
        }
        let Extent { terminator, include, consume, eos_error, pad, .. } = read.extent.clone();
        let size = match &read.extent.size {
            Size::Bytes(size) => Size::Bytes(self.expect(inside, size, &Ty::INT, "`size`")?),
            Size::ToEnd => Size::ToEnd,
            Size::Unsized => Size::Unsized,
        };
        Ok(Reading {
            subject,
            cases,
            extent: Extent { size, terminator, include, consume, eos_error, pad },
            process: read.process.as_ref().map(|call| self.process(inside, call)).transpose()?,
            repeat: match &read.repeat {
                Repeat::Once => Repeat::Once,
                Repeat::ToEnd => Repeat::ToEnd,
                Repeat::Count(count) => {
                    Repeat::Count(self.expect(outside, count, &Ty::INT, "`repeat-expr`")?)
                }
                Repeat::Until(test) => {
                    Repeat::Until(self.expect(after, test, &Ty::Bool, "`repeat-until`")?)
                }
            },
            valid: read.valid.iter().map(|demand| self.valid(after, &item, demand)).collect::<Result<_>>()?,
            pos: read.pos.as_ref().map(|pos| self.expect(outside, pos, &Ty::INT, "`pos`")).transpose()?,
            io: read.io.as_ref().map(|io| self.expect(outside, io, &Ty::Stream, "`io`")).transpose()?,
            parent: self.parent(id, read)?,
        })
    }

    /// The key of a case, which must be comparable with the subject.
    fn key(&self, scope: Scope, subject: &Term, key: &Expr) -> Result<Term> {
        let key = self.term(scope, key)?;
        self.binary(BinaryOp::Eq, subject.clone(), key.clone(), key.span).map(|_| key)
    }

    fn endian_switch(&self, class: ClassId, switch: &Switch<Expr, Endian>) -> Result<Switch<Term, Endian>> {
        let subject = self.term(Scope::of(class), &switch.subject)?;
        let cases = switch.cases.iter().map(|(key, order)| {
            Ok((key.as_ref().map(|key| self.key(Scope::of(class), &subject, key)).transpose()?, *order))
        });
        Ok(Switch { cases: cases.collect::<Result<_>>()?, subject })
    }

    fn arguments(&self, scope: Scope, call: &Call, layout: &Layout) -> Result<Vec<Term>> {
        let parameters: Vec<MemberId> = match layout {
            Layout::User(class) => self.model.with_role(*class, Role::Param).collect(),
            _ => Vec::new(),
        };
        arity(&call.name.text(), call.name.span, parameters.len(), call.arguments.len())?;
        let typed = parameters.into_iter().zip(&call.arguments).map(|(parameter, argument)| {
            let what = format!("the argument for `{}`", self.model[parameter].name.text);
            let (wanted, term) = (self.type_of(parameter)?, self.term(scope, argument)?);
            match (&wanted, &term.ty) {
                (Ty::Any, _) => Ok(term),
                (Ty::Float(_), Ty::Int(_)) | (Ty::List(_), Ty::Bytes) => self.cast(term, wanted),
                _ => self.fitting(term, &wanted, &what),
            }
        });
        typed.collect()
    }

    fn process(&self, scope: Scope, call: &Call) -> Result<(&'static str, Vec<Term>)> {
        let name = call.name.text();
        arity(&name, call.name.span, usize::from(name != "zlib"), call.arguments.len())?;
        let Some(written) = call.arguments.first() else { return Ok(("zlib", Vec::new())) };
        let (argument, span) = (self.term(scope, written)?, written.span);
        if name == "xor" && argument.ty == Ty::Bytes {
            return Ok(("xor", vec![argument]));
        }
        let argument = self.fitting(argument, &Ty::INT, &format!("the argument of `{name}`"))?;
        Ok(match name.as_str() {
            "xor" => ("xor", vec![argument]),
            "rol" => ("rotate_left", vec![argument]),
            _ => ("rotate_left", vec![self.binary(BinaryOp::Sub, Term::int(8, span), argument, span)?]),
        })
    }

    fn valid(&self, scope: Scope, item: &Ty, demand: &Valid) -> Result<Term> {
        let compare = |op, other: Term| {
            let span = other.span;
            self.binary(op, Term::new(Kind::Item, item.clone(), span), other, span)
        };
        match (demand, item) {
            (Valid::Compare(op, limit), _) => compare(*op, self.term(scope, limit)?),
            (Valid::Holds(test), _) => self.expect(scope, test, &Ty::Bool, "`expr`"),
            (Valid::AnyOf(values), _) => {
                let tests = values.iter().map(|value| compare(BinaryOp::Eq, self.term(scope, value)?));
                Ok(any_of(&tests.collect::<Result<Vec<_>>>()?, self.model.classes[scope.class].name.span))
            }
            (Valid::InEnum(span), Ty::Enum(id)) => {
                let listed = self.model.enums[*id].members.iter();
                let tests = listed
                    .map(|(n, ..)| compare(BinaryOp::Eq, Term::new(Kind::Int(*n), item.clone(), *span)));
                Ok(any_of(&tests.collect::<Result<Vec<_>>>()?, *span))
            }
            (Valid::InEnum(span), _) => Err(mismatch(*span, "`in-enum` needs a field with an `enum`".into())),
        }
    }
}

/// The tests joined by `or`, as a shallow tree.
pub fn any_of(tests: &[Term], span: Span) -> Term {
    match tests {
        [] => Term::new(Kind::Bool(false), Ty::Bool, span),
        [only] => only.clone(),
        _ => {
            let (left, right) = tests.split_at(tests.len() / 2);
            let (left, right) = (any_of(left, span), any_of(right, span));
            Term { span: left.span.to(right.span), ..left.binary(BinaryOp::Or, right, Ty::Bool) }
        }
    }
}

fn arity(name: &str, span: Span, wanted: usize, found: usize) -> Result<()> {
    if wanted == found {
        return Ok(());
    }
    let s = if wanted == 1 { "" } else { "s" };
    Err(Diagnostic::new(
        Code::Arguments,
        span,
        format!("`{name}` takes {wanted} argument{s}, but has {found}"),
    ))
}
