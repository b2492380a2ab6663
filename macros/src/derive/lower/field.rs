//! The statements of a field: itself, and the blocks and neighbours that its attributes add.

use sniff_codegen::rust::bind::{Keeping, Kind, RustType};
use sniff_spec::ast::{
    self, Block, Expr, FieldValue, Length, Name, Position, Statement, StatementKind, TypeKind,
};
use syn::{Lit, Result};

use super::wire::{Layers, array, named};
use super::{Lowering, statement};
use crate::derive::attrs::Attrs;
use crate::derive::describe::hole;
use crate::derive::item::Field;
use crate::derive::places::{all, mistake, spelling};
use crate::derive::types::scalar_in_rust;

pub fn wire_only(ty: ast::Type, name: Option<Name>, value: Option<Expr>) -> Statement {
    let span = name.as_ref().map_or(ty.span, |name| name.span);
    let field = ast::Field {
        ty,
        name,
        origin: None,
        value: value.map(FieldValue::Computed),
        uses: Vec::new(),
        keep: false,
        derive: false,
    };
    statement(StatementKind::Field(field), span)
}

impl Lowering<'_> {
    pub(super) fn fields(&mut self, fields: &[Field]) -> Result<Block> {
        let has = |field: &Field, word| field.attrs.key(word).is_some();
        let groups =
            fields.chunk_by(|a, b| has(a, "bits") && has(b, "bits") && !has(b, "bits_of") && !has(b, "lsb"));
        let blocks = all(groups.map(|group| {
            let mut block = self.chosen_order(&group[0].attrs)?;
            self.in_bits = has(&group[0], "bits");
            let body = all(group.iter().map(|field| self.in_order(&field.attrs, |this| this.field(field))));
            let (is_bits, body) = (std::mem::take(&mut self.in_bits), body?.concat());
            block.extend(if is_bits { self.bits(group, body)? } else { body });
            Ok(block)
        }))?;
        Ok(blocks.concat())
    }

    fn bits(&mut self, group: &[Field], body: Block) -> Result<Block> {
        let first = &group[0].attrs;
        let varying =
            group.iter().find(|field| field.attrs.has_varying_bits() && first.key("bits_of").is_some());
        if let Some(field) = varying {
            let problem = "the bit fields of a `bits_of` have fixed widths";
            return Err(mistake(field.attrs.key("bits"), problem, "write a literal, or remove `bits_of`"));
        }
        let container = first
            .ty("bits_of")
            .map(|ty| self.in_order(first, |this| this.wire_field_type(ty)))
            .transpose()?;
        let span = container.as_ref().map_or_else(|| self.key_span(first, "bits"), |ty| ty.span);
        Ok(vec![statement(StatementKind::Bits { lsb: first.flag("lsb"), container, body }, span)])
    }

    fn field(&mut self, field: &Field) -> Result<Block> {
        let attrs = &field.attrs;
        match (["if", "default", "nullable"].iter().find_map(|word| attrs.key(word)), field.is_option()) {
            (Some(key), false) => {
                let problem = format!("with `{key}`, `{}` may be absent", field.name);
                return Err(mistake(
                    &field.ty.tokens,
                    problem,
                    format!("make it an `Option<{}>`", spelling(&field.ty.tokens)),
                ));
            }
            (None, true) => {
                let problem = format!("nothing says when `{}` is present", field.name);
                return Err(mistake(
                    &field.ty.tokens,
                    problem,
                    "add a condition, as in `#[sniff(if = version >= 5)]`",
                ));
            }
            _ => {}
        }
        let condition = attrs.expr("if").map(|condition| self.expr(condition)).transpose()?;
        let is_wanted = condition.is_some() && attrs.key("default").is_none();
        if let Some(key) = attrs.key("initial").filter(|_| !is_wanted) {
            let hint = "put it beside `if`, and not beside `default`, or remove it";
            return Err(mistake(key, "`initial` is for a field that can be missing", hint));
        }
        let then = self.placed(&field.name, field.present(), Layers::of(attrs))?;
        let Some(condition) = condition else { return Ok(then) };
        let span = condition.span;
        Ok(vec![statement(StatementKind::If { condition, then, otherwise: None }, span)])
    }

    /// A field or an element, in its place and among its neighbours.
    pub(super) fn placed(&mut self, name: &Name, ty: &RustType, layers: Layers) -> Result<Block> {
        let attrs = layers.attrs;
        let mut block = self.unread(attrs, "unread")?;
        block.extend(self.align(attrs, "align")?);
        block.extend(self.wire_fields(attrs, "before")?);
        let offset = attrs.expr("at").map(|offset| self.pointer(name, offset, &mut block)).transpose()?;
        let is_there = offset
            .as_ref()
            .filter(|_| layers.outer.is_none() && attrs.flag("nullable"))
            .map(|offset| self.is_not_null(offset))
            .transpose()?;
        let mut body = if layers.outer.is_none() { self.mark(attrs) } else { Block::new() };
        body.extend(self.magic(attrs)?);
        let value = self.value(name, ty, layers)?;
        body.extend(self.region(attrs, value)?);
        if let Some(offset) = offset {
            let span = offset.span;
            let position = if attrs.flag("until_next") {
                self.until_next(offset)?
            } else if let Some(multiple) = attrs.expr("at_align") {
                Position::Constrained { offset, inside: None, align: Some(self.expr(multiple)?) }
            } else {
                Position::Offset(offset)
            };
            body = vec![statement(StatementKind::At { position, body }, span)];
        }
        if let Some(condition) = is_there {
            let span = condition.span;
            body = vec![statement(StatementKind::If { condition, then: body, otherwise: None }, span)];
        }
        block.extend(body);
        block.extend(self.ending(attrs)?);
        let is_borrowed =
            matches!(ty.leaf().kind, Kind::Text(Keeping::Borrowed) | Kind::Bytes(Keeping::Borrowed));
        let is_copied = attrs.key("through").or(self.item.attrs.key("through")).is_some()
            || layers.with("encoding").peek_text("encoding").is_some_and(|name| name.value() != "utf8");
        if is_borrowed && is_copied {
            let fix = "use a `Cow`, a `String` or a `Vec`";
            return Err(mistake(&ty.leaf().tokens, "what is decoded cannot be borrowed from the input", fix));
        }
        Ok(block)
    }

    fn value(&mut self, name: &Name, ty: &RustType, layers: Layers) -> Result<Block> {
        let attrs = layers.attrs;
        let mut block = match self.as_loop(name, ty, layers)? {
            Some(block) => block,
            None => vec![self.stored(name, ty, layers)?],
        };
        if let Some(last) = block.last_mut() {
            last.doc.clone_from(&attrs.doc);
        }
        Ok(block)
    }

    fn stored(&mut self, name: &Name, ty: &RustType, layers: Layers) -> Result<Statement> {
        let first_foreign = self.foreign.len();
        let ty = self.wire(ty, layers)?;
        let is_foreign = self.foreign.len() > first_foreign && matches!(ty.kind, TypeKind::Named { .. });
        self.scope.push((name.text.clone(), is_foreign.then_some(first_foreign)));
        let value = layers.outer.is_none().then(|| layers.attrs.expr("default")).flatten();
        let value = value.map(|value| self.expr(value)).transpose()?.map(FieldValue::Default);
        let value = value.or_else(|| self.printed_initial(&ty, layers).map(FieldValue::Initial));
        // Printed, `keep` stands only where it may make a difference.
        let keep = value.is_none() && (!self.printing || !is_foreign && self.amounts.contains(&name.text));
        let may_be_kept = self.printing
            && !keep
            && !is_foreign
            && value.is_none()
            && matches!(ty.kind, TypeKind::Named { .. });
        let text = if may_be_kept { format!("{name}{}", hole::keep(&name.text)) } else { name.text.clone() };
        let field = ast::Field {
            ty,
            name: Some(Name { text, span: name.span }),
            origin: self.origin(layers.field())?,
            value,
            uses: Vec::new(),
            keep,
            derive: false,
        };
        Ok(statement(StatementKind::Field(field), name.span))
    }

    /// The initial value, if a spec can say it: a literal, for a field that is not converted.
    fn printed_initial(&self, ty: &ast::Type, layers: Layers) -> Option<Expr> {
        layers.attrs.key("if")?;
        let is_plain = self.printing
            && layers.outer.is_none()
            && layers.attrs.key("as").is_none()
            && !ty.to_string().contains(hole::TYPE);
        self.places
            .literal(&syn::parse2(layers.attrs.rust("initial").filter(|_| is_plain)?.clone()).ok()?)
            .ok()
    }

    /// `body` and any `unread_after`, inside any `within` and `through`.
    pub(super) fn region(&mut self, attrs: &Attrs, mut body: Block) -> Result<Block> {
        body.extend(self.unread(attrs, "unread_after")?);
        let size = attrs.length("within").map(|size| self.length(size)).transpose()?;
        let codec = attrs.call("through").map(|codec| self.codec(codec, size.is_some())).transpose()?;
        if size.is_none() && codec.is_none() {
            return Ok(body);
        }
        let span = self.key_span(attrs, if size.is_some() { "within" } else { "through" });
        Ok(vec![statement(StatementKind::Within { size, codec, body }, span)])
    }

    /// What follows a field or the last field.
    pub(super) fn ending(&mut self, attrs: &Attrs) -> Result<Block> {
        let mut block = self.wire_fields(attrs, "after")?;
        for condition in attrs.asserts() {
            block.push(statement(StatementKind::Assert(self.expr(condition)?), condition.span));
        }
        block.extend(self.align(attrs, "align_after")?);
        Ok(block)
    }

    fn unread(&mut self, attrs: &Attrs, word: &str) -> Result<Block> {
        let (count, span) = match attrs.length(word) {
            None => return Ok(Block::new()),
            Some(Length::Expr(count)) => (Length::Expr(self.expr(count)?), self.key_span(attrs, word)),
            Some(rest) => (rest.clone(), self.key_span(attrs, word)),
        };
        Ok(vec![wire_only(array(named("unread", span), count, None, span), None, None)])
    }

    fn align(&mut self, attrs: &Attrs, word: &str) -> Result<Block> {
        let Some(to) = attrs.expr(word) else { return Ok(Block::new()) };
        let fill = attrs.expr("fill").map(|fill| self.expr(fill)).transpose()?;
        Ok(vec![statement(StatementKind::Align { to: self.expr(to)?, fill }, to.span)])
    }

    pub(super) fn wire_fields(&mut self, attrs: &Attrs, word: &str) -> Result<Block> {
        let mut block = Block::new();
        for field in attrs.fields(word) {
            if self.item.fields().any(|stored| stored.name.text == field.name.text) {
                let problem = format!("`{}` is a field of the struct too", field.name);
                return Err(self.places.error(field.name.span, problem, "remove one of them"));
            }
            let ty = self.wire_field_type(&field.ty)?;
            let width =
                spelling(&field.ty).strip_prefix(['u', 'i']).and_then(|width| width.parse::<u8>().ok());
            if let Some(width) = width.filter(|width| width % 8 != 0 && !self.in_bits) {
                let problem = format!("a field of {width} bits does not fill whole bytes");
                return Err(mistake(
                    &field.ty,
                    problem,
                    format!("put this `{word}` on a field that has `bits`"),
                ));
            }
            self.scope.push((field.name.text.clone(), None));
            let value = field.value.as_ref().map(|value| self.computed(value, &ty)).transpose()?;
            let own = wire_only(ty, Some(field.name.clone()), value);
            block.push(match field.offset.as_ref().map(|offset| self.amount(offset)).transpose()? {
                Some(offset) => {
                    let span = offset.span;
                    statement(StatementKind::At { position: Position::Offset(offset), body: vec![own] }, span)
                }
                None => own,
            });
        }
        Ok(block)
    }

    pub(super) fn magic(&mut self, attrs: &Attrs) -> Result<Block> {
        let Some(literal) = attrs.literal("magic") else { return Ok(Block::new()) };
        let span = self.places.add(literal);
        let ty = match literal {
            Lit::ByteStr(bytes) => return Ok(vec![statement(StatementKind::Magic(bytes.value()), span)]),
            Lit::Byte(_) => "u8",
            Lit::Int(int) if scalar_in_rust(int.suffix()).is_some() => int.suffix(),
            Lit::Int(int) => {
                let fix = format!("give its type, as in `{int}_u32`");
                return Err(mistake(literal, "nothing says how wide this number is", fix));
            }
            _ => {
                return Err(mistake(
                    literal,
                    "magic is bytes or a number",
                    "write it like `b\"GBX\"` or `0xCAFE_u16`",
                ));
            }
        };
        let ty = named(self.with_order(ty), span);
        Ok(vec![wire_only(ty, None, Some(self.places.literal(literal)?))])
    }
}
