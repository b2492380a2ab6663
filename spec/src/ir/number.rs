//! Integers that have several forms.

use super::{IntWire, Range};
use crate::source::Span;

/// A `number` declaration.
///
/// The reader takes the first form that matches. The writer takes the form that the number was read in if that holds it,
/// and otherwise the first that does.
#[derive(Clone, Debug)]
pub struct Number {
    /// Its name.
    pub name: String,
    /// Its comments.
    pub doc: String,
    /// Its name in the text.
    pub span: Span,
    /// At least one. They use only numbers that come before this one in the spec's list.
    pub forms: Vec<NumberForm>,
}

/// One form of a [`Number`]. Its value is `offset` plus each piece times its weight.
#[derive(Clone, Debug)]
pub struct NumberForm {
    /// Its statements, on one line.
    pub text: String,
    /// Its comments.
    pub doc: String,
    /// What is on the wire: from 1 to 32.
    pub words: Vec<Word>,
    /// The heaviest first.
    pub pieces: Vec<Piece>,
    /// See above.
    pub offset: i128,
    /// The values that it may have.
    pub range: Range,
}

/// An integer in a form.
#[derive(Clone, Copy, Debug)]
pub struct Word {
    /// At most 64 bits, with no note and no cell, and no bit field.
    pub int: IntWire,
    /// Whether its byte order gives way to the one in force where the number is used.
    pub inherits: bool,
    /// The bits that are literal.
    pub mask: i128,
    /// What they are.
    pub literal: i128,
}

/// Some bits of a [`Word`].
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    /// The word's place.
    pub word: usize,
    /// The place of the lowest.
    pub shift: u8,
    /// How many there are.
    pub bits: u8,
    /// What they may hold. They are signed if that can be negative.
    pub range: Range,
    /// Never 0.
    pub weight: i128,
}
