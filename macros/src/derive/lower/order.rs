//! Byte order: that of a type, and that which `endian` gives a variant, a field or its elements.

use sniff_codegen::rust::bind::{Foreign, Ordering};
use sniff_spec::ast::Endian;
use syn::{LitStr, Result};

use super::Lowering;
use crate::derive::attrs::Attrs;
use crate::derive::describe::hole;
use crate::derive::places::mistake;
use crate::derive::types::scalar_in_rust;

/// The orders in force while an item is lowered.
pub struct Orders {
    /// What the type states.
    pub stated: Option<Endian>,
    /// Whether a number has taken the type's order.
    is_needed: bool,
    given: Option<Given>,
}

/// The innermost `endian` inside the type, and what it has applied to.
struct Given {
    endian: Endian,
    has_numbers: bool,
    /// The places of user's types in `foreign`.
    parts: Vec<usize>,
}

impl Orders {
    pub fn of(attrs: &Attrs) -> Result<Self> {
        Ok(Self { stated: attrs.text("endian").map(fixed).transpose()?, is_needed: false, given: None })
    }

    pub fn of_type(&self) -> Endian {
        self.stated.unwrap_or(Endian::Little)
    }

    pub fn ordering(&self) -> Ordering {
        self.stated.map_or(Ordering::Unstated { is_needed: self.is_needed }, |_| Ordering::Stated)
    }

    /// Tells the user's type at this place which order it is under.
    pub(super) fn hand_to(&mut self, foreign: &mut Foreign, index: usize) {
        foreign.big = self.given.as_ref().map_or(self.of_type(), |given| given.endian) == Endian::Big;
        foreign.has_own_order = self.given.is_some();
        if let Some(given) = self.given.as_mut().filter(|_| foreign.functions.is_none()) {
            given.parts.push(index);
        }
    }
}

impl Lowering<'_> {
    /// Runs `inner` under the order that `attrs` gives. The key counts as used only if something takes that order.
    pub(super) fn in_order<T>(
        &mut self,
        attrs: &Attrs,
        inner: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let Some(endian) = attrs.peek_text("endian").map(fixed).transpose()? else { return inner(self) };
        let outer = self.orders.given.replace(Given { endian, has_numbers: false, parts: Vec::new() });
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

    /// The name of a type, with its byte order if that needs saying. Any other name stays as it is.
    pub(super) fn with_order(&mut self, name: &str) -> String {
        if self.in_bits || !is_ordered(name) {
            return name.to_owned();
        }
        let given = self.orders.given.as_mut().map(|given| {
            given.has_numbers = true;
            given.endian
        });
        self.orders.is_needed |= given.is_none();
        let suffix = match given {
            _ if self.printing => hole::order(given.or(self.orders.stated)),
            None => "",
            Some(Endian::Big) => "be",
            Some(Endian::Little) => "le",
        };
        format!("{name}{suffix}")
    }
}

fn is_ordered(name: &str) -> bool {
    let is_bytewise = matches!(name, "u8" | "i8" | "bool") || sniff_spec::ir::Varint::named(name).is_some();
    name == "utf16" || scalar_in_rust(name).is_some() && !is_bytewise
}

fn fixed(literal: &LitStr) -> Result<Endian> {
    match literal.value().as_str() {
        "little" => Ok(Endian::Little),
        "big" => Ok(Endian::Big),
        _ => Err(mistake(literal, "this is not a byte order", "write `\"little\"` or `\"big\"`")),
    }
}
