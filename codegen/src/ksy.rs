//! A spec as a Kaitai Struct `.ksy`.
//!
//! Kaitai has no variables and no nested blocks, so `build` runs each record symbolically: a cell becomes
//! an expression over what has been read, and a block becomes a type. It adds whatever might be needed,
//! and `tidy` takes out what was not.

mod branch;
mod build;
mod code;
mod expr;
mod facts;
mod field;
mod frame;
mod library;
mod model;
mod names;
mod number;
mod print;
mod region;
mod repeat;
mod tidy;
mod value;
mod yaml;

use sniff_spec::diagnostic::Diagnostic;
use sniff_spec::ir::Spec;

/// An exported spec.
#[derive(Clone, Debug)]
pub struct Export {
    /// The `.ksy` file.
    pub text: String,
    /// What it leaves out, in the order of the spec.
    pub warnings: Vec<Diagnostic>,
}

/// Writes a spec as a `.ksy`.
pub fn export(spec: &Spec) -> Export {
    let (mut model, warnings) = build::build(spec);
    tidy::tidy(&mut model);
    Export { text: print::print(spec, &model), warnings }
}
