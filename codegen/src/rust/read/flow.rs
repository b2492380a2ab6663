//! Reading branches, loops and matches.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;
use sniff_spec::ir::{Block, If, List, Loop, LoopKind, Match, Part, Patterns, StatementId, Type};

use super::Reading;
use crate::rust::body::Body;
use crate::rust::expr::{alternatives, bytes_of};
use crate::rust::fingerprint::Items;
use crate::rust::fixed_size::FixedSize;
use crate::rust::spell;
use crate::rust::value::{Hold, Value};

impl Body<'_, Reading> {
    pub(super) fn branch(&mut self, branch: &If) {
        let test = self.expr(&branch.condition.test);
        let mut side = |block: &Block| self.braced(|this| this.moving(|this| this.block(block))).0;
        let (then, otherwise) = (side(&branch.then), side(&branch.otherwise));
        self.emit(spell::branch(&test.code, &then, &otherwise));
    }

    pub(super) fn view(&mut self, block: &Block) {
        let reader = self.io.clone();
        let mark = self.bind("view", quote!(#reader.enter_view()));
        let (body, ()) = self.braced(|this| this.moving(|this| this.block(block)));
        self.emit(quote!({ #body }));
        self.emit_call(quote!(leave_view(#mark)));
    }

    pub(super) fn repeat(&mut self, id: StatementId, repeat: &Loop) {
        let (start, count) = match &repeat.kind {
            LoopKind::Count { count, start, .. } => {
                (Some(self.bind_once("start", self.expr(start))), Some(self.count(&count.value)))
            }
            _ => (None, None),
        };
        let list = match (repeat.list, self.emitter.fixed_size_item(self.record, repeat)) {
            (Some(list), Some(item)) => return self.bulk(repeat, list, &item, count),
            (Some(list), None) => self.list_of(repeat, list, count.as_ref()),
            (None, _) => None,
        };
        let (iteration, reader) = (self.local("pass"), self.io.clone());
        self.iterations.insert(id, iteration.clone());
        let (each, item) = self.braced(|this| this.each(repeat, list.as_ref(), start.as_ref(), &iteration));
        let header = match (&repeat.kind, item) {
            (_, Some(item)) => quote!(for (#iteration, #item) in #list.iter_mut().enumerate()),
            (LoopKind::Count { .. }, _) => quote!(for #iteration in 0..#count),
            (LoopKind::ToEnd, _) => quote!(let mut #iteration = 0_usize; while #reader.remaining() > 0),
            (LoopKind::Until(_), _) => quote!(let mut #iteration = 0_usize; loop),
            (LoopKind::While(condition), _) => {
                let test = self.expr(&condition.test);
                quote!(let mut #iteration = 0_usize; while #test)
            }
        };
        self.emit(quote!(#header { #each }));
        if let Some(note) = repeat.iterations.filter(|_| count.is_none()) {
            let note = self.note(note);
            self.emit(quote!(#note.seed(#iteration as i128);));
        }
        let made = repeat.list.and_then(|whole| {
            let name = list.clone().or_else(|| self.frame().lists.get(&whole.slot).cloned())?;
            Some((Value::place(name, self.slot(whole.slot).ty.clone()), whole.item))
        });
        let blank = || Items::Blank(count.unwrap_or_else(|| quote!(#iteration)));
        self.end_list(
            repeat.items,
            &made.as_ref().map_or_else(blank, |(list, item)| Items::Passes(list, *item)),
        );
        if let Some((list, name)) = repeat.list.filter(|list| list.part == Part::Make).zip(list) {
            self.store_list(list, name);
        }
    }

    fn bulk(&mut self, repeat: &Loop, list: List, item: &FixedSize, count: Option<TokenStream>) {
        self.go_to(&repeat.iteration_path);
        self.place.indexes.pop();
        self.place.pattern.truncate(self.place.pattern.len() - "[]".len());
        let (name, items) = (&self.slot(list.slot).name, self.runs(item, count));
        let name = self.local(name);
        self.emit(quote!(let mut #name = #items;));
        self.store_list(list, name);
    }

    fn store_list(&mut self, list: List, name: Ident) {
        let ty = self.slot(list.slot).ty.clone();
        self.store(list.slot, Value::place(&name, ty), true);
        self.frame().lists.insert(list.slot, name);
    }

    /// The variable of the list that a loop makes or updates.
    fn list_of(&mut self, repeat: &Loop, list: List, count: Option<&TokenStream>) -> Option<Ident> {
        match list.part {
            Part::Make => {
                let most =
                    count.cloned().or(matches!(repeat.kind, LoopKind::ToEnd).then(|| quote!(usize::MAX)));
                let name = &self.slot(list.slot).name;
                Some(self.new_list(name, most.as_ref(), repeat.iteration_size))
            }
            Part::Update => self.frame().lists.get(&list.slot).cloned(),
            Part::Beside => None,
        }
    }

    /// One iteration. It returns the variable of the item that it updates, if it does.
    fn each(
        &mut self,
        repeat: &Loop,
        name: Option<&Ident>,
        start: Option<&Value>,
        iteration: &Ident,
    ) -> Option<Ident> {
        let mut done = None;
        let statements = |this: &mut Self| {
            this.iteration(repeat, start, iteration, None);
            if let LoopKind::Until(condition) = &repeat.kind {
                done = Some(this.bind_once("done", this.expr(&condition.test)));
            }
        };
        let mut updated = None;
        match repeat.list.zip(name) {
            Some((List { item, part: Part::Make, .. }, name)) => {
                self.go_to(&repeat.iteration_path);
                self.emit_try_call(quote!(make_room(&mut #name)));
                let (values, layout) = self.filling(item, &repeat.body, statements);
                let item = self.emitter.build(item, values, layout);
                self.emit(quote!($Reader::fill_room(&mut #name, #item);));
            }
            Some((list, _)) => {
                let item = self.local("item");
                self.updating(list.item, &quote!(#item), statements);
                updated = Some(item);
            }
            None => self.moving(statements),
        }
        if start.is_none() {
            self.emit(quote!(#iteration += 1;));
        }
        self.emit(done.map(|done| quote!(if #done { break; })).unwrap_or_default());
        updated
    }

    pub(super) fn choose(&mut self, choice: &Match) {
        let value = Value::temp(self.picked(choice), Type::Union(choice.union));
        self.store(choice.slot, value, false);
    }

    /// The value of the arm that the subject picks.
    pub(super) fn picked(&mut self, choice: &Match) -> TokenStream {
        let (subject, text) = (self.subject(&choice.subject), &choice.text);
        let mut arms = TokenStream::new();
        for (variant, arm) in choice.arms.iter().enumerate() {
            let guard = self.record.guard(arm).map(Literal::byte_string);
            let patterns = match guard {
                Some(_) => vec![quote!(other)],
                None => alternatives(self.emitter, &arm.patterns, &subject.ty),
            };
            if !patterns.is_empty() {
                let (body, value) = self.braced(|this| {
                    if let Some(guard) = guard {
                        let found = other_tag(&subject);
                        this.emit_try_call(quote!(guard(#text, #found, #guard)));
                    }
                    this.arm(choice, variant)
                });
                arms.extend(match body.is_empty() {
                    true => quote!(#(#patterns)|* => #value,),
                    false => quote!(#(#patterns)|* => { #body #value }),
                });
            }
        }
        if choice.arms.last().is_none_or(|arm| arm.patterns != Patterns::Else) {
            let found = other_tag(&subject);
            let refusal = self.refuse(quote!(no_arm(#text, #found)));
            arms.extend(quote!(other => #refusal,));
        }
        quote!(match #subject { #arms })
    }

    pub(super) fn arm(&mut self, choice: &Match, index: usize) -> TokenStream {
        let (variant, body) = (&self.spec[choice.union].variants[index], &choice.arms[index].body);
        let (values, layout) = self.filling(variant.shape, body, |this| {
            if variant.holds_tag {
                let (tag, slot) =
                    (choice.tag.as_ref().map_or(&choice.subject, |tag| &tag.value), this.slot(0));
                this.store(0, this.convert(this.expr(tag), &slot.ty).held(Hold::Temp), false);
            }
            this.block(body);
        });
        self.emitter.build_variant(choice.union, index, values, layout)
    }
}

/// The subject, bound as `other`, for a message.
fn other_tag(subject: &Value) -> TokenStream {
    let other = Value::temp(quote!(other), subject.ty.clone());
    if other.is_scalar() {
        quote!($Number(other))
    } else {
        let bytes = bytes_of(&other);
        quote!($Quoted(#bytes))
    }
}
