//! Loads a spec that a macro names or holds.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;
use std::{env, fs, slice};

use proc_macro2::TokenStream;
use quote::quote;
use sniff_spec::diagnostic::render;
use sniff_spec::ir::Spec;
use sniff_spec::load::{Parsed, parse_file, parse_text};
use syn::LitStr;

/// A checked spec.
#[derive(Clone)]
pub(crate) struct Loaded {
    pub spec: Spec,
    /// Each as `sniff check` shows it.
    pub warnings: Vec<String>,
    /// The path and the content of each of its files.
    files: Vec<(PathBuf, Vec<u8>)>,
}

impl Loaded {
    /// The items that make rustc depend on its files.
    pub fn tracking(&self) -> TokenStream {
        let files = self.files.iter().map(|(file, _)| file.to_string_lossy());
        quote!(#(const _: &[u8] = ::core::include_bytes!(#files);)*)
    }
}

thread_local! {
    /// Many types can be held to one spec, which is checked once for as long as its files stay the same.
    static KNOWN: RefCell<HashMap<Vec<PathBuf>, Loaded>> = RefCell::default();
}

/// The spec at `path`.
pub(crate) fn load(path: &LitStr, include: &[&LitStr]) -> syn::Result<Loaded> {
    let paths = in_package(&[&[path], include].concat());
    let is_current =
        |known: &&Loaded| known.files.iter().all(|(path, text)| fs::read(path).is_ok_and(|now| now == *text));
    if let Some(known) = KNOWN.with_borrow(|known| known.get(&paths).filter(is_current).cloned()) {
        return Ok(known);
    }
    let loaded = check(parse_file(&paths[0], &paths[1..]), 0).map_err(|problems| {
        syn::Error::new(path.span(), format!("cannot compile `{}`\n\n{}", path.value(), problems.trim_end()))
    })?;
    KNOWN.with_borrow_mut(|known| known.insert(paths, loaded.clone()));
    Ok(loaded)
}

/// The spec that is `text`. It is taken for a file `spec.sniff` beside the package's `Cargo.toml`.
pub(crate) fn load_inline(text: &LitStr, include: &[&LitStr]) -> syn::Result<Loaded> {
    let parsed =
        parse_text(&package().join("spec.sniff"), &at_the_margin(&text.value()), &in_package(include));
    check(parsed, 1).map_err(|problems| {
        syn::Error::new(text.span(), format!("cannot compile this spec\n\n{}", problems.trim_end()))
    })
}

/// Text without the indentation of the Rust around it. Its first line follows the quote, so it has none.
fn at_the_margin(text: &str) -> String {
    let depth = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    // The lines under a first line that opens a block are its body.
    let opens_block = first.trim_end().ends_with(':');
    let margin =
        rest.lines().filter(|line| !line.trim().is_empty() && !opens_block).map(depth).min().unwrap_or(0);
    let lines = rest.lines().map(|line| &line[margin.min(depth(line))..]);
    [first.trim_start()].into_iter().chain(lines).flat_map(|line| [line, "\n"]).collect()
}

fn package() -> PathBuf {
    env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default().into()
}

fn in_package(paths: &[&LitStr]) -> Vec<PathBuf> {
    paths.iter().map(|path| package().join(path.value())).collect()
}

/// The files from the number `first_saved` on are on the disk.
fn check(parsed: Parsed, first_saved: usize) -> Result<Loaded, String> {
    let mut checked = parsed.check();
    let paths: Vec<_> =
        checked.sources.files.iter().skip(first_saved).map(|file| file.path.clone()).collect();
    for file in &mut checked.sources.files {
        file.path = file.path.strip_prefix(package()).unwrap_or(&file.path).to_owned();
    }
    let Some(spec) = checked.spec else { return Err(render(&checked.diagnostics, &checked.sources, false)) };
    let warnings =
        checked.diagnostics.iter().map(|warning| render(slice::from_ref(warning), &checked.sources, false));
    let files = paths.iter().map(|path| Ok((std::path::absolute(path)?, fs::read(path)?)));
    let files = files.collect::<std::io::Result<_>>().map_err(|error| error.to_string())?;
    Ok(Loaded { spec, warnings: warnings.collect(), files })
}
