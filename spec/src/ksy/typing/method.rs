//! What follows a dot: members of objects, and the methods of other values.

use super::expr::size;
use super::{Scope, Typer, arity, form, mismatch, suggest};
use crate::ast::{BinaryOp, Name};
use crate::diagnostic::{Code, Diagnostic};
use crate::ksy::Result;
use crate::ksy::model::{ClassId, Role, Source};
use crate::ksy::term::{Edge, Kind, Term, Ty};

impl Typer<'_> {
    pub(super) fn member(&self, scope: Scope, base: Term, name: &Name, arguments: Vec<Term>) -> Result<Term> {
        if !base.ty.is_object() && name.text != "_sizeof" {
            return self.method(base, name, arguments);
        }
        arity(&name.text, name.span, 0, arguments.len())?;
        let class = self.class_of(&base.ty);
        match (name.text.as_str(), &base.kind, class) {
            ("_sizeof", Kind::Member(_, id), _) if self.model[*id].role == Role::Seq => {
                size(self.member_bits(*id)?, 8, &self.model[*id].name.text, name.span)
            }
            ("_sizeof", _, Some(class)) => {
                size(self.class_bits(class)?, 8, &self.model.classes[class].name.text, name.span)
            }
            ("_io", ..) => Ok(base.wrap(Kind::Io, Ty::Stream)),
            ("_root", ..) => {
                Ok(base.wrap(Kind::Root, Ty::User(self.model.classes[class.unwrap_or(scope.class)].top)))
            }
            ("_parent", ..) => {
                Ok(base.wrap(Kind::Parent, class.map_or(Ty::Any, |class| self.parent_of(class))))
            }
            (_, _, Some(class)) => self.attribute(base, class, name),
            _ => {
                let message = format!("`{}` cannot be looked up in {}", name.text, self.describe(&base.ty));
                Err(Diagnostic::new(Code::UnknownName, name.span, message)
                    .hint("say which type it is, with `.as<TYPE>`"))
            }
        }
    }

    /// The class of an object, or the only one among the cases of a switch.
    fn class_of(&self, ty: &Ty) -> Option<ClassId> {
        let switch = match *ty {
            Ty::User(class) => return Some(class),
            Ty::Switch(switch) => switch,
            _ => return None,
        };
        let Source::Read(read) = &self.model[switch].source else { return None };
        let cases = self.cases(switch, read).ok()?.into_iter().filter(|case| case.call.is_some());
        match cases.map(|case| case.form.ty).reduce(|a, b| a.join(&b))? {
            Ty::User(class) => Some(class),
            _ => None,
        }
    }

    fn attribute(&self, base: Term, class: ClassId, name: &Name) -> Result<Term> {
        let id = self.model.member(class, &name.text).ok_or_else(|| {
            let class = &self.model.classes[class];
            let message = format!("the type `{}` has no `{}`", class.name.text, name.text);
            let known = class.members.iter().map(|member| &*member.name.text);
            suggest(Diagnostic::new(Code::UnknownName, name.span, message), &name.text, known)
        })?;
        let ty = self.type_of(id)?;
        Ok(self.cast(base, Ty::User(class))?.wrap(|base| Kind::Member(base, id), ty))
    }

    fn method(&self, base: Term, name: &Name, mut arguments: Vec<Term>) -> Result<Term> {
        let (span, int) = (name.span, |value| Term::int(value, name.span));
        if base.ty == Ty::Text && name.text == "to_i" && arguments.is_empty() {
            arguments.push(int(10));
        }
        let wanted: &[Ty] = match (&base.ty, name.text.as_str()) {
            (Ty::Text, "to_i") => &[Ty::INT],
            (Ty::Text, "substring") => &[Ty::INT, Ty::INT],
            (Ty::Bytes, "to_s") => &[Ty::Text],
            _ => &[],
        };
        arity(&name.text, span, wanted.len(), arguments.len())?;
        let what = format!("an argument of `{}`", name.text);
        let typed = arguments.into_iter().zip(wanted).map(|(argument, ty)| self.fitting(argument, ty, &what));
        let arguments = typed.collect::<Result<Vec<_>>>()?;
        let from_start =
            |edge| base.clone().edge(edge).binary(BinaryOp::Sub, base.clone().edge(Edge::Start), Ty::SIZE);
        Ok(match (&base.ty, name.text.as_str()) {
            (Ty::Int(_), "to_s") => base.call("to_text", [], Ty::Text),
            (Ty::Float(_) | Ty::Enum(_), "to_i") => self.cast(base, Ty::INT)?,
            (Ty::Bool, "to_i") => base.choose(int(1), int(0)),
            (Ty::Text, "to_i") => base.call("parse_int", arguments, Ty::INT),
            (Ty::Text, "length") => base.call("char_count", [], Ty::SIZE),
            (Ty::Text, "reverse") => base.call("reverse", [], Ty::Text),
            (Ty::Text, "substring") => base.call("substring", arguments, Ty::Text),
            (Ty::Bytes, "to_s") => {
                let Kind::Text(text) = &arguments[0].kind else {
                    return Err(mismatch(
                        arguments[0].span,
                        "the encoding of `to_s` must be a literal".into(),
                    ));
                };
                let encoding = form::encoding(&Name { text: text.clone(), span: arguments[0].span })?;
                base.call("decode", [Term::new(Kind::Text(encoding.into()), Ty::Text, span)], Ty::Text)
            }
            (Ty::Bytes, "length") | (Ty::Bytes | Ty::List(_), "size") => base.call("len", [], Ty::SIZE),
            (Ty::Bytes | Ty::List(_), "first") => self.index(base, int(0))?,
            (Ty::Bytes | Ty::List(_), "last") => {
                let last = base.clone().call("len", [], Ty::SIZE).binary(BinaryOp::Sub, int(1), Ty::INT);
                self.index(base, last)?
            }
            (Ty::Bytes | Ty::List(_), end @ ("min" | "max")) => {
                let item = self.index(base.clone(), int(0))?;
                self.binary(BinaryOp::Lt, item.clone(), item.clone(), span)?;
                base.call(if end == "min" { "least" } else { "greatest" }, [], item.ty)
            }
            (Ty::Stream, "size") => from_start(Edge::End),
            (Ty::Stream, "pos") => from_start(Edge::Cursor),
            (Ty::Stream, "eof") => base.wrap(Kind::Eof, Ty::Bool),
            (ty, text) => {
                return Err(Diagnostic::new(
                    Code::UnknownName,
                    span,
                    format!("{} has no `{text}`", self.describe(ty)),
                ));
            }
        })
    }
}
