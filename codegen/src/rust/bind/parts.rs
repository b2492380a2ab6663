//! The values of a user's types that a derived one holds, and how it holds each.

use proc_macro2::TokenStream;
use quote::quote;
use sniff_spec::ir::{Block, Expr, Prim, Record, RecordId, ShapeId, StatementKind, Type, Wire};

use super::Foreign;
use crate::rust::Emitter;
use crate::rust::convert::holds_bytes;

/// One field whose innermost type is the user's.
pub(super) struct Part<'e> {
    pub(super) foreign: &'e Foreign,
    arguments: &'e [Expr],
    pub(super) around: Around,
    /// Its slot, if every value of the struct or the variant has just one of it there.
    pub(super) sure_slot: Option<usize>,
    /// Whether the heap or a conversion lies between, through which a type can hold itself.
    pub(super) is_remote: bool,
}

/// What lies around a statement.
#[derive(Clone, Copy)]
pub(super) struct Around {
    /// The derived struct or variant.
    pub(super) group: ShapeId,
    pub(super) is_decoded: bool,
    is_optional: bool,
    is_repeated: bool,
}

impl Part<'_> {
    /// The start of a path to its hidden items.
    pub(super) fn path(&self) -> TokenStream {
        let ty = &self.foreign.ty;
        if self.has_context() { quote!(<#ty as $SniffBlock>) } else { quote!(<#ty as $Argument>) }
    }

    pub(super) fn has_context(&self) -> bool {
        !(self.arguments.is_empty() && self.foreign.references.is_empty())
    }

    /// Its type, and the tuple that its context is made from.
    pub(super) fn context(&self, record: &Record) -> Option<[TokenStream; 2]> {
        let types = self.arguments.iter().map(|argument| match record.type_of(argument) {
            Type::Int(Prim::U128) => Some(quote!(u128)),
            Type::Int(_) => Some(quote!(i128)),
            Type::Bool => Some(quote!(bool)),
            Type::Float(_) => Some(quote!(f64)),
            ty if holds_bytes(&ty) => Some(quote!(&'argument [u8])),
            Type::Text(_) => Some(quote!(&'argument str)),
            _ => None,
        });
        let types = types
            .collect::<Option<Vec<_>>>()
            .filter(|_| self.has_context() && self.foreign.references.is_empty())?;
        Some([self.foreign.ty.clone(), quote!((#(#types,)*))])
    }
}

impl<'e> Emitter<'e> {
    /// Those that read and write themselves.
    pub(super) fn users_parts(&self, id: RecordId) -> Vec<Part<'e>> {
        let record = &self.spec[id];
        let around =
            Around { group: record.shape, is_decoded: false, is_optional: false, is_repeated: false };
        let mut parts = Vec::new();
        self.find_parts(record, &record.body, around, &mut parts);
        parts
    }

    fn find_parts(&self, record: &'e Record, block: &Block, around: Around, parts: &mut Vec<Part<'e>>) {
        for &id in block {
            let (kind, mut inner) = (&record[id].kind, around);
            match kind {
                StatementKind::Field(field) => {
                    parts.extend(self.users_part(&field.wire, field.role.slot(), around))
                }
                StatementKind::Match(choice) if self.is_own_variant(choice.union, 0) => {
                    for (arm, variant) in choice.arms.iter().zip(&self.spec[choice.union].variants) {
                        self.find_parts(record, &arm.body, Around { group: variant.shape, ..around }, parts);
                    }
                    continue;
                }
                StatementKind::If(_) | StatementKind::Match(_) => inner.is_optional = true,
                StatementKind::Loop(_) => inner.is_repeated = true,
                StatementKind::Within(region) => inner.is_decoded |= region.codec.is_some(),
                _ => {}
            }
            kind.blocks().into_iter().for_each(|block| self.find_parts(record, block, inner, parts));
        }
    }

    fn users_part(&self, wire: &'e Wire, slot: Option<usize>, around: Around) -> Option<Part<'e>> {
        let (Wire::Extern(id, arguments, _), bound) = (wire.leaf(), self.bound?) else { return None };
        let foreign = bound.foreign.get(id).filter(|foreign| foreign.functions.is_none())?;
        let is_one = !around.is_repeated && !matches!(wire, Wire::Array { .. });
        let is_itself = is_one && slot.is_some_and(|slot| !self.is_converted(around.group, slot));
        Some(Part {
            foreign,
            arguments,
            around,
            sure_slot: slot.filter(|_| is_itself && !around.is_optional),
            is_remote: !is_itself || bound.boxed.contains(id),
        })
    }
}
