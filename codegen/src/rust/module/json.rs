//! `Serialize` and `Deserialize`, which give and take the JSON of `sniff dump`.
//!
//! Their type parameters end in `_`, as no name from a spec does.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use sniff_spec::ir::{EnumId, Form, Match, Patterns, Prim, ShapeId, Slot, Type, UnionId};

use super::subject::{Route, sets_tag, subjects};
use crate::rust::expr::{alternatives, as_subject};
use crate::rust::types::Within;
use crate::rust::value::Value;
use crate::rust::{Declared, Emitter, spell};

impl Emitter<'_> {
    pub(super) fn json(&self, declared: Declared) -> TokenStream {
        let record = declared.record(self.spec);
        let (name, generics) = (self.names.declared(declared), self.declared_generics(declared, &quote!()));
        let (ty, lifetime) = (quote!(#name #generics), self.borrows(declared).then(|| quote!('a,)));
        let indexes = self.parameters_of(declared);
        let parameters: Vec<_> = indexes.iter().map(|&index| self.names.parameter(record, index)).collect();
        let forms: Vec<_> = indexes.iter().map(|&index| form_parameter(index)).collect();
        let form = if forms.is_empty() { quote!($json::Plain) } else { quote!($json::Of<(#(#forms,)*)>) };
        let header = quote!(impl<#lifetime #(#forms, #parameters: $json::Json<#forms>),*>);
        let (give, take, parts) = match declared {
            Declared::Struct(id) => {
                let body = self.struct_from_fields(id);
                let parts = quote!(#header $json::FromFields<#form> for #ty { #body });
                (self.give_struct(id), quote!($json::from_fields::<#form, _, _>(deserializer)), parts)
            }
            Declared::Union(id) => {
                let (body, name) = (self.union_from_variant(id), name.to_string());
                let parts = quote!(#header $json::FromVariant<#form> for #ty { #body });
                let held = quote!(<$json::Buffered as $json::Deserialize>::deserialize(deserializer)?);
                let take = match self.spec.keeps_derived {
                    true if sets_tag(&self.spec[record], id) => {
                        quote!(#held.only_variant::<#form, _, _>(#name))
                    }
                    true => quote!(#held.variant::<#form, _, _>(#name, $None)),
                    false => quote!($json::from_variant::<#form, _, _>(deserializer)),
                };
                (self.give_union(id), take, parts)
            }
        };
        if forms.is_empty() {
            let serde = serde_impls(&ty, &quote!(#lifetime), &give, &take);
            return quote!(#serde #parts);
        }
        let plain = forms.iter().map(|_| quote!($json::Plain));
        let plain = quote!($json::Json::<$json::Of<(#(#plain,)*)>>);
        let bounds = quote!(#lifetime #(#parameters: $json::Json<$json::Plain>),*);
        let serde = serde_impls(
            &ty,
            &bounds,
            &quote!(#plain::give(self, serializer)),
            &quote!(#plain::take(deserializer)),
        );
        quote! {
            #serde

            #header $json::Json<#form> for #ty {
                fn give<S_: $json::Serializer>(&self, serializer: S_) -> $Result<S_::Ok, S_::Error> {
                    #give
                }

                fn take<'de, D_: $json::Deserializer<'de>>(deserializer: D_) -> $Result<Self, D_::Error> {
                    #take
                }
            }

            #parts
        }
    }

    /// The runtime's name for how a type is spelled.
    fn form(&self, ty: &Type, within: Within) -> TokenStream {
        match ty {
            Type::Int(Prim { bits: 128, .. }) if self.spec.keeps_derived => quote!($json::Short),
            Type::Float(_) | Type::Int(Prim { bits: 128, .. }) => quote!($json::Exact),
            Type::Bytes(_) => quote!($json::Hex),
            Type::Array(element, _) | Type::List(element) => {
                let element = self.form(element, within);
                quote!($json::List<#element>)
            }
            Type::Param(index) => form_parameter(*index),
            Type::Union(id) if self.spec[*id].is_ref => {
                let entry = self.held_form(self.spec[*id].variants[0].shape, within);
                quote!($json::Of<#entry>)
            }
            _ => {
                let forms: Vec<_> =
                    self.arguments(ty, within).iter().map(|ty| self.form(ty, within)).collect();
                if forms.is_empty() { quote!($json::Plain) } else { quote!($json::Of<(#(#forms,)*)>) }
            }
        }
    }

    fn slot_form(&self, slot: &Slot, within: Within) -> TokenStream {
        let form = self.form(&slot.declared, within);
        if slot.boxed { quote!($json::Of<#form>) } else { form }
    }

    fn held_form(&self, id: ShapeId, within: Within) -> TokenStream {
        match self.spec[id].form {
            Form::Unit => quote!($json::Plain),
            Form::Value => self.slot_form(&self.spec[id].slots[0], within),
            Form::Struct => self.form(&Type::Struct(id), within),
        }
    }

    fn give_struct(&self, id: ShapeId) -> TokenStream {
        let shape = &self.spec[id];
        let entries = shape.slots.iter().enumerate().map(|(index, slot)| {
            let (key, form) = (&slot.name, self.slot_form(slot, Within::Declaration(shape.record)));
            let value = self.slot(id, index, &quote!(self)).borrowed();
            match slot.optional {
                true => quote!(if let $Some(value) = #value { $json::give::<#form, _, _>(&mut map, #key, value)?; }),
                false => quote!($json::give::<#form, _, _>(&mut map, #key, #value)?;),
            }
        });
        let layout = self.layout_of(id, &quote!(self)).into_iter();
        quote! {
            let mut map = serializer.serialize_map($None)?;
            #(#entries)*
            #(if !#layout.is_empty() { map.serialize_entry($json::LAYOUT_KEY, &#layout)?; })*
            map.end()
        }
    }

    fn struct_from_fields(&self, id: ShapeId) -> TokenStream {
        let shape = &self.spec[id];
        let within = Within::Declaration(shape.record);
        let (mut keys, mut forms): (Vec<_>, Vec<_>) = (shape.slots.iter().map(|slot| (&slot.name, slot)))
            .map(|(key, slot)| (quote!(#key), self.slot_form(slot, within)))
            .unzip();
        keys.extend(shape.layout.then(|| quote!($json::LAYOUT_KEY)));
        forms.extend(shape.layout.then(|| quote!($json::Plain)));
        let places: Vec<_> = (0..keys.len()).map(spell::size).collect();
        // JSON with no labels may fit several arms, so a union waits for its subject.
        let waiting = subjects(self.spec, id);
        let takes = forms.iter().enumerate().map(|(slot, form)| match waiting.contains_key(&slot) {
            true => quote!($json::hold),
            false => quote!($json::take::<#form, _, _>),
        });
        let unions = waiting.iter().map(|(slot, (choice, subject))| {
            let (name, value) = (format_ident!("union_{slot}"), self.picked_arm(id, choice, subject));
            quote!(let #name = { #value };)
        });
        let values = shape.slots.iter().zip(&places).enumerate().map(|(index, (slot, place))| {
            let (key, union) = (&slot.name, format_ident!("union_{index}"));
            let found = if waiting.contains_key(&index) { quote!(#union) } else { quote!(found.#place) };
            if slot.optional { found } else { quote!($json::required::<_, A_::Error>(#key, #found)?) }
        });
        let layout =
            places.get(shape.slots.len()).map(|place| quote!(found.#place.unwrap_or_else($Layout::default)));
        let (value, nothing) = (self.build(id, values.collect(), layout), keys.iter().map(|_| quote!($None)));
        quote! {
            fn from_fields<'de, A_: $json::MapAccess<'de>>(mut map: A_) -> $Result<Self, A_::Error> {
                let mut found = (#(#nothing,)*);
                while let $Some(key) = map.next_key_seed($json::Names::Keys(&[#(#keys),*]))? {
                    match key {
                        #(#places => #takes(&mut map, #keys, &mut found.#places)?,)*
                        _ => {}
                    }
                }
                #(#unions)*
                $Ok(#value)
            }
        }
    }

    /// How a union is given: under its arm's label or, in a `plain` format, as just what the arm holds.
    fn give_union(&self, id: UnionId) -> TokenStream {
        let (name, within) =
            (self.names.union(id).to_string(), Within::Declaration(Declared::Union(id).record(self.spec)));
        let arms = self.spec[id].variants.iter().enumerate().map(|(index, variant)| {
            let (pattern, place, label) = (self.variant_of(id, index, quote!(arm)), spell::size(index), &variant.label);
            let form = self.held_form(variant.shape, within);
            match (self.spec[variant.shape].form, self.spec.keeps_derived) {
                (Form::Unit, true) => quote!(#pattern => serializer.serialize_unit(),),
                (Form::Unit, false) => quote!(#pattern => serializer.serialize_unit_variant(#name, #place, #label),),
                (_, true) => quote!(#pattern => $json::Json::<#form>::give(arm, serializer),),
                (_, false) => quote!(#pattern => serializer.serialize_newtype_variant(#name, #place, #label, &$json::spelled::<#form, _>(arm)),),
            }
        });
        quote!(match self { #(#arms)* })
    }

    /// The union that was held back for a slot, as the arm that the value found for its `subject` picks.
    fn picked_arm(&self, id: ShapeId, choice: &Match, subject: &Route) -> TokenStream {
        let (shape, name) = (&self.spec[id], self.names.union(choice.union).to_string());
        let [place, first] = [choice.slot, subject[0].1].map(spell::size);
        let steps = subject[1..].iter().map(|&(shape, slot)| {
            let member = self.slot(shape, slot, &quote!(record)).borrowed();
            match self.spec[shape].slots[slot].optional {
                true => quote!(.and_then(|record| $Option::as_ref(#member))),
                false => quote!(.map(|record| #member)),
            }
        });
        let within = Within::Declaration(shape.record);
        let first_type =
            self.slot_type(&Slot { optional: true, ..shape.slots[subject[0].1].clone() }, within);
        let (holder, last) = subject[subject.len() - 1];
        let (slot, subject) = (&shape.slots[choice.slot], &self.spec[holder].slots[last].declared);
        let (form, subject_type) = (self.form(&slot.declared, within), self.ty(subject, within));
        let subject = as_subject(self.number(Value::behind(quote!(subject), subject.clone())));
        let arms = choice.arms.iter().enumerate().filter_map(|(index, arm)| {
            let (patterns, index) = (alternatives(self, &arm.patterns, &subject.ty), spell::size(index));
            (!patterns.is_empty()).then(|| quote!(#(#patterns)|* => $Some(#index),))
        });
        let rest = choice.arms.iter().all(|arm| arm.patterns != Patterns::Else).then(|| quote!(_ => $None,));
        let boxed = slot.boxed.then(|| quote!(.map($Box::new)));
        quote! {
            let pick = |subject: &#subject_type| match #subject { #(#arms)* #rest };
            let picked = <#first_type>::as_ref(&found.#first) #(#steps)* .and_then(pick);
            found.#place.map(|held| held.variant::<#form, _, A_::Error>(#name, picked)).transpose()? #boxed
        }
    }

    fn union_from_variant(&self, id: UnionId) -> TokenStream {
        let (variants, within) =
            (&self.spec[id].variants, Within::Declaration(Declared::Union(id).record(self.spec)));
        let arms = variants.iter().enumerate().map(|(index, variant)| {
            let place = if index + 1 == variants.len() { quote!(_) } else { spell::int(index as i128) };
            let (form, value) =
                (self.held_form(variant.shape, within), self.variant_of(id, index, quote!(arm)));
            match self.spec[variant.shape].form {
                Form::Unit => quote!(#place => held.unit_variant().map(|()| #value),),
                _ => {
                    quote!(#place => held.newtype_variant_seed($json::seed::<#form, _>()).map(|arm| #value),)
                }
            }
        });
        let labels = variants.iter().map(|variant| &variant.label);
        quote! {
            const LABELS: &'static [&'static str] = &[#(#labels),*];

            fn from_variant<'de, A_: $json::VariantAccess<'de>>(place: usize, held: A_) -> $Result<Self, A_::Error> {
                match place { #(#arms)* }
            }
        }
    }

    pub(super) fn enum_json(&self, id: EnumId) -> TokenStream {
        let (listed, name) = (&self.spec[id], self.names.enumeration(id));
        let labels: Vec<_> = listed.members.iter().map(|member| &member.name).collect();
        let numbers: Vec<_> = listed.members.iter().map(|member| spell::int(member.value)).collect();
        let prim = listed.base.prim();
        let base = spell::prim(prim);
        let form = if prim.bits == 128 { quote!($json::Exact) } else { quote!($json::Plain) };
        let give = quote! {
            match #base::from(*self) {
                #(#numbers => serializer.serialize_str(#labels),)*
                number => $json::Json::<#form>::give(&number, serializer),
            }
        };
        let take =
            quote!($json::named::<_, #base>(deserializer, &[#((#labels, #numbers)),*]).map(Self::from));
        serde_impls(&quote!(#name), &quote!(), &give, &take)
    }
}

fn form_parameter(index: usize) -> TokenStream {
    let name = format_ident!("F{index}_");
    quote!(#name)
}

pub(super) fn serde_impls(
    ty: &TokenStream,
    generics: &TokenStream,
    give: &TokenStream,
    take: &TokenStream,
) -> TokenStream {
    quote! {
        impl<#generics> $json::Serialize for #ty {
            fn serialize<S_: $json::Serializer>(&self, serializer: S_) -> $Result<S_::Ok, S_::Error> {
                #give
            }
        }

        impl<'de, #generics> $json::Deserialize<'de> for #ty {
            fn deserialize<D_: $json::Deserializer<'de>>(deserializer: D_) -> $Result<Self, D_::Error> {
                #take
            }
        }
    }
}
