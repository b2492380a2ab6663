//! What Kaitai's types and enums are called in sniff's one namespace, and how types are spelled.

use std::collections::{HashMap, HashSet};

use heck::ToUpperCamelCase;

use super::build::At;
use super::unsupported;
use crate::ast::{self, Declaration, DeclarationKind, Endian, Length};
use crate::ir::{Prim, Range};
use crate::ksy::Result;
use crate::ksy::model::{ClassId, EnumId, Order};
use crate::ksy::term::{Kind, Layout, Origin, Program, Ty};

/// The alias that makes an array of `u8` a list rather than bytes.
const ITEM: &str = "item";

pub struct Names<'p> {
    program: &'p Program,
    /// By class. The root's is that of its record for when a field holds it.
    pub records: Vec<String>,
    pub enums: Vec<String>,
    /// The integer of each enum, which holds all that any field gives it.
    bases: Vec<String>,
}

impl<'p> Names<'p> {
    pub fn new(program: &'p Program) -> Self {
        let model = &program.model;
        let mut uses = HashMap::<String, usize>::new();
        let declared =
            model.classes.iter().map(|class| &class.name).chain(model.enums.iter().map(|e| &e.name));
        declared.for_each(|name| *uses.entry(name.text.to_upper_camel_case()).or_default() += 1);
        let mut taken = HashSet::from([model.classes[0].name.text.to_upper_camel_case()]);
        let mut fresh = |name: &str, outer: Option<ClassId>| {
            let stem = match outer.filter(|_| uses.get(&name.to_upper_camel_case()) > Some(&1)) {
                Some(outer) => format!("{}_{name}", model.classes[outer].name.text),
                None => name.to_owned(),
            };
            // Types in capitals cannot hide the built-in ones, which lowering spells in lower case.
            let stem = stem.to_upper_camel_case();
            let candidates = std::iter::once(stem.clone()).chain((2..).map(|n| format!("{stem}{n}")));
            candidates.into_iter().find(|name| taken.insert(name.clone())).unwrap_or_default()
        };
        let mut records = vec![fresh(&format!("{}_inner", model.classes[0].name.text), None)];
        records.extend(model.classes[1..].iter().map(|class| fresh(&class.name.text, class.outer)));
        let enums = model.enums.iter().map(|e| fresh(&e.name.text, Some(e.owner))).collect();
        Self { program, records, enums, bases: (0..model.enums.len()).map(|id| base(program, id)).collect() }
    }

    /// The enums, and the alias that lists use.
    pub fn declarations(&self) -> impl Iterator<Item = Declaration> {
        let enums = self.program.model.enums.iter().enumerate().map(|(id, listed)| {
            let at = At(listed.name.span);
            let members = listed.members.iter().map(|(number, name, doc)| ast::Member {
                name: name.clone(),
                value: Some(At(name.span).int(*number)),
                doc: doc.clone(),
            });
            let kind = DeclarationKind::Enum {
                is_flags: false,
                base: at.ty(&self.bases[id]),
                members: members.collect(),
            };
            Declaration { name: at.name(&self.enums[id]), doc: String::new(), kind }
        });
        let at = At(self.program.model.classes[0].name.span);
        let kind = DeclarationKind::Alias { generics: vec![at.name("T")], target: at.ty("T") };
        enums.chain([Declaration { name: at.name(ITEM), doc: "An item of a list.".into(), kind }])
    }

    /// An enum that lies on the wire as this integer.
    pub fn enum_on(&self, id: EnumId, wire: &str, at: At) -> ast::Type {
        let generics = if self.bases[id] == wire { Vec::new() } else { vec![at.ty(wire)] };
        at.applied(&self.enums[id], generics, Vec::new())
    }

    /// The type of a value that is not on the wire.
    pub fn spell(&self, ty: &Ty, at: At) -> Result<ast::Type> {
        let to_end = |element| at.array(element, Length::ToEnd, None);
        Ok(match ty {
            Ty::Int(range) => at.ty(&Prim::holding(*range).to_string()),
            Ty::Float(bits) => at.ty(&format!("f{bits}")),
            Ty::Bool => at.ty("bool"),
            Ty::Text => to_end(at.ty("utf8")),
            Ty::Bytes => to_end(at.ty("byte")),
            Ty::Enum(id) => at.ty(&self.enums[*id]),
            Ty::User(class) => at.ty(&self.records[*class]),
            Ty::List(item) => to_end(as_item(self.spell(item, at)?, at)),
            Ty::Switch(_) | Ty::Any | Ty::Stream => {
                return Err(unsupported(at.0, "a value whose type varies cannot be copied or handed on"));
            }
        })
    }

    /// The labels of a switch's variants.
    pub fn label(&self, ty: &Ty) -> String {
        match ty {
            Ty::Int(_) => "integer".into(),
            Ty::Float(_) => "float".into(),
            Ty::Bool => "flag".into(),
            Ty::Text => "text".into(),
            Ty::Enum(id) => snake(&self.enums[*id]),
            Ty::User(class) => snake(&self.records[*class]),
            Ty::List(item) => format!("{}_list", self.label(item)),
            _ => "bytes".into(),
        }
    }
}

/// A type's name as a label. No two types get the same, nor one of the labels of numbers, text and bytes.
fn snake(name: &str) -> String {
    let letters = name
        .chars()
        .flat_map(|c| c.is_ascii_uppercase().then_some('_').into_iter().chain([c.to_ascii_lowercase()]));
    let label: String = letters.skip(1).collect();
    if ["integer", "float", "flag", "text", "bytes", "none"].contains(&&*label) {
        format!("{label}_object")
    } else {
        label
    }
}

/// `element`, such that an array of it is a list.
pub fn as_item(element: ast::Type, at: At) -> ast::Type {
    if element.to_string() == "u8" { at.applied(ITEM, vec![element], Vec::new()) } else { element }
}

pub fn number(letter: char, bytes: u8, endian: Endian) -> String {
    let order = if endian == Endian::Big { "be" } else { "le" };
    format!("{letter}{}{}", u32::from(bytes) * 8, if bytes == 1 { "" } else { order })
}

fn base(program: &Program, id: EnumId) -> String {
    let listed = program.model.enums[id].members.iter().map(|(number, ..)| Range::only(*number));
    let (listed, mut big) = (listed.fold(Range::only(0), Range::hull), false);
    let mut all = listed;
    for field in program.fields.iter().flatten().filter(|field| *field.ty.leaf() == Ty::Enum(id)) {
        match &field.origin {
            Origin::Read(reading) => reading.forms().for_each(|form| match form.layout {
                Layout::Number(letter, bytes, order) => {
                    big |= order == Order::Fixed(Endian::Big);
                    all = all.hull(Range::of_bits(bytes * 8, letter == 'i'));
                }
                Layout::Bits { width, .. } => all = all.hull(Range::of_bits(width, false)),
                _ => {}
            }),
            Origin::Value(value) => {
                if let Kind::Cast(operand) = &value.kind
                    && let Ty::Int(range) = operand.ty
                {
                    all = all.hull(range);
                }
            }
            Origin::Argument => all = all.hull(Range::of_bits(32, false)),
        }
    }
    let Prim { bits, signed } = Prim::holding(all);
    let signed = signed && listed.max <= i64::MAX.into() && all.min < 0;
    number(if signed { 'i' } else { 'u' }, bits.min(64) / 8, if big { Endian::Big } else { Endian::Little })
}
