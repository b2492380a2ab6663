//! The user's struct or enum, with its attributes parsed and its types recognised.

use heck::ToSnakeCase;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use sniff_codegen::rust::bind::{Fields, Kind, Member, RustType};
use sniff_spec::ast::Name;
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Result};

use super::attrs::{Attrs, On};
use super::expr::tuple_field;
use super::places::{Places, all, mistake};
use super::types::{field_type, is_marker, is_named};

pub struct Item<'a> {
    pub input: &'a DeriveInput,
    pub attrs: Attrs,
    pub body: Body,
}

pub enum Body {
    Struct(Group),
    Enum(Vec<Variant>),
}

pub struct Variant {
    pub ident: Ident,
    /// Its label in the spec.
    pub name: Name,
    pub attrs: Attrs,
    pub discriminant: Option<TokenStream>,
    pub group: Group,
}

/// The fields of a struct or of a variant.
#[derive(Default)]
pub struct Group {
    /// Those that are on the wire.
    pub fields: Vec<Field>,
    pub skipped: Vec<(syn::Member, TokenStream)>,
    pub layout: Option<syn::Member>,
}

pub struct Field {
    pub member: syn::Member,
    /// Its name in the spec.
    pub name: Name,
    pub attrs: Attrs,
    pub ty: RustType,
}

impl<'a> Item<'a> {
    pub fn new(input: &'a DeriveInput, attrs: Attrs, places: &Places) -> Result<Self> {
        let body = match &input.data {
            Data::Struct(data) => Body::Struct(Group::new(&data.fields, None, places)?),
            Data::Enum(data) if data.variants.is_empty() => {
                return Err(mistake(
                    &input.ident,
                    "an enum without variants has no value to read",
                    "add a variant",
                ));
            }
            Data::Enum(data) => {
                Body::Enum(all(data.variants.iter().map(|variant| Variant::new(variant, places)))?)
            }
            Data::Union(data) => {
                let fix = "make it an enum with `#[sniff(tag = u8)]`";
                return Err(mistake(
                    data.union_token.to_token_stream(),
                    "nothing says which field of a union is there",
                    fix,
                ));
            }
        };
        Ok(Self { input, attrs, body })
    }

    pub fn name(&self) -> String {
        self.input.ident.unraw().to_string()
    }

    /// The path of a variant. With `Self`, one called `Context` would be ambiguous.
    pub fn path_of(&self, variant: &Ident) -> TokenStream {
        let name = &self.input.ident;
        quote!(#name::#variant)
    }

    /// The names of its type and constant parameters.
    pub fn parameters(&self) -> Vec<Ident> {
        let generics = &self.input.generics;
        let types = generics.type_params().map(|parameter| parameter.ident.clone());
        types.chain(generics.const_params().map(|parameter| parameter.ident.clone())).collect()
    }

    pub fn variants(&self) -> &[Variant] {
        if let Body::Enum(variants) = &self.body { variants } else { &[] }
    }

    pub fn groups(&self) -> Vec<&Group> {
        match &self.body {
            Body::Struct(group) => vec![group],
            Body::Enum(variants) => variants.iter().map(|variant| &variant.group).collect(),
        }
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        let mut fields = Vec::new();
        for group in self.groups() {
            fields.extend(&group.fields);
        }
        fields.into_iter()
    }

    /// Refuses the keys that had no effect.
    pub fn all_used(&self, fix: Option<&str>) -> Result<()> {
        let mut results = vec![self.attrs.all_used(fix)];
        for variant in self.variants() {
            results.push(variant.attrs.all_used(fix));
        }
        for field in self.fields() {
            results.push(field.attrs.all_used(fix));
        }
        all(results).map(drop)
    }
}

impl Variant {
    fn new(variant: &syn::Variant, places: &Places) -> Result<Self> {
        let attrs = Attrs::parse(&variant.attrs, On::Variant, places)?;
        let name = renamed(&attrs)?.unwrap_or_else(|| variant.ident.unraw().to_string().to_snake_case());
        Ok(Self {
            ident: variant.ident.clone(),
            group: Group::new(&variant.fields, Some(&name), places)?,
            name: places.name(name, &variant.ident),
            discriminant: variant.discriminant.as_ref().map(|(_, value)| value.to_token_stream()),
            attrs,
        })
    }
}

impl Group {
    /// The only field of a tuple variant takes the variant's `label`.
    fn new(fields: &syn::Fields, label: Option<&str>, places: &Places) -> Result<Self> {
        let mut group = Self::default();
        let label = label.filter(|_| fields.len() == 1);
        all(fields
            .iter()
            .zip(fields.members())
            .map(|(field, member)| group.add(field, member, label, places)))?;
        Ok(group)
    }

    fn add(
        &mut self,
        field: &syn::Field,
        member: syn::Member,
        label: Option<&str>,
        places: &Places,
    ) -> Result<()> {
        let attrs = Attrs::parse(&field.attrs, On::Other, places)?;
        if attrs.flag("skip") || is_marker(&field.ty) {
            self.skipped.push((member, field.ty.to_token_stream()));
            return attrs.all_used(Some("this field is not on the wire"));
        }
        if attrs.flag("layout") {
            if !is_named(&field.ty, "Layout") {
                return Err(mistake(
                    &field.ty,
                    "a `layout` field has the wrong type",
                    "make it a `sniff_runtime::Layout`",
                ));
            }
            if self.layout.replace(member).is_some() {
                return Err(mistake(
                    attrs.key("layout"),
                    "there is a `layout` field already",
                    "one keeps everything",
                ));
            }
            return attrs.all_used(Some("this field is not on the wire"));
        }
        let (name, tokens) = match &member {
            syn::Member::Named(ident) => (ident.unraw().to_string(), ident.to_token_stream()),
            syn::Member::Unnamed(at) => {
                (label.map_or_else(|| tuple_field(at.index), str::to_owned), field.ty.to_token_stream())
            }
        };
        let name = places.name(renamed(&attrs)?.unwrap_or(name), tokens);
        self.fields.push(Field { member, name, ty: field_type(&field.ty, &attrs)?, attrs });
        Ok(())
    }

    /// The fields under `path`, given the one that holds each slot.
    pub fn bind<'f>(&self, path: TokenStream, slots: impl IntoIterator<Item = &'f Field>) -> Fields {
        let member = |field: &Field| Member {
            name: field.member.to_token_stream(),
            ty: field.ty.clone(),
            initial: field.initial(),
        };
        Fields {
            path,
            slots: slots.into_iter().map(member).collect(),
            skipped: self
                .skipped
                .iter()
                .map(|(member, ty)| (member.to_token_stream(), quote!(<#ty as $Default>::default())))
                .collect(),
            layout: self.layout.as_ref().map(ToTokens::to_token_stream),
        }
    }
}

impl Field {
    /// Its type, less any `Option`.
    pub fn present(&self) -> &RustType {
        self.ty.present()
    }

    /// What conforming gives it. A literal of text or bytes is converted to the field's type.
    pub fn initial(&self) -> Option<TokenStream> {
        let value = self.attrs.rust("initial")?;
        Some(match (syn::parse2(value.clone()), &self.present().kind) {
            (Ok(syn::Lit::ByteStr(_)), Kind::Array(..)) => quote!(*#value),
            (Ok(syn::Lit::Str(_) | syn::Lit::ByteStr(_)), _) => quote!($From::from(&#value[..])),
            _ => value.clone(),
        })
    }

    pub fn is_option(&self) -> bool {
        matches!(self.ty.kind, Kind::Option(_))
    }
}

fn renamed(attrs: &Attrs) -> Result<Option<String>> {
    let Some(literal) = attrs.text("rename") else { return Ok(None) };
    let name = literal.value();
    let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if !is_word || !name.starts_with(|c: char| !c.is_ascii_digit()) {
        return Err(mistake(literal, "a spec can have no such name", "use letters, digits and `_`"));
    }
    Ok(Some(name))
}
