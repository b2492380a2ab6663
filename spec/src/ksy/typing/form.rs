//! What type names mean, and how large types are.

use super::{Scope, Typer, suggest};
use crate::ast::{Endian, Name};
use crate::diagnostic::{Code, Diagnostic};
use crate::encodings;
use crate::ir::Range;
use crate::ksy::Result;
use crate::ksy::expr::{Call, Expr, TypeName};
use crate::ksy::model::{ClassId, MemberId, Order, Read, ReadType, Repeat, Role, Size, Source};
use crate::ksy::term::{Form, Layout, Ty};

/// A case whose expressions are not typed yet.
pub struct Case<'m> {
    pub key: Option<&'m Expr>,
    pub call: Option<&'m Call>,
    pub form: Form,
}

/// A built-in number's letter, its number, and the byte order that its name gives.
pub fn number(name: &str) -> Option<(char, u8, Option<Endian>)> {
    let suffixed = |(suffix, order)| Some((name.strip_suffix(suffix)?, Some(order)));
    let (stem, order) =
        [("le", Endian::Little), ("be", Endian::Big)].into_iter().find_map(suffixed).unwrap_or((name, None));
    let (letter, size) = (stem.chars().next()?, stem.get(1..)?.parse().ok()?);
    let known = matches!((letter, size), ('u' | 's', 1 | 2 | 4 | 8) | ('f', 4 | 8) | ('b', 1..=64));
    let has_no_order = size == 1 && letter != 'b';
    (known && !(has_no_order && order.is_some())).then_some((letter, size, order))
}

fn number_type(letter: char, size: u8) -> Ty {
    match letter {
        'f' => Ty::Float(size * 8),
        'b' if size == 1 => Ty::Bool,
        'b' => Ty::Int(Range::of_bits(size, false)),
        _ => Ty::Int(Range::of_bits(size * 8, letter == 's')),
    }
}

pub fn encoding(name: &Name) -> Result<&'static str> {
    encodings::canonical(&name.text).ok_or_else(|| {
        let message = format!("the encoding `{}` is not supported", name.text);
        suggest(Diagnostic::new(Code::Unsupported, name.span, message), &name.text, encodings::all())
    })
}

impl Typer<'_> {
    /// The type of a parameter or a cast.
    pub(super) fn named(&self, scope: ClassId, name: &TypeName) -> Result<Ty> {
        let ty = match (name.simple(), name.simple().and_then(number)) {
            (_, Some((letter, size, _))) => number_type(letter, size),
            (Some("bool"), _) => Ty::Bool,
            (Some("str"), _) => Ty::Text,
            (Some("bytes"), _) => Ty::Bytes,
            (Some("io"), _) => Ty::Stream,
            (Some("struct" | "any"), _) => Ty::Any,
            _ => Ty::User(self.class(scope, name)?),
        };
        Ok(if name.list { ty.list() } else { ty })
    }

    fn class(&self, scope: ClassId, name: &TypeName) -> Result<ClassId> {
        self.model.class(scope, &name.path, name.absolute).ok_or_else(|| {
            let text = name.text();
            if self.model.classes[scope].defaults.opaque_types {
                let message =
                    format!("the opaque type `{text}` is code in another language, which sniff cannot run");
                return Diagnostic::new(Code::Unsupported, name.span, message)
                    .hint("import its `.ksy` instead");
            }
            let mistake = Diagnostic::new(Code::UnknownType, name.span, format!("there is no type `{text}`"));
            suggest(mistake, &text, self.model.classes.iter().map(|class| &*class.name.text))
        })
    }

    /// Every way for an item of `read` to lie on the wire.
    pub(super) fn cases<'m>(&self, id: MemberId, read: &'m Read) -> Result<Vec<Case<'m>>> {
        let bytes = |layout| Case {
            key: None,
            call: None,
            form: Form { layout, ty: Ty::Bytes, arguments: Vec::new() },
        };
        let named =
            |key, call: &'m Call| Ok(Case { key, call: Some(call), form: self.form(id, read, &call.name)? });
        let cases = match &read.ty {
            ReadType::Bytes => vec![bytes(Layout::Bytes)],
            ReadType::Contents(contents) => vec![bytes(Layout::Contents(contents.clone()))],
            ReadType::Named(call) => vec![named(None, call)?],
            ReadType::Switch(switch) => {
                let cases = switch.cases.iter().map(|(key, call)| named(key.as_ref(), call));
                let mut cases = cases.collect::<Result<Vec<_>>>()?;
                let sized = !matches!(read.extent.size, Size::Unsized);
                if sized && cases.last().is_none_or(|case| case.key.is_some()) {
                    cases.push(bytes(Layout::Bytes));
                }
                cases
            }
        };
        if matches!(read.ty, ReadType::Bytes | ReadType::Contents(_)) {
            self.enumerated(id, Ty::Bytes)?;
        }
        let needs_extent = |case: &Case| match case.form.layout {
            Layout::Bytes | Layout::Text { zero_terminated: false, .. } => true,
            Layout::User(_) => read.process.is_some(),
            _ => false,
        };
        if !read.extent.is_given() && cases.iter().any(needs_extent) {
            let Name { text, span } = &self.model[id].name;
            return Err(Diagnostic::new(
                Code::Kaitai,
                *span,
                format!("`{text}` needs `size`, `size-eos` or `terminator`"),
            ));
        }
        Ok(cases)
    }

    fn form(&self, id: MemberId, read: &Read, name: &TypeName) -> Result<Form> {
        let defaults = &self.model.classes[id.class].defaults;
        let lacks = |what: &str, hint: &str| {
            Diagnostic::new(Code::Kaitai, name.span, format!("`{}` needs {what}", name.text())).hint(hint)
        };
        let (layout, ty) = match (name.simple(), name.simple().and_then(number)) {
            _ if name.list => {
                return Err(lacks("`repeat` in place of its brackets", "only parameters have `[]`"));
            }
            (_, Some(('b', width, order))) => {
                let lsb = order.map_or(defaults.lsb, |order| order == Endian::Little);
                let is_flag = width == 1 && self.model[id].enumeration.is_none();
                (
                    Layout::Bits { width, lsb },
                    if is_flag { Ty::Bool } else { Ty::Int(Range::of_bits(width, false)) },
                )
            }
            (_, Some((letter, size, order))) => {
                let order =
                    order.or((size == 1).then_some(Endian::Little)).map(Order::Fixed).or(defaults.endian);
                let order = order
                    .ok_or_else(|| lacks("a byte order", "add `endian: le` or `endian: be` to `meta`"))?;
                let order = if size == 1 { Order::Fixed(Endian::Little) } else { order };
                (
                    Layout::Number(if letter == 's' { 'i' } else { letter }, size, order),
                    number_type(letter, size),
                )
            }
            (Some(text @ ("str" | "strz")), _) => {
                let given = read.encoding.as_ref().or(defaults.encoding.as_ref());
                let given =
                    given.ok_or_else(|| lacks("an encoding", "add `encoding: UTF-8`, here or to `meta`"))?;
                (Layout::Text { encoding: encoding(given)?, zero_terminated: text == "strz" }, Ty::Text)
            }
            _ => self.class(id.class, name).map(|class| (Layout::User(class), Ty::User(class)))?,
        };
        Ok(Form { layout, ty: self.enumerated(id, ty)?, arguments: Vec::new() })
    }

    /// The bits of a named type, unless they vary.
    pub(super) fn type_bits(&self, scope: ClassId, name: &TypeName) -> Result<Option<u64>> {
        match name.simple().and_then(number) {
            Some((letter, size, _)) => Ok(Some(u64::from(size) * if letter == 'b' { 1 } else { 8 })),
            None => self.class_bits(self.class(scope, name)?),
        }
    }

    pub(super) fn class_bits(&self, class: ClassId) -> Result<Option<u64>> {
        self.deeper(self.model.classes[class].name.span, || {
            let mut total = 0_u64;
            for id in self.model.with_role(class, Role::Seq) {
                let Some(sum) = self.member_bits(id)?.and_then(|bits| total.checked_add(bits)) else {
                    return Ok(None);
                };
                total = sum;
            }
            Ok(Some(total))
        })
    }

    pub(super) fn member_bits(&self, id: MemberId) -> Result<Option<u64>> {
        let Source::Read(read) = &self.model[id].source else { return Ok(None) };
        let constant = |expr: &Expr| {
            let term = self.term(Scope { counting: true, ..Scope::of(id.class) }, expr)?;
            Ok(term.constant().and_then(|value| u64::try_from(value).ok()))
        };
        let item = match (&read.extent.size, &self.cases(id, read)?[..]) {
            (Size::Bytes(size), _) => constant(size)?.and_then(|size| size.checked_mul(8)),
            (_, [Case { key: None, form, .. }]) if !read.extent.is_given() => match &form.layout {
                Layout::Number(_, size, _) => Some(u64::from(*size) * 8),
                Layout::Bits { width, .. } => Some(u64::from(*width)),
                Layout::Contents(bytes) => Some(bytes.len() as u64 * 8),
                Layout::User(class) => self.class_bits(*class)?,
                Layout::Bytes | Layout::Text { .. } => None,
            },
            _ => None,
        };
        Ok(match &read.repeat {
            Repeat::Once => item,
            Repeat::Count(count) => {
                item.zip(constant(count)?).and_then(|(item, count)| item.checked_mul(count))
            }
            Repeat::Until(_) | Repeat::ToEnd => None,
        })
    }
}
