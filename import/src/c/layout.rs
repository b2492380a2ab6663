//! Where a compiler puts the members of a struct, by the System V rules as GCC applies them.

use super::types::{Length, Member, Record, Scope};

/// The room that a type takes.
#[derive(Clone, Copy)]
pub struct Shape {
    /// None if it depends on a member's value.
    pub size: Option<u64>,
    pub align: u64,
    /// Whether it ends in a flexible member, which its size leaves out.
    pub is_open: bool,
}

pub struct Layout {
    /// For each member.
    pub places: Vec<Result<Place, String>>,
    /// The bits of padding after the last member.
    pub tail: u64,
    pub shape: Option<Shape>,
    /// The first member that a compiler would pad before or after, where this layout does not.
    pub unpadded: Option<usize>,
}

impl Layout {
    pub fn has_padding(&self) -> bool {
        self.tail >= 8 || self.places.iter().flatten().any(|place| place.gap >= 8)
    }
}

#[derive(Clone, Copy)]
pub struct Place {
    /// The bits of padding before it.
    pub gap: u64,
    pub shape: Shape,
}

pub fn of(record: &Record, scope: &Scope) -> Layout {
    let padded = place_all(record, scope, false);
    let varies =
        record.members.iter().any(|member| scope.shape(&member.ty).is_ok_and(|shape| shape.size.is_none()));
    if !scope.is_unpadded && !varies {
        return padded;
    }
    let is_padded = |place: &Result<Place, String>| place.as_ref().is_ok_and(|place| place.gap >= 8);
    let last = (padded.tail >= 8 && !varies).then(|| record.members.len() - 1);
    Layout { unpadded: padded.places.iter().position(is_padded).or(last), ..place_all(record, scope, true) }
}

/// Whether it is the last member of a struct, and holds as many items as follow.
pub fn is_flexible(member: &Member) -> bool {
    matches!(member.ty.lengths.first(), Some(Length::Open | Length::Fixed(0, _)))
}

fn place_all(record: &Record, scope: &Scope, is_unpadded: bool) -> Layout {
    let is_packed = record.is_packed || is_unpadded;
    let (mut end, mut align, mut varies) = (0_u64, record.align, false);
    let mut places: Vec<Result<Place, String>> = Vec::new();
    let mut is_complete = true;
    for member in &record.members {
        let shape =
            scope.shape(&member.ty).and_then(|shape| match (member.width, scope.integer(&member.ty)) {
                (Some(width), integer)
                    if integer.is_none_or(|integer| width > (integer.bytes * 8).min(64)) =>
                {
                    Err("it is no bit field that sniff can hold".to_owned())
                }
                _ if !is_complete && !is_packed && record.packing != Some(1) => Err(String::new()),
                _ => Ok(shape),
            });
        is_complete &= shape.is_ok();
        places.push(shape.map(|shape| {
            let is_packed = is_packed || member.is_packed;
            let own = member
                .align
                .max(if is_packed { 1 } else { shape.align })
                .min(record.packing.unwrap_or(u64::MAX));
            let (from, unit) = (if record.is_union { 0 } else { end }, 8 * shape.align);
            let asked =
                if member.align > 1 { from.next_multiple_of(8 * own.min(member.align)) } else { from };
            let start = match member.width {
                None => from.next_multiple_of(8 * own),
                Some(0) => from.next_multiple_of(unit),
                Some(_) if is_packed || record.packing.is_some() => asked,
                // A bit field does not reach out of an integer of its type.
                Some(width) if asked % unit + width > 8 * shape.size.unwrap_or(0) => {
                    asked.next_multiple_of(unit)
                }
                Some(_) => asked,
            };
            if member.width.is_none() || member.name.is_some() {
                let bit_field = record.packing.filter(|_| member.width.is_some() && !is_unpadded);
                align = align.max(own).max(bit_field.map_or(1, |limit| limit.min(shape.align)));
            }
            varies |= shape.size.is_none();
            end = end.max(start + member.width.unwrap_or(8 * shape.size.unwrap_or(0)));
            Place { gap: start - from, shape }
        }));
    }
    let ends_open = record.members.last().zip(places.last()).is_some_and(|(member, place)| {
        is_flexible(member)
            || member.ty.lengths.is_empty() && place.as_ref().is_ok_and(|place| place.shape.is_open)
    });
    let (size, is_open) = (end.next_multiple_of(8 * align), ends_open && !record.is_union);
    let is_known = is_complete && size / 8 <= u32::MAX.into() && !(varies && record.is_union);
    let shape = is_known.then_some(Shape { size: (!varies).then_some(size / 8), align, is_open });
    Layout { places, tail: if is_known && !is_open { size - end } else { 0 }, shape, unpadded: None }
}
