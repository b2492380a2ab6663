//! Loads a spec that a macro names.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use proc_macro2::TokenStream;
use quote::quote;
use sniff_spec::diagnostic::render;
use sniff_spec::ir::Spec;
use syn::LitStr;

/// A checked spec, with the path and the content of each of its files.
#[derive(Clone)]
struct Loaded {
    spec: Spec,
    files: Vec<(PathBuf, Vec<u8>)>,
}

thread_local! {
    /// Many types can be held to one spec, which is checked once for as long as its files stay the same.
    static KNOWN: RefCell<HashMap<Vec<PathBuf>, Loaded>> = RefCell::default();
}

/// A checked spec, and the items that make rustc depend on its files.
pub(crate) fn load(path: &LitStr, include: &[&LitStr]) -> syn::Result<(Spec, TokenStream)> {
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    let paths: Vec<_> = [&path].into_iter().chain(include).map(|path| package.join(path.value())).collect();
    let is_current =
        |known: &&Loaded| known.files.iter().all(|(path, text)| fs::read(path).is_ok_and(|now| now == *text));
    let known = KNOWN.with_borrow(|known| known.get(&paths).filter(is_current).cloned());
    let loaded = known.map_or_else(|| check(&package, &paths), Ok).map_err(|problems| {
        syn::Error::new(path.span(), format!("cannot compile `{}`\n\n{}", path.value(), problems.trim_end()))
    })?;
    let files = loaded.files.iter().map(|(file, _)| file.to_string_lossy());
    let tracking = quote!(#(const _: &[u8] = ::core::include_bytes!(#files);)*);
    Ok((loaded.spec, tracking))
}

/// `paths` has the spec, and then the folders of its imports.
fn check(package: &Path, paths: &[PathBuf]) -> Result<Loaded, String> {
    let mut checked = sniff_spec::load::parse_file(&paths[0], &paths[1..]).check();
    let Some(spec) = checked.spec else {
        for file in &mut checked.sources.files {
            file.path = file.path.strip_prefix(package).unwrap_or(&file.path).to_owned();
        }
        return Err(render(&checked.diagnostics, &checked.sources, false));
    };
    let files = checked
        .sources
        .files
        .iter()
        .map(|file| Ok((std::path::absolute(&file.path)?, fs::read(&file.path)?)));
    let loaded =
        Loaded { spec, files: files.collect::<std::io::Result<_>>().map_err(|error| error.to_string())? };
    KNOWN.with_borrow_mut(|known| known.insert(paths.to_vec(), loaded.clone()));
    Ok(loaded)
}
