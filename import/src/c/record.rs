//! Writes the members of a struct, with its padding.

use sniff_spec::ast::Endian;
use sniff_spec::diagnostic::{Code, Diagnostic};
use sniff_spec::source::Span;

use super::emit::Emitter;
use super::layout::{Layout, Place, is_flexible};
use super::types::{Base, Item, ItemKind, Length, Member, Record, Type};
use crate::outline::{Line, Role};
use crate::page::order;
use crate::scalar::Scalar;

/// The lines of a record so far.
#[derive(Default)]
struct Body {
    lines: Vec<Line>,
    /// The bit fields that are not in a block yet, and their bits.
    bits: (Vec<Line>, u64),
    fillers: usize,
    is_big: bool,
}

impl Body {
    fn bit_field(&mut self, line: Line, width: u64) {
        self.bits.0.push(line);
        self.bits.1 += width;
    }

    fn filler(&mut self, width: u64, span: Span) {
        self.fillers += 1;
        self.bit_field(Line::new(Role::Statement, format!("u{width} padding_{}", self.fillers), span), width);
    }

    fn pad(&mut self, gap: u64, span: Span) {
        let to_byte = gap.min(self.bits.1.next_multiple_of(8) - self.bits.1);
        if to_byte > 0 {
            self.filler(to_byte, span);
        }
        if gap - to_byte >= 8 {
            self.push(
                Line::new(Role::Statement, format!("unread[{}]", (gap - to_byte) / 8), span).doc("padding"),
            );
        }
    }

    fn push(&mut self, line: Line) {
        self.close_bits();
        self.lines.push(line);
    }

    fn close_bits(&mut self) {
        let (fields, width) = std::mem::take(&mut self.bits);
        let Some(span) = fields.first().map(|first| first.origin) else { return };
        let container = if matches!(width, 8 | 16 | 32 | 64) { format!(" u{width}") } else { String::new() };
        let header = format!("bits{}{container}", if self.is_big { "" } else { " lsb" });
        self.lines.push(Line::new(Role::Statement, header, span).block(fields));
    }
}

impl Emitter<'_, '_> {
    pub fn body(&mut self, item: &Item, record: &Record, layout: &Layout) -> Vec<Line> {
        let mut body = Body { is_big: self.order == Endian::Big, ..Body::default() };
        self.members(item, record, layout, &mut body);
        body.close_bits();
        body.lines
    }

    fn members(&mut self, item: &Item, record: &Record, layout: &Layout, body: &mut Body) {
        if let Some(member) = layout.unpadded.map(|index| &record.members[index]) {
            let name = member.name.as_deref().unwrap_or("this member");
            let message =
                format!("a compiler would put padding beside `{name}`, but the file is taken to have none");
            self.job.diagnostics.push(
                Diagnostic::new(Code::Assumed, member.span, message)
                    .hint("`unread[n]` is n bytes of padding"),
            );
        }
        let mut unit = None;
        for (index, (member, place)) in record.members.iter().zip(&layout.places).enumerate() {
            match place {
                Ok(place) => {
                    body.pad(place.gap, member.span);
                    let last_unit = std::mem::replace(&mut unit, member.width.and(place.shape.size));
                    if unit.zip(last_unit).is_some_and(|(this, last)| this != last) {
                        let message = "bit fields of different types are laid out as by GCC, not as by Microsoft's compiler";
                        self.job.warn_once(Diagnostic::new(Code::Assumed, member.span, message));
                    }
                    self.member(member, *place, index + 1 == record.members.len(), body);
                }
                Err(why) => {
                    let why = if why.is_empty() { "the size of an earlier member is not known" } else { why };
                    self.not_converted(member, why);
                    if body.lines.last().is_none_or(|last| last.origin != member.span) {
                        body.push(Line::lost(Role::Field, member.span).doc(&member.doc));
                    }
                }
            }
        }
        body.pad(layout.tail, item.span);
    }

    fn not_converted(&mut self, member: &Member, why: &str) {
        let name = member.name.as_deref().map_or("this member".to_owned(), |name| format!("`{name}`"));
        self.job.warn(Code::NotConverted, member.span, format!("{name} is not converted: {why}"));
    }

    fn member(&mut self, member: &Member, place: Place, is_last: bool, body: &mut Body) {
        let scope = self.scope;
        if member.ty.follows_model && self.job.options.model.is_none() {
            let warning = Diagnostic::new(
                Code::Assumed,
                member.span,
                "a `long` and a pointer are taken as 8 bytes each",
            );
            self.job
                .warn_once(warning.hint("`--model` chooses: `lp64`, `llp64` for 64-bit Windows, or `ilp32`"));
        }
        let line = |code: String| Line::new(Role::Field, code, member.span).doc(&member.doc);
        let inner = if let Base::Tagged(id) = member.ty.base { Some(&scope.items[id]) } else { None };
        match (&member.name, member.width, inner) {
            (_, Some(0), _) => {}
            (None, Some(width), _) => body.filler(width, member.span),
            (Some(name), Some(1), _) if matches!(member.ty.base, Base::Bool) => {
                body.bit_field(line(format!("bool {name}")), 1)
            }
            (Some(name), Some(width), _) => {
                let letter = scope.integer(&member.ty).map_or('u', |integer| integer.letter);
                body.bit_field(line(format!("{letter}{width} {name}")), width);
            }
            (None, _, Some(item @ Item { kind: ItemKind::Record(record, layout), .. }))
                if !record.is_union && (is_last || !place.shape.is_open) =>
            {
                self.members(item, record, layout, body);
                body.close_bits();
            }
            _ => {
                let name =
                    member.name.clone().unwrap_or_else(|| format!("{}_union", first_name(inner, self)));
                let ty = self.ordered(member);
                let is_rest = is_last && is_flexible(member);
                let is_inside = place.shape.is_open && !(is_last && member.ty.lengths.is_empty());
                let spelled = if is_inside {
                    Err("a struct with a flexible member")
                } else {
                    self.spell(&ty, &name, is_rest)
                };
                body.push(match (spelled, place.shape.size) {
                    (Ok(code), _) => line(code),
                    (Err(what), Some(size)) => {
                        self.not_converted(member, &format!("it is {what}, and is kept as bytes"));
                        let size = if is_rest { "..".to_owned() } else { size.to_string() };
                        Line::opaque(&name, size, member.span).doc(&member.doc)
                    }
                    (Err(what), None) => {
                        self.not_converted(member, &format!("it is {what}"));
                        Line::lost(Role::Field, member.span)
                    }
                });
            }
        }
    }

    /// A member's type, in the byte order that its comment names.
    fn ordered(&mut self, member: &Member) -> Type {
        match (&member.ty.base, &order::stated(&member.doc)[..]) {
            (&Base::Number(scalar @ Scalar { order: None, bytes: 2.., .. }), &[order])
                if order != self.order =>
            {
                self.job.warn(
                    Code::Assumed,
                    member.span,
                    "this member is taken to have the byte order that its comment names",
                );
                Type {
                    base: Base::Number(Scalar { order: Some(order), ..scalar }),
                    alias: None,
                    ..member.ty.clone()
                }
            }
            _ => member.ty.clone(),
        }
    }

    /// A field of this type, or what the type is if sniff has none for it. `is_rest` makes it run to the end.
    pub fn spell(&mut self, ty: &Type, name: &str, is_rest: bool) -> Result<String, &'static str> {
        let alias = ty.alias.filter(|&(id, own)| self.is_alias(id) && !(is_rest && own == ty.lengths.len()));
        let base = match (alias, &ty.base) {
            (Some((id, _)), _) => self.name(id),
            (_, Base::Number(scalar)) if scalar.to_string() == "u8" && !ty.lengths.is_empty() => {
                "byte".to_owned()
            }
            (_, Base::Number(scalar)) => scalar.to_string(),
            (_, Base::Char) => "char".to_owned(),
            (_, Base::Bool) => "bool".to_owned(),
            (_, Base::Tagged(id)) => self.obstacle(ty).map_or_else(|| Ok(self.name(*id)), Err)?,
            _ => return Err(self.obstacle(ty).unwrap_or_default()),
        };
        let lengths = &ty.lengths[..ty.lengths.len() - alias.map_or(0, |(_, own)| own)];
        let mut code = format!("{base} {name}").trim_end().to_owned();
        for (index, length) in lengths.iter().enumerate() {
            code += &match length {
                _ if is_rest && index == 0 => "[..]".to_owned(),
                Length::Fixed(count, span) => format!("[{}]", self.constant(*span, *count)),
                Length::Open if self.scope.is_unpadded || name.is_empty() => {
                    return Err("an array of no given length");
                }
                Length::Open => "[0]".to_owned(),
                Length::Counted(count) => format!("[{count}]"),
            };
        }
        let is_padded = base == "char" && matches!(lengths.last(), Some(Length::Fixed(2.., _)));
        Ok(code + if is_padded { " pad 0" } else { "" })
    }

    /// What a type is, if sniff has none for it.
    pub fn obstacle(&self, ty: &Type) -> Option<&'static str> {
        match ty.base {
            Base::Opaque(what, _) => Some(what),
            Base::Unknown(_) => Some("of a type that is not known"),
            Base::Tagged(id) => match &self.scope.items[id].kind {
                ItemKind::Record(record, _) => record.is_union.then_some("a union"),
                ItemKind::Enum(Ok(_), _) => None,
                _ => Some("of a type that is not known"),
            },
            _ => None,
        }
    }
}

/// The name of the first member of a union that has none itself.
fn first_name<'a>(item: Option<&'a Item>, emitter: &Emitter<'a, '_>) -> &'a str {
    let Some(Item { kind: ItemKind::Record(record, _), .. }) = item else { return "unnamed" };
    match record.members.first() {
        Some(Member { name: Some(name), .. }) => name,
        Some(Member { ty: Type { base: Base::Tagged(id), .. }, .. }) => {
            first_name(Some(&emitter.scope.items[*id]), emitter)
        }
        _ => "unnamed",
    }
}
