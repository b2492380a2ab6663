//! The value that something new starts with.

use sniff_spec::ir::{ShapeId, Spec, Type};

use crate::Value;

impl Value {
    /// What `Default` gives in generated code: what `initial` says, or else zero, empty, no optional field, and the default arm.
    pub fn initial(spec: &Spec, ty: &Type) -> Self {
        match ty {
            Type::Struct(shape) => Self::Struct(initial_slots(spec, *shape)),
            Type::Union(union) => {
                let place = spec[*union].default;
                Self::Variant(place as u32, initial_slots(spec, spec[*union].variants[place].shape))
            }
            Type::Array(element, length) => Self::list(vec![Self::initial(spec, element); *length]),
            Type::Enum(id) => Self::int(spec[*id].members.first().map_or(0, |first| first.value)),
            _ => Self::zero(ty),
        }
    }
}

pub(crate) fn initial_slots(spec: &Spec, id: ShapeId) -> std::rc::Rc<[Value]> {
    let slots = spec[id].slots.iter().zip(spec.initials(id)).map(|(slot, initial)| match initial {
        _ if slot.optional => Value::Absent,
        Some(initial) => initial.into(),
        None => Value::initial(spec, &slot.ty),
    });
    slots.chain(spec[id].layout.then_some(Value::Layout(None))).collect()
}
