//! The body of the function that conforms a record: the steps of its plan.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use sniff_spec::conform::{Branch, Inside, Step, Visit};
use sniff_spec::ir::{
    CellId, Constant, Early, Encoding, Expr, RecordId, ShapeId, Slot, Source, StatementId, Type, Wire,
};

use super::body::{Body, Side};
use super::names::ident;
use super::shape::Stored;
use super::types::Within;
use super::value::{Value, is_scalar};
use super::{Emitter, spell};

/// The shapes that are being conformed, the current one last. A slot that is a reference is a `&mut`.
#[derive(Default)]
pub(super) struct Conforming(Vec<(ShapeId, Vec<Stored>)>);

impl Side for Conforming {
    const WRITES: bool = false;

    fn run(_: &mut Body<'_, Self>, _: &[StatementId]) -> Option<usize> {
        None
    }

    fn one(_: &mut Body<'_, Self>, _: StatementId) {
        unreachable!("a plan has steps in place of statements")
    }

    fn settle(_: &mut Body<'_, Self>, _: StatementId) {
        unreachable!("a plan settles nothing")
    }
}

impl Emitter<'_> {
    /// The body of a function that conforms `holder`, a `&mut` to a record, and tells `changes`.
    pub(super) fn conform_body(
        &self,
        id: RecordId,
        steps: &[Step<'_>],
        holder: &TokenStream,
        inputs: Vec<Value>,
        reserved: &[Ident],
    ) -> TokenStream {
        let (mut body, shape) = (Body::<Conforming>::new(self, id), self.spec[id].shape);
        body.io = ident("changes");
        body.reserve(reserved);
        body.begin(inputs);
        body.in_shape(shape, self.open(shape, holder).slots, steps);
        if self.may_hold_itself(body.record) {
            body.emit(quote!(changes.ascend();));
        }
        body.emit(quote!($Ok(())));
        body.finish()
    }

    /// What `initial` says, as a value of this type.
    pub(super) fn initial(&self, constant: &Constant, ty: &Type) -> TokenStream {
        let value = Value::constant(constant);
        match ty {
            _ if is_scalar(ty) => self.scalar(value, ty).code,
            Type::Bytes(Some(_)) => quote!(*#value),
            Type::Text(Encoding::Char) => quote!($Chars($Cow::Borrowed(&#value[..]))),
            Type::List(_) => quote!(#value.map($From::from).to_vec()),
            _ => quote!($Cow::Borrowed(&#value[..])),
        }
    }
}

impl<'e> Body<'e, Conforming> {
    fn in_shape(&mut self, shape: ShapeId, slots: Vec<Stored>, steps: &[Step<'_>]) {
        self.offer_references(shape, &slots);
        self.side.0.push((shape, slots));
        self.steps(steps);
        self.side.0.pop();
    }

    fn stored(&self, index: usize) -> (ShapeId, &'e Slot, Stored) {
        let (shape, slots) = self.side.0.last().expect("a record's own frame is the first");
        (*shape, &self.spec[*shape].slots[index], slots[index].clone())
    }

    fn exclusive(&self, index: usize) -> TokenStream {
        let Stored { code, is_ref } = self.stored(index).2;
        if is_ref { quote!(&mut *#code) } else { quote!(&mut #code) }
    }

    /// The arguments that tell the runtime the current path.
    fn path(&self) -> TokenStream {
        let (pattern, indexes) = (&self.place.pattern, &self.place.indexes);
        quote!(#pattern, &[#(#indexes),*])
    }

    fn steps(&mut self, steps: &[Step<'_>]) {
        for step in steps {
            match step {
                Step::Act(action) => self.actions(std::slice::from_ref(action)),
                Step::Derive(cell, early) => self.derived(*cell, early),
                Step::Given(cell, slot, default) => self.given(*cell, *slot, default),
                Step::Visit(visit) => self.visit(visit),
                Step::Branch(branch) => self.branch(branch),
                Step::When(slots, inner) => {
                    let (inner, ()) = self.braced(|this| this.steps(inner));
                    let fields: Vec<_> = slots.iter().map(|&slot| self.stored(slot).2.code).collect();
                    self.emit(quote!(if #(#fields.is_some())||* { #inner }));
                }
            }
        }
    }

    fn branch(&mut self, Branch { tests, drops, ways }: &Branch<'_>) {
        let mut picks = TokenStream::new();
        for (way, (test, path)) in tests.iter().enumerate() {
            self.go_to(path);
            let (test, way) = (self.expr(test), spell::size(way));
            picks.extend(quote!(if #test { #way } else));
        }
        let last = spell::size(tests.len());
        let taken = self.bind("way", quote!(#picks { #last }));
        for (slot, path, keepers) in drops {
            self.go_to(path);
            let (field, path, keepers) =
                (self.exclusive(*slot), self.path(), keepers.iter().copied().map(spell::size));
            self.emit(quote!(if #(#taken != #keepers)&&* { changes.unwanted(#field, #path); }));
        }
        for (way, steps) in ways.iter().enumerate().filter(|(_, steps)| !steps.is_empty()) {
            let (way, (steps, ())) = (spell::size(way), self.braced(|this| this.steps(steps)));
            self.emit(quote!(if #taken == #way { #steps }));
        }
    }

    /// The value of a slot, given a reference to it inside any `Option`.
    fn value_of(&mut self, index: usize, reference: TokenStream) -> Value {
        let (shape, slot, _) = self.stored(index);
        self.lent_value(shape, index, &reference)
            .unwrap_or(Stored { code: reference, is_ref: true })
            .value(slot)
    }

    fn derived(&mut self, cell: CellId, early: &Early) {
        let ((_, slot, Stored { code, is_ref }), ty) = (self.stored(early.slot), &self.record[cell].ty);
        let (name, reference) =
            (self.local(&slot.name), if is_ref { quote!(&*#code) } else { quote!(&#code) });
        self.go_to(&early.blame);
        let (preparing, value) = self.braced(|this| {
            let held = this.value_of(early.slot, quote!(#name));
            let value = match (early.source, &slot.ty) {
                (Source::Length { encoding, scale, offset }, _) => {
                    let (length, scale, offset) =
                        (held.length(encoding), spell::int(scale), spell::int(offset));
                    Value::wide(quote!($ops::unscale(#length as i128, #scale, #offset).unwrap_or(0)))
                }
                (Source::Tag, Type::Union(id)) => this.emitter.tag_of(*id, &held),
                (Source::Tag, _) => unreachable!("only a union has a tag"),
            };
            this.convert(value, ty)
        });
        let zero = self.default_of(ty);
        let arms = match slot.optional {
            true => quote!($Some(#name) => { #preparing #value } $None => #zero),
            false => quote!(#name => { #preparing #value }),
        };
        self.assign(cell, Value::temp(quote!((match #reference { #arms })), ty.clone()));
    }

    fn given(&mut self, cell: CellId, index: usize, default: &Expr) {
        let ((_, slot, Stored { code, is_ref }), ty) = (self.stored(index), &self.record[cell].ty);
        let (name, reference) =
            (self.local(&slot.name), if is_ref { quote!(&*#code) } else { quote!(&#code) });
        let (preparing, given) = self.braced(|this| {
            let held = this.value_of(index, quote!(#name));
            this.convert(held, ty)
        });
        let (computing, default) = self.braced(|this| this.convert(this.expr(default), ty));
        let arms = quote!($Some(#name) => { #preparing #given } $None => { #computing #default });
        self.assign(cell, Value::temp(quote!((match #reference { #arms })), ty.clone()));
    }

    fn visit(&mut self, visit: &Visit<'_>) {
        self.go_to(&visit.path);
        let ((shape, slot, _), mut field) = (self.stored(visit.slot), self.exclusive(visit.slot));
        if slot.optional {
            let (initial, path) = (self.maker(visit), self.path());
            let initial = self.bind("initial", initial);
            field = self.try_call(quote!(wanted(#field, #path, #initial)));
        }
        let name = self.bind(&slot.name, field);
        // What is converted to be written is a copy, so nothing in it can be changed.
        let can_change = !self.emitter.is_lent(shape, visit.slot);
        let inner = if slot.boxed { quote!((&mut **#name)) } else { quote!(#name) };
        match &visit.inside {
            Inside::Field { field, arguments, is_needed } => {
                if let Some(arguments) = arguments.as_ref().filter(|_| can_change) {
                    self.enter(&field.wire, arguments, &inner);
                }
                self.emit(quote!(let #name = &*#name;));
                if can_change {
                    self.tap(&field.wire, &name);
                }
                if *is_needed {
                    let value = self.value_of(visit.slot, quote!(#name));
                    match self.record[field.cell].read {
                        true => self.share(field.cell, &value),
                        // Only the plan reads it, to copy what the field exports.
                        false => self.cells[field.cell.0] = Some(value),
                    }
                }
            }
            Inside::Items(_, list, counter, steps) if can_change && !steps.is_empty() => {
                let start = counter.map(|(cell, start)| (cell, self.bind_once("start", self.expr(start))));
                let (each, (iteration, item)) = self.braced(|this| {
                    let (iteration, item) = (this.local("pass"), this.local("item"));
                    this.iterations.insert(visit.statement, iteration.clone());
                    start.iter().for_each(|(cell, start)| this.count_iteration(*cell, start, &iteration));
                    this.in_shape(list.item, this.emitter.open(list.item, &quote!(#item)).slots, steps);
                    (iteration, item)
                });
                self.emit(quote!(for (#iteration, #item) in #inner.iter_mut().enumerate() { #each }));
            }
            Inside::Arms(choice, arms) if can_change && arms.iter().any(|steps| !steps.is_empty()) => {
                let arms =
                    arms.iter().enumerate().filter(|(_, steps)| !steps.is_empty()).map(|(variant, steps)| {
                        let (body, pattern) = self.braced(|this| {
                            let name = this.local("arm");
                            let (pattern, opened) = this.emitter.open_variant(choice.union, variant, &name);
                            this.in_shape(
                                this.spec[choice.union].variants[variant].shape,
                                opened.slots,
                                steps,
                            );
                            pattern
                        });
                        quote!(#pattern => { #body })
                    });
                let arms: TokenStream = arms.collect();
                self.emit(quote!(match #inner { #arms #[allow(unreachable_patterns)] _ => {} }));
            }
            Inside::Items(..) | Inside::Arms(..) => {}
        }
    }

    /// A function that gives a missing field its value.
    fn maker(&self, visit: &Visit<'_>) -> TokenStream {
        let (shape, slot, Stored { code, is_ref }) = self.stored(visit.slot);
        let given = visit.initial.map(|initial| self.emitter.initial(initial, &slot.ty));
        let given = given.map(|value| self.emitter.users_value(shape, visit.slot, value));
        let is_plain = self.emitter.bound.is_none()
            && !self.emitter.is_converted(shape, visit.slot)
            && self.emitter.parameters_in(&slot.ty, self.within()).is_empty();
        let given = given.or_else(|| {
            (is_plain || is_made_of_numbers(&slot.ty) && !self.emitter.is_converted(shape, visit.slot))
                .then(|| self.default_of(&slot.ty))
        });
        let given = given.map(|value| if slot.boxed { quote!($Box::new(#value)) } else { value });
        match self.emitter.bound_initial(shape, visit.slot).cloned().or(given) {
            Some(value) => quote!(|| $Ok(#value)),
            None if is_ref => quote!((&$derive::initial_of(&*#code)).maker()),
            None => quote!((&$derive::initial_of(&#code)).maker()),
        }
    }

    /// Conforms the records or the user's types in a field, given a `&mut` to it.
    fn enter(&mut self, wire: &Wire, arguments: &[Option<&Expr>], value: &TokenStream) {
        if let Wire::Array { element, .. } = wire {
            let (each, (index, item)) = self.braced(|this| {
                let (index, item) = (this.local("index"), this.local("item"));
                this.go_to_element(&index);
                this.enter(element, arguments, &quote!(#item));
                (index, item)
            });
            if !each.is_empty() {
                self.emit(quote!(for (#index, #item) in #value.iter_mut().enumerate() { #each }));
            }
            return;
        }
        let Some(call) = self.call_inner(wire, arguments, value) else { return };
        let (mark, call, path) =
            (self.bind("mark", quote!(changes.mark())), self.with_path(call), self.path());
        self.emit(quote!(#call; changes.inside(#mark, #path);));
    }

    fn call_inner(
        &self,
        wire: &Wire,
        arguments: &[Option<&Expr>],
        value: &TokenStream,
    ) -> Option<TokenStream> {
        let (ty, given, is_argument) = match wire {
            Wire::Record(id, _) => {
                let (callee, within) = (&self.spec[*id], Within::Instance(*id));
                let arguments = callee.inputs.iter().zip(arguments).map(|(input, argument)| {
                    let ty = &callee[input.cell].ty;
                    let (name, zero) = (self.emitter.ty(ty, within), self.emitter.default_of(ty, within));
                    let unused =
                        || Value::temp(quote!(::core::convert::identity::<#name>(#zero)), ty.clone());
                    self.argument(argument.map_or_else(unused, |argument| self.expr(argument)), ty)
                });
                let function = self.emitter.names.function("conform", *id);
                return Some(quote!(#function(#value, changes #(, #arguments)*)));
            }
            Wire::Extern(..) if self.has_own_functions(wire) => return None,
            Wire::Extern(..) if self.conform_borrowing(wire, value).is_some() => {
                return self.conform_borrowing(wire, value);
            }
            Wire::Extern(id, given, ..) => {
                (Type::Extern(*id), &given[..], given.is_empty() && self.emitter.bound.is_some())
            }
            Wire::Param(place, ..) => (Type::Param(*place), &[][..], true),
            _ => return None,
        };
        let (ty, context) = (self.ty(&ty), self.context(given));
        Some(match is_argument {
            true => quote!(<#ty as $Argument>::conform_argument(#value, changes)),
            false => {
                let context = super::bind::lent_to(&ty, context);
                quote!(<#ty as $SniffBlock>::conform_in(#value, changes, #context))
            }
        })
    }
}

fn is_made_of_numbers(ty: &Type) -> bool {
    match ty {
        Type::Array(element, _) => is_made_of_numbers(element),
        _ => matches!(ty, Type::Int(_) | Type::Float(_) | Type::Bool | Type::Bytes(Some(_))),
    }
}
