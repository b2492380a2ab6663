//! The statements of a field: itself, and the blocks and neighbours that its attributes add.

use sniff_codegen::rust::bind::{Keeping, Kind, RustType};
use sniff_spec::ast::{
    self, Block, Expr, ExprKind, FieldValue, Length, LoopKind, Name, Position, Statement, StatementKind,
    TypeKind,
};
use syn::{Lit, Result};

use super::wire::{Layers, named};
use super::{Lowering, endian, statement};
use crate::derive::attrs::Attrs;
use crate::derive::describe::hole;
use crate::derive::expr::number;
use crate::derive::item::Field;
use crate::derive::places::{all, mistake, spelling};
use crate::derive::types::{is_loop, scalar_in_rust};

/// The keys that need a statement of their own, so that in `each` they need a loop.
const STATEMENT_KEYS: &[&str] =
    &["after", "align", "align_after", "args", "assert", "at", "before", "magic", "through", "within"];

pub(super) fn wire_only(ty: ast::Type, name: Option<Name>, value: Option<Expr>) -> Statement {
    let span = name.as_ref().map_or(ty.span, |name| name.span);
    let field =
        ast::Field { ty, name, value: value.map(FieldValue::Computed), uses: Vec::new(), keep: false };
    statement(StatementKind::Field(field), span)
}

impl Lowering<'_> {
    pub(super) fn fields(&mut self, fields: &[Field]) -> Result<Block> {
        let has = |field: &Field, word| field.attrs.key(word).is_some();
        let groups =
            fields.chunk_by(|a, b| has(a, "bits") && has(b, "bits") && !has(b, "bits_of") && !has(b, "lsb"));
        let blocks = all(groups.map(|group| {
            let body = all(group.iter().map(|field| self.field(field)))?.concat();
            if has(&group[0], "bits") { self.bits(&group[0].attrs, body) } else { Ok(body) }
        }))?;
        Ok(blocks.concat())
    }

    fn bits(&mut self, first: &Attrs, body: Block) -> Result<Block> {
        let container = first.ty("bits_of").map(|ty| self.wire_field_type(ty, endian(first)?)).transpose()?;
        let span = container.as_ref().map_or_else(|| self.key_span(first, "bits"), |ty| ty.span);
        Ok(vec![statement(StatementKind::Bits { lsb: first.flag("lsb"), container, body }, span)])
    }

    fn field(&mut self, field: &Field) -> Result<Block> {
        let attrs = &field.attrs;
        match (attrs.key("if").or(attrs.key("default")), field.is_option()) {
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
        let then = self.placed(&field.name, field.present(), Layers::of(attrs))?;
        let Some(condition) = condition else { return Ok(then) };
        let span = condition.span;
        Ok(vec![statement(StatementKind::If { condition, then, otherwise: None }, span)])
    }

    /// A field or an element, in its place and among its neighbours.
    fn placed(&mut self, name: &Name, ty: &RustType, layers: Layers) -> Result<Block> {
        let attrs = layers.attrs;
        let mut block = self.align(attrs, "align")?;
        block.extend(self.wire_fields(attrs, "before")?);
        let offset = attrs.expr("at").map(|offset| self.amount(offset)).transpose()?;
        let mut body = self.magic(attrs)?;
        let value = self.value(name, ty, layers)?;
        body.extend(self.region(attrs, value)?);
        if let Some(offset) = offset {
            let span = offset.span;
            let position =
                if attrs.flag("until_next") { Position::UntilNext(offset) } else { Position::Offset(offset) };
            body = vec![statement(StatementKind::At { position, body }, span)];
        }
        block.extend(body);
        block.extend(self.ending(attrs)?);
        let is_borrowed =
            matches!(ty.leaf().kind, Kind::Text(Keeping::Borrowed) | Kind::Bytes(Keeping::Borrowed));
        let is_copied = attrs.key("through").or(self.item.attrs.key("through")).is_some()
            || attrs.key("encoding").and(attrs.text("encoding")).is_some_and(|name| name.value() != "utf8");
        if is_borrowed && is_copied {
            let fix = "use a `Cow`, a `String` or a `Vec`";
            return Err(mistake(&ty.leaf().tokens, "what is decoded cannot be borrowed from the input", fix));
        }
        Ok(block)
    }

    fn value(&mut self, name: &Name, ty: &RustType, layers: Layers) -> Result<Block> {
        let attrs = layers.attrs;
        let has_ending = is_loop(attrs);
        let has_statements = attrs.key("each").and_then(|_| attrs.keys("each"));
        let has_statements =
            has_statements.is_some_and(|each| STATEMENT_KEYS.iter().any(|key| each.key(key).is_some()));
        let list = ty.layers().find(|ty| !matches!(ty.kind, Kind::Box(_) | Kind::Converted(_)));
        let mut block = match list {
            Some(list @ RustType { kind: Kind::List(element) | Kind::Array(element, _), .. })
                if has_ending || has_statements =>
            {
                self.repeat(name, list, element, layers)?
            }
            _ => vec![self.stored(name, ty, layers)?],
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
        // Printed, `keep` stands only where it may make a difference.
        let keep = value.is_none() && (!self.printing || !is_foreign && self.amounts.contains(&name.text));
        let may_be_kept = self.printing
            && !keep
            && !is_foreign
            && value.is_none()
            && matches!(ty.kind, TypeKind::Named { .. });
        let text = if may_be_kept { format!("{name}{}", hole::keep(&name.text)) } else { name.text.clone() };
        let field =
            ast::Field { ty, name: Some(Name { text, span: name.span }), value, uses: Vec::new(), keep };
        Ok(statement(StatementKind::Field(field), name.span))
    }

    /// A list as a loop, whose counter is `index` and whose one field is `item`.
    fn repeat(&mut self, name: &Name, list: &RustType, element: &RustType, layers: Layers) -> Result<Block> {
        let (attrs, no_attrs, span) = (layers.attrs, Attrs::default(), name.span);
        let [counter, item] = ["index", "item"].map(|word| {
            let is_taken = self.item.fields().any(|field| field.name.text == word);
            Name { text: format!("{word}{}", if is_taken { "_" } else { "" }), span }
        });
        let mut block = Block::new();
        let counted = |end| LoopKind::Range { counter: counter.clone(), start: number(0, span), end };
        let kind = match &list.kind {
            Kind::Array(_, length) => Some(counted(self.array_length(length))),
            _ if attrs.key("repeat_until").is_some() => None,
            _ if attrs.key("while").is_some() => {
                attrs.expr("while").map(|test| self.expr(test)).transpose()?.map(LoopKind::While)
            }
            _ => Some(match self.list_length(list, layers)? {
                Length::Expr(Expr { kind: ExprKind::Name(prefix), span }) if is_prefix(attrs) => {
                    let text = format!("{name}_count");
                    block.push(wire_only(named(prefix, span), Some(Name { text: text.clone(), span }), None));
                    counted(Expr { kind: ExprKind::Name(text), span })
                }
                Length::Expr(count) => counted(count),
                Length::ToEnd => LoopKind::ToEnd,
                Length::Until(_) => {
                    let fix = "end the list with `repeat_until` or `while`";
                    return Err(mistake(attrs.key("until"), "only plain integers have a terminator", fix));
                }
            }),
        };
        self.scope.push((counter.text.clone(), None));
        let each = Layers { attrs: attrs.keys("each").unwrap_or(&no_attrs), outer: Some(&layers) };
        let body = self.placed(&item, element, each)?;
        let kind = match (kind, attrs.key("repeat_until").and_then(|_| attrs.expr("repeat_until"))) {
            (None, Some(condition)) => LoopKind::Until(self.expr(condition)?),
            (kind, _) => kind.unwrap_or(LoopKind::ToEnd),
        };
        self.scope.push((name.text.clone(), None));
        block.push(statement(StatementKind::Loop { kind, name: Some(name.clone()), body }, span));
        Ok(block)
    }

    /// `body`, inside any `within` and `through`.
    pub(super) fn region(&mut self, attrs: &Attrs, body: Block) -> Result<Block> {
        let size = attrs.length("within").map(|size| self.length(size)).transpose()?;
        let codec = attrs.call("through").map(|codec| self.codec(codec)).transpose()?;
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
            let ty = self.wire_field_type(&field.ty, endian(attrs)?)?;
            self.scope.push((field.name.text.clone(), None));
            let value = field.value.as_ref().map(|value| self.computed(value)).transpose()?;
            block.push(wire_only(ty, Some(field.name.clone()), value));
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
        let ty = named(self.with_order(ty, endian(attrs)?), span);
        Ok(vec![wire_only(ty, None, Some(self.places.literal(literal)?))])
    }
}

fn is_prefix(attrs: &Attrs) -> bool {
    matches!(attrs.length("count"), Some(Length::Expr(count)) if scalar_in_rust(&count.to_string()).is_some())
}
