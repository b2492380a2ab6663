//! Byte order: that of a type, one that the file chooses, and one that `endian` gives a variant, a field or its elements.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use sniff_codegen::rust::bind::{self, Foreign, Ordering};
use sniff_spec::ast::{Block, Endian, Expr, ExprKind, StatementKind};
use syn::{LitStr, Result};

use super::{Lowering, statement};
use crate::derive::attrs::Attrs;
use crate::derive::describe::hole;
use crate::derive::places::mistake;
use crate::derive::types::scalar_in_rust;

/// The order that something is under, as the runtime's type of this name has it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Under {
    Little,
    Big,
    Chosen,
    Inherited,
}

impl ToTokens for Under {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let name = format_ident!("{self:?}");
        tokens.extend(quote!($derive::Under::#name));
    }
}

/// The orders in force while an item is lowered.
pub struct Orders {
    pub of_type: Under,
    is_stated: bool,
    /// Whether a number has taken the type's order.
    is_needed: bool,
    /// Whether an `endian = if` is in force, and whether there has been one.
    pub(super) is_chosen: bool,
    pub has_chosen: bool,
    given: Option<Given>,
    /// That of each of the user's types.
    pub of_parts: Vec<Under>,
}

/// The innermost fixed order inside the type, and what it has applied to.
struct Given {
    order: Under,
    /// Whether an `endian = if` has since taken its place.
    is_over: bool,
    has_numbers: bool,
    /// The places of user's types in `foreign`.
    parts: Vec<usize>,
}

impl Orders {
    pub fn of(attrs: &Attrs) -> Result<Self> {
        let stated = attrs
            .peek_text("endian")
            .map(|text| if text.value() == "inherit" { Ok(Under::Inherited) } else { fixed(text) });
        Ok(Self {
            of_type: stated.transpose()?.unwrap_or(Under::Little),
            is_stated: attrs.flag("endian"),
            is_needed: false,
            is_chosen: false,
            has_chosen: false,
            given: None,
            of_parts: Vec::new(),
        })
    }

    /// Gives it the order of its spec.
    #[cfg(feature = "text")]
    pub fn state(&mut self, endian: Option<Endian>) {
        (self.of_type, self.is_stated) =
            (if endian == Some(Endian::Big) { Under::Big } else { Under::Little }, true);
    }

    /// The order of the numbers that have no suffix, outside any `endian` statement.
    pub fn of_file(&self) -> Endian {
        if self.of_type == Under::Big { Endian::Big } else { Endian::Little }
    }

    pub fn ordering(&self) -> Ordering {
        match self.of_type {
            Under::Inherited => Ordering::Inherited,
            _ if self.is_stated => Ordering::Stated,
            _ => Ordering::Unstated { is_needed: self.is_needed },
        }
    }

    fn given(&mut self) -> Option<&mut Given> {
        self.given.as_mut().filter(|given| !given.is_over)
    }

    /// The order here, and whether it is the type's.
    fn current(&mut self) -> (Under, bool) {
        let inner = self.given().map(|given| given.order).or(self.is_chosen.then_some(Under::Chosen));
        (inner.unwrap_or(self.of_type), inner.is_none())
    }

    /// Tells the user's type at this place which order it is under.
    pub(super) fn hand_to(&mut self, foreign: &mut Foreign, index: usize) {
        let (order, follows) = self.current();
        self.of_parts.push(order);
        (foreign.may_be_big, foreign.follows) = (order != Under::Little, follows);
        if let Some(given) = self.given() {
            foreign.order = Some(if order == Under::Big { Endian::Big } else { Endian::Little });
            given.parts.extend(foreign.functions.is_none().then_some(index));
        }
    }
}

impl Lowering<'_> {
    /// Runs `inner` under the fixed order that `attrs` gives. The key counts as used only if something takes that order.
    pub(super) fn in_order<T>(
        &mut self,
        attrs: &Attrs,
        inner: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let Some(order) = attrs.peek_text("endian").map(fixed).transpose()? else { return inner(self) };
        let outer =
            self.orders.given.replace(Given { order, is_over: false, has_numbers: false, parts: Vec::new() });
        let result = inner(self);
        let given = std::mem::replace(&mut self.orders.given, outer);
        let Some(Given { has_numbers, parts, .. }) = given else { return result };
        if has_numbers || !parts.is_empty() {
            attrs.flag("endian");
        }
        if let (false, [only]) = (has_numbers, &parts[..]) {
            self.foreign[*only].1.order_key = attrs.key("endian").map(|key| key.span());
        }
        result
    }

    /// The statement for an `endian = if`.
    pub(super) fn chosen_order(&mut self, attrs: &Attrs) -> Result<Block> {
        let Some(choice) = attrs.peek_text("endian").is_none().then(|| attrs.expr("endian")).flatten() else {
            return Ok(Block::new());
        };
        let chosen = self.expr(choice)?;
        (self.orders.is_chosen, self.orders.has_chosen) = (true, true);
        self.orders.given.iter_mut().for_each(|given| given.is_over = true);
        Ok(vec![statement(StatementKind::Endian(chosen), choice.span)])
    }

    /// The statement by which the type takes the order where it is used. In a spec, a record does so anyway.
    pub(super) fn inherited_order(&mut self) -> Block {
        if self.printing || self.orders.of_type != Under::Inherited {
            return Block::new();
        }
        let span = self.key_span(&self.item.attrs, "endian");
        let is_big = self.constant("inherited order".to_owned(), bind::inherited_order(), span);
        let [big, little] =
            ["big", "little"].map(|name| Box::new(Expr { kind: ExprKind::Name(name.to_owned()), span }));
        vec![statement(
            StatementKind::Endian(Expr { kind: ExprKind::If(is_big.into(), big, little), span }),
            span,
        )]
    }

    /// The name of a type, with its byte order if that needs saying. Any other name stays as it is.
    pub(super) fn with_order(&mut self, name: &str) -> String {
        if self.in_bits || !is_ordered(name) {
            return name.to_owned();
        }
        let (order, follows) = self.orders.current();
        self.orders.is_needed |= follows;
        let is_given = self.orders.given().map(|given| given.has_numbers = true).is_some();
        let suffix = match order {
            _ if self.printing => hole::order(order),
            Under::Big if is_given => "be",
            Under::Little if is_given => "le",
            _ => "",
        };
        format!("{name}{suffix}")
    }
}

fn is_ordered(name: &str) -> bool {
    let is_bytewise = matches!(name, "u8" | "i8" | "bool") || sniff_spec::ir::Varint::named(name).is_some();
    name == "utf16" || scalar_in_rust(name).is_some() && !is_bytewise
}

fn fixed(literal: &LitStr) -> Result<Under> {
    match literal.value().as_str() {
        "little" => Ok(Under::Little),
        "big" => Ok(Under::Big),
        "inherit" => {
            Err(mistake(literal, "only a type inherits its order", "remove the key, which is the same here"))
        }
        _ => Err(mistake(
            literal,
            "this is not a byte order",
            "write `\"little\"` or `\"big\"`, or on a type `\"inherit\"`",
        )),
    }
}
