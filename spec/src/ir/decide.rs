//! Choices that follow from the IR, and that both engines must make alike.

use super::{
    Arm, ArmTag, Expr, Field, IntWire, Length, Loop, LoopKind, Note, Prim, ShapeId, Spec, Type, Union, Wire,
};

/// Where the writer gets the number of a loop's iterations, or of a late array's items.
#[derive(Clone, Copy, Debug)]
pub enum Count<'i> {
    /// From the list in this slot.
    OfList(usize),
    /// From this expression.
    Evaluate(&'i Expr),
    /// From the note, if that has more than the fewest.
    Noted {
        /// Keeps the number that was read.
        note: Option<Note>,
        /// The number in a fresh value.
        fewest: usize,
    },
}

/// What the writer checks before it writes an arm.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArmCheck {
    /// Nothing.
    None,
    /// That the subject picks it.
    Picked,
    /// That a key is new, which the first arm stands for, just if the value holds an entry.
    Ref {
        /// Whether it does.
        is_new: bool,
    },
}

/// What an [`Expr::Member`] gives when its slot is absent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfAbsent {
    /// The slot is not optional.
    Never,
    /// Zero or false.
    Zero,
    /// An error.
    Fail,
}

/// How the reader compares a computed field with its expression, and words a difference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compare {
    /// As `i128`s.
    Int,
    /// As integers, one of which may not fit an `i128`.
    Wide,
    /// As `bool`s.
    Bool,
    /// By their bits.
    Float,
    /// As bytes, which for text are its UTF-8.
    Bytes,
}

impl Loop {
    /// How many iterations the writer makes.
    pub fn count(&self) -> Count<'_> {
        match (self.list, &self.kind) {
            (Some(list), _) => Count::OfList(list.slot),
            (None, LoopKind::Count { count, .. }) => Count::Evaluate(&count.value),
            (None, kind) => {
                Count::Noted { note: self.iterations, fewest: matches!(kind, LoopKind::Until(_)).into() }
            }
        }
    }
}

impl Field {
    /// The integer that the writer derives: the field's own or, for an array or bytes, that of an item.
    pub fn derived_int(&self) -> IntWire {
        match self.wire.leaf() {
            Wire::Int(int) | Wire::Bool(int) | Wire::Enum(_, int) => *int,
            wire => wire.held_int().unwrap_or(IntWire::BYTE),
        }
    }

    /// For a [`Role::LateArray`](super::Role::LateArray) that is `like` this slot: its length, and its count. Unless
    /// that is evaluated, the writer then does what the length asks of any array, before the items and after them.
    pub fn late_items(&self, like: Option<usize>) -> (&Length, Count<'_>) {
        let (Wire::Array { length, .. } | Wire::Run { length, .. }) = &self.wire else {
            unreachable!("only an array has items");
        };
        let count = match (like, length) {
            (Some(slot), _) => Count::OfList(slot),
            (None, Length::Exact(amount)) => Count::Evaluate(&amount.value),
            (None, _) => Count::Noted { note: None, fewest: 0 },
        };
        (length, count)
    }

    /// How it is compared with the value that it must have.
    pub fn compare(&self) -> Compare {
        match &self.wire {
            Wire::Int(int) | Wire::Enum(_, int) if int.prim() == Prim::U128 => Compare::Wide,
            Wire::Int(_) | Wire::Enum(..) | Wire::Computed(_) => Compare::Int,
            Wire::Bool(_) => Compare::Bool,
            Wire::Float(..) | Wire::Half(..) => Compare::Float,
            _ => Compare::Bytes,
        }
    }
}

impl Union {
    /// What the writer checks of the arm at this place.
    pub fn check(&self, place: usize, arm: &Arm) -> ArmCheck {
        match arm.tag {
            ArmTag::Met => ArmCheck::None,
            ArmTag::Check if self.is_ref => ArmCheck::Ref { is_new: place == 0 },
            ArmTag::Check => ArmCheck::Picked,
        }
    }
}

impl Spec {
    /// The slot of an [`Expr::Member`], and what it gives when that is absent.
    pub fn member(&self, shape: ShapeId, name: &str) -> (usize, IfAbsent) {
        let mut slots = self[shape].slots.iter().enumerate();
        let (place, slot) = slots.find(|(_, slot)| slot.name == name).expect("a member names a slot");
        let if_absent = match slot.ty {
            _ if !slot.optional => IfAbsent::Never,
            Type::Bool | Type::Int(_) | Type::Enum(_) | Type::Float(_) => IfAbsent::Zero,
            _ => IfAbsent::Fail,
        };
        (place, if_absent)
    }
}
