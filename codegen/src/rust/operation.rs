//! Built-in functions, lists, and looks into a `match`.

use proc_macro2::TokenStream;
use quote::quote;
use sniff_spec::functions::{Signature, Sort};
use sniff_spec::ir::{Checksum, Expr, IfAbsent, Operation, Prim, Query, Type, UnionId};

use super::body::{Body, Side};
use super::expr::bytes_of;
use super::names::ident;
use super::value::{Hold, Precedence, Value};

impl<S: Side> Body<'_, S> {
    pub(super) fn apply(&self, operation: &Operation, operands: &[Expr]) -> Value {
        match (operation, operands) {
            (Operation::Builtin(signature), _) => {
                let call = self.call_of(signature, operands);
                self.calc(quote!($functions::#call), signature.result.ty())
            }
            (Operation::Checksum(kind), _) => {
                let pieces = operands.iter().map(|operand| bytes_of(&self.expr(operand)).viewed());
                let function = self.checksum_function(kind);
                Value::temp(quote!($ops::sum_pieces(&[#(#pieces),*], #function)), kind.ty())
            }
            (Operation::List(item), _) => {
                let items = operands.iter().map(|operand| self.convert(self.expr(operand), item).suffixed());
                Value::temp(quote!($Vec::from([#(#items),*])), Type::List(Box::new(item.clone())))
            }
            (Operation::Extreme { greatest }, [list]) => {
                let (list, order) = (self.expr(list), if *greatest { quote!(>) } else { quote!(<) });
                let [a, b] = [quote!(a), quote!(b)].map(|item| self.emitter.number(list.element(item)));
                let [a, b] = [a, b].map(|item| if item.is_scalar() { item } else { item.viewed() });
                let view = list.clone().viewed();
                self.found(
                    quote!($functions::extreme(#view, |a, b| #a #order #b)),
                    &list.element(quote!()).ty,
                )
            }
            (Operation::Rank, _) => {
                let (list, bound) = (self.expr(&operands[0]), self.wide(&operands[1]));
                let (item, view) = (self.widened(list.element(quote!(element))), list.viewed().receiver());
                let (item, ty) = (item.operand(Precedence::Postfix), Type::Int(Prim::U64));
                let search = quote!({ let bound: i128 = #bound; #view.partition_point(|element| #item < bound) as u64 });
                Value::new(search, Precedence::Loose, ty)
            }
            (Operation::Usually(_), _) => self.expr(&operands[0]),
            (Operation::Tied(_), _) if !S::WRITES => self.expr(&operands[0]),
            (Operation::Tied(scale), _) => {
                let (value, source) = (&operands[0], &operands[1]);
                let (writer, scale) = (&self.io, super::spell::int((*scale).into()));
                let (value, source, ty) =
                    (self.wide(value), self.handle(source), self.record.range_of(value));
                let ty = Type::Int(Prim::holding(ty));
                Value::temp(quote!(#writer.tied(#value, #source, #scale)), ty).late_if(true)
            }
            (Operation::Table(table, query), _) => {
                let (io, table) = (&self.io, &self.spec[*table].name);
                match query {
                    Query::NewKey => Value::wide(quote!(#io.new_key(#table))),
                    Query::NextKey => Value::wide(quote!(#io.next_key(#table))),
                    Query::Differs { fact, .. } => {
                        let value = bytes_of(&self.expr(&operands[0])).borrowed();
                        Value::temp(quote!(#io.differs(#table, #fact, #value)), Type::Bool)
                    }
                    Query::Stated(fact) => Value::temp(quote!(#io.stated(#table, #fact)), Type::Bytes(None)),
                    Query::StatedNumber(fact) => Value::wide(quote!(#io.stated_number(#table, #fact))),
                }
            }
            (Operation::Space, _) => {
                let reader = &self.io;
                Value::temp(quote!(#reader.space()), Type::Bytes(None)).held(Hold::View)
            }
            (Operation::Recall(table), _) => {
                let (io, table, key) = (&self.io, &self.spec[*table].name, self.wide(&operands[0]));
                Value::temp(quote!(#io.recall(#table, #key)), super::body::WIDE)
            }
            (Operation::Has, [part]) => Value::temp(self.presence(part), Type::Bool),
            (Operation::Case(union, variant, _), [base]) => self.case(*union, *variant, &self.expr(base)),
            (Operation::Extreme { .. } | Operation::Has | Operation::Case(..), _) => {
                unreachable!("each has one operand")
            }
            (Operation::Readable, _) => {
                let reading = !S::WRITES;
                Value::temp(quote!(#reading), Type::Bool)
            }
        }
    }

    /// The witnesses of a `usually`, as a slice.
    pub(super) fn witnesses(&self, witnesses: &[Expr]) -> TokenStream {
        let witnesses = witnesses.iter().map(|witness| self.wide(witness));
        quote!(&[#(#witnesses),*])
    }

    pub(super) fn checksum_function(&self, kind: &Checksum) -> TokenStream {
        match kind {
            Checksum::Builtin(name, _) | Checksum::Digest(name, _) => {
                let name = ident(name);
                quote!($checksum::#name)
            }
            Checksum::Extern(id) => {
                let path = self.emitter.extern_path(*id);
                quote!(|bytes| -> u64 { #path(bytes).into() })
            }
            Checksum::Piece => quote!(|bytes| $Cow::<[u8]>::Owned(bytes.to_vec())),
        }
    }

    /// The call of a function or a codec of the runtime, without its module.
    pub(super) fn call_of(&self, signature: &Signature, operands: &[Expr]) -> TokenStream {
        let arguments = signature.parameters.iter().zip(operands).map(|(sort, operand)| match sort {
            Sort::Int => self.wide(operand).code,
            Sort::Rest => {
                let forms = operands.iter().map(|operand| bytes_of(&self.expr(operand)).borrowed());
                quote!(&[#(#forms),*])
            }
            Sort::Bytes => bytes_of(&self.expr(operand)).borrowed(),
            _ => self.argument(self.expr(operand), &sort.ty()),
        });
        let name = ident(signature.name);
        quote!(#name(#(#arguments),*))
    }

    fn presence(&self, part: &Expr) -> TokenStream {
        match part {
            Expr::Member { base, shape, name, .. } => {
                let (index, IfAbsent::Zero | IfAbsent::Fail) = self.spec.member(*shape, name) else {
                    return quote!(true);
                };
                let option = self.emitter.slot(*shape, index, &self.expr(base).receiver()).code;
                quote!(#option.is_some())
            }
            Expr::Apply(Operation::Case(union, variant, _), base) => {
                let (pattern, value) =
                    (self.emitter.variant_of(*union, *variant, quote!(_)), self.expr(&base[0]));
                let value = self.emitter.scrutinee(&value);
                quote!(::core::matches!(#value, #pattern))
            }
            _ => quote!(true),
        }
    }

    fn case(&self, union: UnionId, variant: usize, base: &Value) -> Value {
        let (pattern, base) =
            (self.emitter.variant_of(union, variant, quote!(element)), self.emitter.scrutinee(base));
        let slot = &self.spec[self.spec[union].variants[variant].shape].slots[0];
        let held = if slot.boxed { quote!(&**element) } else { quote!(element) };
        self.found(quote!((if let #pattern = #base { $Ok(#held) } else { $Err($ops::ABSENT) })), &slot.ty)
    }
}
