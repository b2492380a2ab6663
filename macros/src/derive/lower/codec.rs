//! What follows `through`.

use sniff_spec::ast::{Call, DeclarationKind};
use sniff_spec::diagnostic::nearest;
use syn::Result;

use super::Lowering;

impl Lowering<'_> {
    /// A name in lower case is a built-in codec. `is_sized` says whether there is a `within`.
    pub(super) fn codec(&mut self, call: &Call, is_sized: bool) -> Result<Call> {
        let mut name = call.name.clone();
        if self.is_constant(&name.text) {
            self.helper(&mut name, DeclarationKind::Extern { borrows: false });
        } else if let Some((problem, fix)) = misuse(call, is_sized) {
            return Err(self.places.error(name.span, problem, fix));
        }
        let arguments = call.arguments.iter().map(|argument| self.amount(argument)).collect::<Result<_>>()?;
        Ok(Call { name, arguments })
    }
}

/// The mistakes that the checker would explain in a spec's words, each with its fix.
fn misuse(Call { name, arguments }: &Call, is_sized: bool) -> Option<(String, String)> {
    let is_unsigned = |size: String| size.strip_prefix('u').is_some_and(|bits| bits.parse::<u8>().is_ok());
    Some(match &*name.text {
        "joined" | "piece" => (
            "no attribute gathers pieces from among other fields".into(),
            "write `through = blocks(u8)` if the pieces follow their sizes, or hold the type to a spec"
                .into(),
        ),
        "blocks" if !matches!(&arguments[..], [size] if is_unsigned(size.to_string())) => (
            "`blocks` takes the type of each block's size, which is unsigned and has a fixed width".into(),
            "write `through = blocks(u8)`".into(),
        ),
        "lz4" | "lzo" if arguments.is_empty() || !is_sized => (
            format!("`{name}` data does not tell its own sizes"),
            format!("write `within = packed_size, through = {name}(plain_size)`"),
        ),
        _ if sniff_spec::builtin_codecs().any(|known| known == name.text) => return None,
        _ => (
            format!("there is no codec `{name}`"),
            match nearest(&name.text, sniff_spec::builtin_codecs()) {
                Some(near) => format!("did you mean `{near}`?"),
                None => "for your own, name a type that implements `Codec`".into(),
            },
        ),
    })
}
