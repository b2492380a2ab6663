//! The lazy form of a spec, in which an `at` block or a loop to the end is a handle that reads it on demand.
//!
//! Each such *part* is cut out into a record of its own, whose inputs are the values that it needs from around it.
//! What is left is IR like any other, but only for reading: the writer's roles and duties are stale.

#[cfg(feature = "text")]
mod split;

use crate::ir::{ExternId, RecordId, Spec};

/// A spec in its lazy form. All that was in the spec keeps its id.
pub struct Lazy {
    /// The records, with a field of an extern type in place of each part.
    pub spec: Spec,
    /// The parts.
    pub parts: Vec<Part>,
    /// For each record, whether it or its type differs from the spec's. Parts do.
    pub changed: Vec<bool>,
    /// For each record, whether reading it needs to know where the input ends.
    pub needs_end: Vec<bool>,
}

/// Something that is read on demand.
pub struct Part {
    /// The type of its handle. The arguments of such a field are those of the record, and then for an `at` its
    /// offset and any length.
    pub handle: ExternId,
    /// What reads the block, or one item. Its shape may be a [`Form::Value`](crate::ir::Form::Value).
    pub record: RecordId,
    /// Whether it is a list, rather than an `at`.
    pub is_list: bool,
    /// What goes in front of the paths in the record. It has the brackets of the handle's own path.
    pub path: String,
}
