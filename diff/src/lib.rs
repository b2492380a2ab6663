//! What an edit to a spec changes, on the wire and in Rust.
//!
//! The records of the two specs are paired. For each pair a proof either shows that both read every input alike,
//! or names where they may not; inputs are then made up until the interpreter confirms that.

mod api;
mod contrast;
mod moves;
mod pairing;
mod proof;
mod sample;
mod wire;
mod witness;

use sniff_engine::Interpreter;
use sniff_spec::ir::Spec;

pub use api::{Edit, Item, RustChange};
pub use contrast::Contrast;
use pairing::Pairing;
pub use sample::{Recipe, Sample, sample};
pub use wire::WireChange;
pub use witness::Witness;

/// The index of the old spec in any pair.
pub const OLD: usize = 0;

/// The index of the new spec in any pair.
pub const NEW: usize = 1;

/// Two specs, side by side.
pub struct Diff<'a>(Pairing<'a>);

impl<'a> Diff<'a> {
    /// Works out which parts of the old spec are which parts of the new one.
    pub fn new(old: &'a Spec, new: &'a Spec) -> Self {
        Self(Pairing::new([old, new]))
    }

    /// Where the two may read or write differently. With none, they surely do not.
    pub fn wire(&self) -> Vec<WireChange> {
        wire::changes(&self.0)
    }

    /// What changes in the generated types.
    pub fn rust(&self) -> Vec<RustChange> {
        api::changes(self.0.specs)
    }

    /// How the old and the new reader take one input.
    pub fn contrast(&self, readers: [&Interpreter<'_>; 2], bytes: &[u8]) -> Contrast {
        contrast::contrast(&self.0, readers, bytes)
    }
}
