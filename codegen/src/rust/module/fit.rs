//! What a user asks of generated code so that it fits their crate: more derives and attributes, their own types, and
//! types that another module has.

mod map;
mod select;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{format_ident, quote};
use sniff_spec::ir::{EnumId, RecordId, Spec};

pub(in crate::rust) use map::Mapped;
pub(in crate::rust) use select::Item;

use crate::rust::{Emitter, Names, names};

/// The requests, each with the path of what it is for, and its Rust text.
#[derive(Clone, Debug, Default)]
pub struct Fit {
    /// Traits to derive.
    pub derives: Vec<(String, String)>,
    /// Attributes.
    pub attributes: Vec<(String, String)>,
    /// The user's types.
    pub types: Vec<(String, String)>,
    /// Imported specs, each with the module that has its types.
    pub externs: Vec<(String, String)>,
}

impl Fit {
    /// Each request that is for nothing in this spec, as a message.
    pub fn unmatched(&self, spec: &Spec) -> Vec<String> {
        let names = Names::new(spec);
        let paths = self.derives.iter().chain(&self.attributes).chain(&self.types).map(|(path, _)| path);
        let lost = paths.filter(|path| select::find(spec, &names, path).is_empty());
        let files = self.externs.iter().filter(|(path, _)| file_of(spec, path).is_none());
        (lost.map(|path| format!("no type, field or variant has the path `{path}`")))
            .chain(files.map(|(path, _)| format!("no file `{path}` is imported")))
            .collect()
    }
}

/// A [`Fit`] as it applies to one spec.
#[derive(Default)]
pub(in crate::rust) struct Fitted {
    derives: HashMap<Item, Vec<TokenStream>>,
    attributes: HashMap<Item, TokenStream>,
    /// The files whose types are elsewhere, each with that module.
    externs: HashMap<u32, TokenStream>,
    pub(in crate::rust) mapped: Mapped,
}

impl Fitted {
    /// Changes `spec` to hold the user's types.
    pub(super) fn new(spec: &mut Spec, fit: &Fit) -> Result<Self, String> {
        let (names, mut fitted) = (Names::new(spec), Self::default());
        for (path, traits) in &fit.derives {
            let traits = split_at_commas(rust(traits)?);
            for item in select::find(spec, &names, path) {
                let types = item.with_inner_types(spec);
                let types =
                    types.ok_or_else(|| format!("`{path}` is no type, so it cannot derive anything"))?;
                types.into_iter().for_each(|ty| fitted.derives.entry(ty).or_default().extend(traits.clone()));
            }
        }
        for (path, text) in &fit.attributes {
            let text = rust(text)?;
            let is_whole = matches!(text.clone().into_iter().next(), Some(TokenTree::Punct(hash)) if hash.as_char() == '#');
            let attribute = if is_whole { text } else { quote!(#[#text]) };
            for item in select::find(spec, &names, path) {
                fitted.attributes.entry(item).or_default().extend(attribute.clone());
            }
        }
        for (path, module) in &fit.externs {
            fitted.externs.extend(
                file_of(spec, path).map(|file| rust(module).map(|module| (file, module))).transpose()?,
            );
        }
        fitted.mapped = fitted.map(spec, fit, &names.module, &|_| false)?;
        Ok(fitted)
    }

    /// The user's types for the lazy form of the spec, but for the records that are `changed` in it.
    pub(super) fn for_lazy(
        &self,
        spec: &mut Spec,
        fit: &Fit,
        module: &str,
        changed: &[bool],
    ) -> Result<Self, String> {
        let mapped = self.map(spec, fit, module, &|id| changed[id.0])?;
        Ok(Self { mapped, ..Self::default() })
    }

    fn module_of(&self, spec: &Spec, item: Item) -> Option<&TokenStream> {
        self.externs.get(&item.span(spec).file)
    }

    /// Whether another module has this record's types.
    pub(in crate::rust) fn is_elsewhere(&self, spec: &Spec, id: RecordId) -> bool {
        self.externs.contains_key(&spec[id].span.file)
    }
}

impl Emitter<'_> {
    /// Whether another module has this type.
    pub(super) fn is_elsewhere(&self, item: Item) -> bool {
        self.fit.is_some_and(|fit| fit.module_of(self.spec, item).is_some())
    }

    /// What stands before an item: a `derive` of the `usual` traits and the user's, and the user's attributes.
    /// Those that it `has` otherwise are left out.
    pub(super) fn derives(&self, item: Item, usual: &TokenStream, has: &[&str]) -> TokenStream {
        let mut seen: HashSet<String> = has.iter().map(|&name| name.to_owned()).collect();
        let more = self.fit.and_then(|fit| fit.derives.get(&item)).into_iter().flatten();
        let (more, attributes) = (more.filter(|name| seen.insert(name.to_string())), self.attributes(item));
        quote!(#[derive(#usual #(, #more)*)] #attributes)
    }

    pub(super) fn attributes(&self, item: Item) -> Option<&TokenStream> {
        self.fit?.attributes.get(&item)
    }

    /// What names the user's types and those of other modules: the items for the user's own module, where their
    /// paths mean what they say, and the imports of the generated one.
    pub(super) fn outside_items(&self) -> [TokenStream; 2] {
        let (spec, Some(fit)) = (self.spec, self.fit) else { return Default::default() };
        let declared = names::declared_types(spec)
            .into_iter()
            .map(|declared| (Item::Type(declared), self.names.declared(declared)));
        let enums = (0..spec.enums.len()).map(EnumId).map(|id| (Item::Enum(id), self.names.enumeration(id)));
        let (mut outer, mut inner) = (TokenStream::new(), TokenStream::new());
        for (item, name) in declared.chain(enums) {
            let Some(module) = fit.module_of(spec, item) else { continue };
            outer.extend(quote!(#[allow(unused_imports)] pub use #module::#name;));
            inner.extend(quote!(use super::#name;));
        }
        for (alias, ty) in &fit.mapped.aliases {
            outer.extend(quote!(#[allow(dead_code)] type #alias = #ty;));
        }
        [outer, inner]
    }
}

/// The number of the imported file with this path's stem.
fn file_of(spec: &Spec, path: &str) -> Option<u32> {
    let wanted = Path::new(path).file_stem()?;
    spec.files.iter().zip(0..).skip(1).find(|((stem, _), _)| wanted == stem.as_str()).map(|(_, file)| file)
}

fn rust(text: &str) -> Result<TokenStream, String> {
    text.parse()
        .ok()
        .filter(|tokens: &TokenStream| !tokens.is_empty())
        .ok_or_else(|| format!("`{text}` is not Rust"))
}

fn split_at_commas(list: TokenStream) -> Vec<TokenStream> {
    let tokens: Vec<_> = list.into_iter().collect();
    let parts = tokens.split(|token| matches!(token, TokenTree::Punct(comma) if comma.as_char() == ','));
    parts.filter(|part| !part.is_empty()).map(|part| part.iter().cloned().collect()).collect()
}

/// The name under which the generated `module` knows the user's type at this place.
fn alias(module: &str, place: usize) -> Ident {
    format_ident!("{}Type{place}", names::camel(module))
}
