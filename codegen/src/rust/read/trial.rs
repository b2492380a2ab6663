//! Reading that can fail and go on: `try` and `if readable()`.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use sniff_spec::ir::{Block, If, Match, Type};

use super::Reading;
use crate::rust::body::Body;
use crate::rust::value::Value;

impl Body<'_, Reading> {
    pub(super) fn alternatives(&mut self, choice: &Match) {
        let reader = self.io.clone();
        let (arms, trial) = self.braced(|this| {
            let trial = this.begin_trial();
            let last = choice.arms.len() - 1;
            // None stands for whichever arm the subject picks.
            let order =
                if choice.falls_back { vec![None, Some(last)] } else { (0..=last).map(Some).collect() };
            for index in order {
                let arms = index.map_or(&choice.arms[..], |index| &choice.arms[index..=index]);
                let statements = arms.iter().flat_map(|arm| arm.body.clone()).collect();
                let undo = if index == Some(last) { TokenStream::new() } else { this.save(&statements) };
                let (body, value) = this.braced(|this| match index {
                    Some(index) => this.arm(choice, index),
                    None => this.picked(choice),
                });
                let label = index.map(|index| &*this.spec[choice.union].variants[index].label);
                let label = label.map_or(quote!($None), |label| quote!($Some(#label)));
                let end = this.try_call(quote!(end_trial(&#trial, #label)));
                this.emit(quote! {
                    if let $Some(value) = #reader.attempt(&mut #trial, |#reader| { #body $Ok(#value) })? {
                        #end;
                        break 'arms value;
                    }
                    #undo
                });
            }
            trial
        });
        let value = quote!('arms: { #arms return $Err(#trial.failure()); });
        let name = &self.slot(choice.slot).name;
        let value = self.bind(name, value);
        self.store(choice.slot, Value::temp(quote!(#value), Type::Union(choice.union)), false);
    }

    pub(super) fn if_readable(&mut self, branch: &If) {
        let (reader, shape) = (self.io.clone(), self.frame().shape);
        let mut filled = vec![false; self.spec[shape].slots.len()];
        self.find_fills(&branch.then, true, &mut filled);
        let places = (0..filled.len()).filter(|&slot| filled[slot]);
        let places: Vec<_> = places.filter_map(|slot| self.frame().places.get(&slot).cloned()).collect();
        let label = self.record.first_name(self.spec, &branch.then).unwrap_or_default();
        let (code, ()) = self.braced(|this| {
            let (trial, undo) = (this.begin_trial(), this.save(&branch.then));
            let (body, ()) = this.braced(|this| this.moving(|this| this.block(&branch.then)));
            let end = this.try_call(quote!(end_trial(&#trial, $Some(#label))));
            this.emit(quote! {
                if #reader.attempt(&mut #trial, |#reader| { #body $Ok(()) })?.is_some() {
                    #end;
                } else {
                    #(#places = $None;)*
                    #undo
                }
            });
        });
        self.emit(quote!({ #code }));
    }

    fn begin_trial(&mut self) -> Ident {
        let (reader, trial) = (self.io.clone(), self.local("trial"));
        self.emit(quote!(let mut #trial = #reader.begin_trial();));
        trial
    }

    /// Keeps the variables that a block may change, and returns the code that restores them.
    fn save(&mut self, block: &Block) -> TokenStream {
        let mut undo = TokenStream::new();
        if let Some((_, notes)) = self.notes.last().cloned() {
            let mark = self.bind("mark", quote!(#notes.mark()));
            undo.extend(quote!(#notes.rewind(&#mark);));
        }
        for id in self.record.assigned_in(block) {
            if self.is_variable(id) {
                let cell = self.cell(id);
                let saved = self.bind("saved", quote!($Clone::clone(&#cell)));
                undo.extend(quote!(#cell = #saved;));
            }
        }
        // A deferred field is settled inside its arm, so none was waiting before.
        let waiting = self.record.nested_in(block).into_iter().filter_map(|id| self.waiting.get(&id));
        undo.extend(quote!(#(#waiting = $Default::default();)*));
        undo
    }
}
