//! Writing branches, loops and matches, and checking that reading would take the same way.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use sniff_spec::ir::{ArmCheck, If, Loop, LoopKind, Match, Patterns, Pieces, StatementId, StatementKind};

use super::Writing;
use super::run::Gathered;
use crate::rust::body::Body;
use crate::rust::expr::alternatives;
use crate::rust::fingerprint::Items;
use crate::rust::shape::Opened;
use crate::rust::spell;
use crate::rust::value::Value;

/// The `if`s of a nest that would test each slot more often than this, on average, go through a [`Listed`].
const MOST_TESTS: usize = 8;

/// An array with the name of each slot of a nest of `if`s that is present, so that no level spells out all in it.
pub(super) struct Listed {
    array: Ident,
    places: HashMap<usize, usize>,
    nest: HashSet<StatementId>,
}

impl Listed {
    /// For each run of these slots in the array, the name of the first that is present.
    fn first_of(&self, slots: &[usize]) -> Vec<TokenStream> {
        let (array, places) = (&self.array, Vec::from_iter(slots.iter().map(|slot| self.places[slot])));
        let runs =
            places.chunk_by(|a, b| a + 1 == *b).map(|run| [run[0], run[0] + run.len()].map(spell::size));
        runs.map(|[start, end]| quote!(#array[#start..#end].iter().find_map(|name| *name))).collect()
    }
}

impl Body<'_, Writing> {
    pub(super) fn branch(&mut self, id: StatementId, branch: &If) {
        let outer = self.side.listed.clone();
        let listed = outer.clone().filter(|outer| outer.nest.contains(&id)).or_else(|| self.list_nest(id));
        self.side.listed.clone_from(&listed);
        let slots_of = |holds| if holds { &branch.then_only } else { &branch.otherwise_only };
        let test = if let Some(steer) = branch.steer {
            let mut asked = spell::option(steer.bare.map(|bare| quote!(#bare)));
            for side in [false, true].into_iter().filter(|&side| !slots_of(side).is_empty()) {
                let options = match &listed {
                    Some(listed) => listed.first_of(slots_of(side)),
                    None => self.options(slots_of(side)),
                };
                asked = quote!(if #(#options.is_some())||* { $Some(#side) } else { #asked });
            }
            let asked = self.bind("asked", asked);
            let holds = self.foreseen(&branch.condition.test, &quote!(#asked == $Some(true)));
            let (holds, writer) = (self.bind("holds", holds), &self.io);
            quote!(#writer.steer(#holds, #asked))
        } else {
            self.expr(&branch.condition.test).code
        };
        let [(then, ()), (otherwise, ())] = [true, false].map(|holds| {
            self.braced(|this| {
                match &listed {
                    Some(listed) => this.refuse_listed(branch, &listed.first_of(slots_of(!holds)), holds),
                    None => this.refuse_slots(branch, slots_of(!holds), holds),
                }
                this.side_of(branch, holds);
            })
        });
        self.side.listed = outer;
        self.emit(spell::branch(&test, &then, &otherwise));
    }

    /// Lists the slots of an `if` and of those in its branches, if that is worth it.
    fn list_nest(&mut self, first: StatementId) -> Option<Rc<Listed>> {
        let (mut nest, mut waiting, mut slots, mut tests) = (HashSet::new(), vec![first], BTreeSet::new(), 0);
        while let Some(id) = waiting.pop() {
            if let StatementKind::If(branch) = &self.record[id].kind {
                nest.insert(id);
                waiting.extend(branch.then.iter().chain(&branch.otherwise));
                slots.extend(branch.then_only.iter().chain(&branch.otherwise_only).copied());
                tests += branch.then_only.len() + branch.otherwise_only.len();
            }
        }
        (tests > MOST_TESTS * slots.len()).then(|| {
            let slots = Vec::from_iter(slots);
            let (options, names) =
                (self.options(&slots), slots.iter().map(|&slot| &self.stored(slot).0.name));
            let array = quote!([#(#options.is_some().then_some(#names)),*]);
            let places = slots.iter().copied().zip(0..).collect();
            Rc::new(Listed { array: self.bind("present", array), places, nest })
        })
    }

    pub(super) fn if_readable(&mut self, branch: &If) {
        let (writer, options) = (self.io.clone(), self.options(&branch.then_only));
        let is_there = if options.is_empty() { quote!(false) } else { quote!(#(#options.is_some())||*) };
        let (then, ()) = self.braced(|this| this.side_of(branch, true));
        self.emit(quote!(if #is_there { #writer.take_arm(0); #then } else { #writer.take_arm(1); }));
    }

    fn options(&self, slots: &[usize]) -> Vec<TokenStream> {
        slots.iter().map(|&slot| self.stored(slot).1.code).collect()
    }

    fn refuse_slots(&mut self, branch: &If, slots: &[usize], holds: bool) {
        let (text, place) = (&branch.condition.text, self.place.clone());
        for (&slot, option) in slots.iter().zip(self.options(slots)) {
            let (name, dot) = (&self.stored(slot).0.name, if place.pattern.is_empty() { "" } else { "." });
            self.place.pattern = format!("{}{dot}{name}", place.pattern);
            let refusal = self.refuse(quote!(unexpected(#text, #holds)));
            self.emit(quote!(if #option.is_some() { #refusal; }));
        }
        self.place = place;
    }

    fn refuse_listed(&mut self, branch: &If, names: &[TokenStream], holds: bool) {
        let (text, name) = (&branch.condition.text, self.local("name"));
        let refusal = self.refuse(quote!(unexpected(#text, #holds).inside(#name, &[])));
        self.emit(names.iter().map(|first| quote!(if let $Some(#name) = #first { #refusal; })).collect());
    }

    fn side_of(&mut self, branch: &If, holds: bool) {
        let (text, block) = (&branch.condition.text, if holds { &branch.then } else { &branch.otherwise });
        for (when, offset) in &branch.nulls {
            let late = self.handle(offset);
            if *when == holds {
                self.emit_try_call(quote!(solve(#late, 0, 1, 0, #text)));
            } else {
                self.emit_call(quote!(shun_zero(#late)));
            }
        }
        let outer = std::mem::replace(&mut self.side.reason, (text.clone(), holds));
        self.block(block);
        self.side.reason = outer;
    }

    pub(super) fn repeat(&mut self, id: StatementId, repeat: &Loop) {
        if let Some(pieces) = &repeat.pieces {
            self.cut(id, repeat, pieces);
            return self.end_loop(repeat);
        }
        let list = repeat.list.map(|list| self.slot(list.slot));
        let start = match &repeat.kind {
            LoopKind::Count { start, .. } => Some(self.bind_once("start", self.expr(start))),
            _ => None,
        };
        let count = self.iterations_of(repeat, list.as_ref());
        let text = &repeat.text;
        if let LoopKind::Until(_) = repeat.kind {
            let refusal = self.try_call(quote!(check_ending(false, true, #text)));
            self.emit(quote!(if #count == 0 { #refusal; }));
        }
        match list.as_ref().zip(self.emitter.fixed_size_item(self.record, repeat)) {
            Some((list, item)) => self.runs(&item, list, &Value::temp(quote!(element), list.ty.clone())),
            None => self.each_iteration(id, repeat, list.as_ref(), start.as_ref(), &count),
        }
        self.end_loop(repeat);
    }

    /// Makes as many iterations as the content of a loop's pieces needs.
    fn cut(&mut self, id: StatementId, repeat: &Loop, pieces: &Pieces) {
        let (writer, started, text) = (self.io.clone(), self.expr(&pieces.started), &repeat.text);
        let fewest = spell::size(matches!(repeat.kind, LoopKind::Until(_)).into());
        let (reserve, hint, plan) =
            (spell::size(pieces.reserve), self.note(repeat.iterations), self.local("pieces"));
        let begin = self.try_call(quote!(begin_pieces(#started, #reserve, #hint, #fewest)));
        self.emit(quote!(let mut #plan = #begin;));
        let owners = self.begin_list(repeat.items, &Items::Blank(quote!(#plan.noted())));
        let (each, iteration) = self.braced(|this| {
            let iteration = this.local("pass");
            this.iterations.insert(id, iteration.clone());
            this.check_while(repeat, false);
            this.iteration(repeat, None, &iteration, owners.as_ref());
            if let LoopKind::Until(condition) = &repeat.kind {
                let ends = this.bind("ends", this.expr(&condition.test));
                let waits = if pieces.may_end_empty { quote!(!#ends) } else { quote!(false) };
                this.emit_try_call(
                    quote!(check_ending(#ends, #writer.is_last_piece(&mut #plan, #started, #waits), #text)),
                );
            }
            iteration
        });
        self.emit(quote!(while let $Some(#iteration) = #writer.next_pass_of(&mut #plan, #started) { #each }));
    }

    fn check_while(&mut self, repeat: &Loop, is_end: bool) {
        if let LoopKind::While(condition) = &repeat.kind {
            let goes_on = !is_end;
            let (ends, text) = (self.foreseen(&condition.test, &quote!(#goes_on)).negated(), &repeat.text);
            self.emit_try_call(quote!(check_ending(#ends, #is_end, #text)));
        }
    }

    fn end_loop(&mut self, repeat: &Loop) {
        match &repeat.kind {
            LoopKind::ToEnd => self.emit_try_call(quote!(seal())),
            _ => self.check_while(repeat, true),
        }
    }

    /// How many iterations there are, with the duty of a count done.
    fn iterations_of(&mut self, repeat: &Loop, list: Option<&Value>) -> TokenStream {
        let Some(length) = list.map(|list| list.length(None)) else {
            return self.count(repeat.count()).into_token_stream();
        };
        if let LoopKind::Count { count, .. } = &repeat.kind {
            let duty = self.prepare_amount(count);
            self.finish_amount(&duty, &length);
        }
        length
    }

    fn each_iteration(
        &mut self,
        id: StatementId,
        repeat: &Loop,
        list: Option<&Value>,
        start: Option<&Value>,
        count: &TokenStream,
    ) {
        if let Some((list, items)) = repeat.list.zip(list) {
            self.expect_items(items, repeat, list.item);
        }
        let items = repeat.list.zip(list).map(|(list, items)| Items::Passes(items, list.item));
        let owners = self.begin_list(repeat.items, &items.unwrap_or_else(|| Items::Blank(count.clone())));
        let (each, header) = self.braced(|this| {
            let iteration = this.local("pass");
            this.iterations.insert(id, iteration.clone());
            this.check_while(repeat, false);
            let statements = |this: &mut Self| {
                this.iteration(repeat, start, &iteration, owners.as_ref());
                this.check_until(repeat, &iteration, count);
            };
            let Some((list, items)) = repeat.list.zip(list) else {
                statements(this);
                return quote!(for #iteration in 0..#count);
            };
            let (item, items) = (this.local("item"), items.receiver());
            this.go_to(&repeat.iteration_path);
            this.opened(list.item, this.emitter.open(list.item, &quote!(#item)), statements);
            quote!(for (#iteration, #item) in #items.iter().enumerate())
        });
        self.emit(quote!(#header { #each }));
    }

    fn check_until(&mut self, repeat: &Loop, iteration: &Ident, count: &TokenStream) {
        if let LoopKind::Until(condition) = &repeat.kind {
            let is_last = quote!(#iteration + 1 == #count);
            let (ends, text) = (self.foreseen(&condition.test, &is_last), &repeat.text);
            self.emit_try_call(quote!(check_ending(#ends, #is_last, #text)));
        }
    }

    /// `tag` is its tag, if that is still to be written.
    pub(super) fn choose(&mut self, choice: &Match, tag: Option<&Gathered>) {
        let value = self.slot(choice.slot);
        let arms: Vec<_> = (0..choice.arms.len())
            .map(|variant| {
                let (body, pattern) = self.braced(|this| {
                    let name = this.local("arm");
                    let (pattern, opened) = this.emitter.open_variant(choice.union, variant, &name);
                    this.check_tag(choice, variant, &opened);
                    let shape = this.spec[choice.union].variants[variant].shape;
                    this.opened(shape, opened, |this| this.block_after(tag, &choice.arms[variant].body));
                    pattern
                });
                quote!(#pattern => { #body })
            })
            .collect();
        let scrutinee = self.emitter.scrutinee(&value);
        self.emit(quote!(match #scrutinee { #(#arms)* }));
    }

    /// Sets a tag that is late, and sees that the subject picks this arm.
    fn check_tag(&mut self, choice: &Match, variant: usize, opened: &Opened) {
        let (union, text) = (&self.spec[choice.union], &choice.text);
        if choice.is_try() {
            let arm = spell::size(variant);
            return self.emit_call(quote!(take_arm(#arm)));
        }
        let solve = choice.tag.as_ref().and_then(|tag| tag.solve.as_ref());
        if let Some((solve, tag)) = solve.zip(self.emitter.variant_tag(choice.union, variant, opened)) {
            let (late, tag) = (self.handle(&solve.target), self.widened(tag));
            self.emit_try_call(quote!(solve(#late, #tag, 1, 0, #text)));
        }
        if choice.falls_back {
            if variant + 1 == choice.arms.len() {
                let is_unlisted = self.bind("is_unlisted", self.picks(choice, variant));
                return self.emit_call(quote!(take_arm(usize::from(!#is_unlisted))));
            }
            self.emit_call(quote!(take_arm(0)));
        }
        match union.check(variant, &choice.arms[variant]) {
            ArmCheck::None => {}
            ArmCheck::Ref { is_new: holds_entry } => {
                let is_new = self.bind("is_new", self.picks(choice, 0));
                self.emit_try_call(quote!(check_ref(#is_new, #holds_entry)));
            }
            ArmCheck::Picked => {
                let picked = match choice.foresight(variant) {
                    Some(tests) => self.foresee(&tests, &quote!(true)).code,
                    None => self.picks(choice, variant),
                };
                let (picked, label) = (self.bind("picked", picked), &union.variants[variant].label);
                self.emit_try_call(quote!(check_arm(#picked, #text, #label)));
            }
        }
    }

    fn picks(&self, choice: &Match, variant: usize) -> TokenStream {
        let subject = self.subject(&choice.subject);
        let is_else = choice.arms[variant].patterns == Patterns::Else;
        let listed = if is_else { &choice.arms[..variant] } else { &choice.arms[variant..=variant] };
        let patterns: Vec<_> =
            listed.iter().flat_map(|arm| alternatives(self.emitter, &arm.patterns, &subject.ty)).collect();
        let (found, otherwise) = (!is_else, is_else);
        let listed = (!patterns.is_empty()).then(|| quote!(#(#patterns)|* => #found,));
        quote!(match #subject { #listed _ => #otherwise })
    }
}
