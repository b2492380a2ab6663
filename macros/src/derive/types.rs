//! Recognises the types of fields by their names, since a macro cannot ask the compiler.

use proc_macro2::Ident;
use quote::{ToTokens, quote};
use sniff_codegen::rust::bind::{Keeping, Kind, RustType};
use syn::spanned::Spanned;
use syn::{GenericArgument, Lifetime, PathArguments, PathSegment, Result, Type};

use super::attrs::Attrs;
use super::places::{mistake, spelling};

/// The type of a field with these attributes. `Option` stays outside a conversion.
pub fn field_type(ty: &Type, attrs: &Attrs) -> Result<RustType> {
    let is_optional = ["if", "default", "nullable"].iter().any(|word| attrs.key(word).is_some());
    let is_opaque = attrs.key("read").is_some() || attrs.key("write").is_some();
    let inner = last_segment(ty).filter(|segment| segment.ident == "Option").and_then(type_argument);
    let mut whole = match inner {
        Some(inner) if is_optional || !is_opaque => {
            rust_type(ty, Kind::Option(value_type(inner, attrs)?.into()))
        }
        _ => value_type(ty, attrs)?,
    };
    if attrs.key("from").is_some() && !widen(&mut whole, true) {
        let fix = "make it an `i64`, with the form of the offset as in `as = u32`; or a list of those";
        return Err(mistake(ty, "only an integer counts from a mark", fix));
    }
    if attrs.has_varying_bits() && !widen(&mut whole, false) {
        return Err(mistake(
            ty,
            "only an integer can have a varying number of bits",
            "write a literal after `bits`",
        ));
    }
    Ok(whole)
}

/// Has the innermost type converted to and from 64 bits, which are signed if it or `is_signed` says so. False if it is no integer.
fn widen(ty: &mut RustType, is_signed: bool) -> bool {
    let span = ty.span();
    let wide = |kind: &Kind| match kind {
        Kind::Scalar(rust, wire) if rust.starts_with(['u', 'i']) => {
            let name = if is_signed || rust.starts_with('i') { "i64" } else { "u64" };
            let wire = if is_signed || rust != wire { wire } else { name };
            Some(RustType { kind: Kind::Scalar(name.into(), wire.into()), ..RustType::scalar(name, span) })
        }
        _ => None,
    };
    match &mut ty.kind {
        Kind::Converted(inner) if is_scalar(inner) => wide(&inner.kind).map(|wide| **inner = wide).is_some(),
        Kind::Option(inner) | Kind::Box(inner) | Kind::Converted(inner) => widen(inner, is_signed),
        Kind::List(inner) | Kind::Array(inner, _) => widen(inner, is_signed),
        kind => wide(kind).map(|wide| *kind = Kind::Converted(wide.into())).is_some(),
    }
}

fn value_type(ty: &Type, attrs: &Attrs) -> Result<RustType> {
    if attrs.key("read").is_some() || attrs.key("write").is_some() {
        return Ok(rust_type(ty, Kind::Other));
    }
    let Some(wire) = attrs.ty("as") else { return plain_type(ty, attrs) };
    let wire = match wire {
        Type::Verbatim(tokens) => RustType {
            kind: Kind::Scalar("u64".into(), spelling(tokens)),
            ..RustType::scalar("u64", wire.span())
        },
        _ => plain_type(wire, attrs)?,
    };
    let is_the_same = spelling(&wire.tokens) == spelling(ty);
    Ok(rust_type(ty, if is_the_same { wire.kind } else { Kind::Converted(wire.into()) }))
}

pub fn plain_type(ty: &Type, attrs: &Attrs) -> Result<RustType> {
    let element =
        |element| value_type(element, attrs.keys("each").unwrap_or(&Attrs::default())).map(Box::new);
    let is_bytes = |element| {
        is_named(element, "u8") && attrs.key("each").or(attrs.key("bits")).is_none() && !is_loop(attrs)
    };
    let run = |target: &Type, keeping| match target {
        Type::Slice(slice) if is_named(&slice.elem, "u8") => Some(Kind::Bytes(keeping)),
        _ => is_named(target, "str").then_some(Kind::Text(keeping)),
    };
    let kind = match bare(ty) {
        Type::Array(array) => Kind::Array(element(&array.elem)?, array.len.to_token_stream()),
        Type::Reference(reference) => {
            let borrows = reference.mutability.is_none() && !is_static(reference.lifetime.as_ref());
            let fix =
                "the references that can be read are `&'a [u8]` and `&'a str`; hold anything else by value";
            run(bare(&reference.elem), Keeping::Borrowed)
                .filter(|_| borrows)
                .ok_or_else(|| mistake(ty, "this reference cannot point into the input", fix))?
        }
        Type::Tuple(_) => {
            return Err(mistake(ty, "a tuple has no layout", "make it a struct that derives `SniffBlock`"));
        }
        _ => {
            let Some(segment) = last_segment(ty) else { return Ok(rust_type(ty, Kind::Other)) };
            let name = segment.ident.to_string();
            match (name.as_str(), type_argument(segment).map(bare)) {
                ("String", None) => Kind::Text(Keeping::Owned),
                ("Chars", None) => Kind::Chars,
                ("Vec", Some(inner)) if is_bytes(inner) => Kind::Bytes(Keeping::Owned),
                ("Vec", Some(inner)) => Kind::List(element(inner)?),
                ("Box", Some(Type::Slice(slice))) if !is_named(&slice.elem, "u8") => {
                    let fix = format!("make it a `Vec<{}>`", spelling(&slice.elem));
                    return Err(mistake(ty, "a boxed slice cannot grow as it is read", fix));
                }
                ("Ref", Some(inner)) => {
                    plain_type(inner, attrs).map_or(Kind::Other, |entry| Kind::Ref(entry.into()))
                }
                ("Box", Some(inner)) => match run(inner, Keeping::Owned) {
                    Some(run) => run,
                    None => Kind::Box(plain_type(inner, attrs)?.into()),
                },
                ("Cow", Some(inner))
                    if is_static(lifetime_argument(segment)) && run(inner, Keeping::Owned).is_some() =>
                {
                    let tokens = if is_named(inner, "str") { quote!($String) } else { quote!($Vec<u8>) };
                    Kind::Converted(
                        RustType { tokens, kind: run(inner, Keeping::Owned).unwrap_or(Kind::Other) }.into(),
                    )
                }
                ("Cow", Some(inner)) => run(inner, Keeping::Either)
                    .ok_or_else(|| mistake(ty, "a `Cow` can borrow only `[u8]` or `str`", "use a `Vec`"))?,
                ("Option", Some(inner)) => Kind::Option(plain_type(inner, attrs)?.into()),
                ("usize" | "isize" | "char", None) => {
                    let wire = if name == "isize" { "i32" } else { "u32" };
                    let fix = format!("give it one, as in `#[sniff(as = {wire})]`");
                    return Err(mistake(ty, format!("`{name}` has no one width on the wire"), fix));
                }
                _ => return Ok(scalar(ty, &name).unwrap_or_else(|| rust_type(ty, Kind::Other))),
            }
        }
    };
    Ok(rust_type(ty, kind))
}

fn scalar(ty: &Type, wire: &str) -> Option<RustType> {
    let rust = scalar_in_rust(wire)?;
    let tokens = Ident::new(rust, ty.span()).into_token_stream();
    Some(RustType { tokens, kind: Kind::Scalar(rust.to_owned(), wire.to_owned()) })
}

/// The Rust type that holds a scalar of the wire.
pub fn scalar_in_rust(wire: &str) -> Option<&str> {
    Some(match wire {
        "u8" | "u16" | "u32" | "u64" | "u128" | "i8" | "i16" | "i32" | "i64" | "i128" => wire,
        "f32" | "f64" | "bool" => wire,
        "u24" | "lacing" => "u32",
        "i24" => "i32",
        "u40" | "u48" | "u56" => "u64",
        "i40" | "i48" | "i56" => "i64",
        "f16" | "bf16" => "f32",
        "bool32" => "bool",
        _ if sniff_spec::ir::Varint::named(wire)?.is_signed() => "i64",
        _ => "u64",
    })
}

/// Whether it is the name of an integer type such as `hex(8)`.
pub fn takes_arguments(name: &str) -> bool {
    matches!(name, "octal" | "decimal" | "hex" | "number")
}

/// Whether a list ends by a condition on its elements.
pub fn is_loop(attrs: &Attrs) -> bool {
    attrs.key("while").or(attrs.key("repeat_until")).is_some()
}

pub fn is_scalar(ty: &RustType) -> bool {
    matches!(ty.kind, Kind::Scalar(..))
}

/// Whether it takes no bytes and has only one value.
pub fn is_marker(ty: &Type) -> bool {
    matches!(bare(ty), Type::Tuple(tuple) if tuple.elems.is_empty()) || is_named(ty, "PhantomData")
}

fn rust_type(ty: &Type, kind: Kind) -> RustType {
    RustType { tokens: ty.to_token_stream(), kind }
}

fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => bare(&group.elem),
        Type::Paren(paren) => bare(&paren.elem),
        _ => ty,
    }
}

fn last_segment(ty: &Type) -> Option<&PathSegment> {
    match bare(ty) {
        Type::Path(path) if path.qself.is_none() => path.path.segments.last(),
        _ => None,
    }
}

pub fn is_named(ty: &Type, name: &str) -> bool {
    last_segment(ty).is_some_and(|segment| segment.ident == name)
}

fn arguments(segment: &PathSegment) -> impl Iterator<Item = &GenericArgument> {
    let list =
        if let PathArguments::AngleBracketed(list) = &segment.arguments { Some(&list.args) } else { None };
    list.into_iter().flatten()
}

fn type_argument(segment: &PathSegment) -> Option<&Type> {
    arguments(segment)
        .find_map(|argument| if let GenericArgument::Type(ty) = argument { Some(ty) } else { None })
}

fn lifetime_argument(segment: &PathSegment) -> Option<&Lifetime> {
    arguments(segment)
        .find_map(|argument| if let GenericArgument::Lifetime(of) = argument { Some(of) } else { None })
}

fn is_static(lifetime: Option<&Lifetime>) -> bool {
    lifetime.is_some_and(|lifetime| lifetime.ident == "static")
}
