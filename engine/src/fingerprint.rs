//! Adding a value to a fingerprint, as generated code does.

use sniff_runtime::__private::Fingerprint;
use sniff_spec::ir::{Form, ShapeId, Spec, Type, Wire};

use crate::Value;

/// Adds an item of a loop's list.
pub(crate) fn item(spec: &Spec, shape: ShapeId, item: &Value, print: &mut Fingerprint) {
    let slots = if spec[shape].form == Form::Struct { item.slots() } else { std::slice::from_ref(item) };
    self::slots(spec, shape, slots, print);
}

fn slots(spec: &Spec, shape: ShapeId, values: &[Value], print: &mut Fingerprint) {
    for (slot, held) in spec[shape].slots.iter().zip(values).filter(|(slot, _)| !slot.shown) {
        if slot.optional {
            print.number((!held.is_absent()).into());
        }
        if !(slot.optional && held.is_absent()) {
            value(spec, &slot.ty, held, print);
        }
    }
}

/// Adds an element of an array that leaves notes, which holds only numbers, bytes and text.
pub(crate) fn element(wire: &Wire, value: &Value, print: &mut Fingerprint) {
    match wire {
        Wire::Array { element, .. } => {
            print.number(value.length(None) as i128);
            value.elements().for_each(|each| self::element(element, &each, print));
        }
        Wire::Run { .. } => bytes(value, print),
        Wire::Float(..) | Wire::Half(..) => print.number(value.as_float().to_bits().into()),
        _ => print.number(value.as_int()),
    }
}

fn bytes(value: &Value, print: &mut Fingerprint) {
    match value {
        Value::Bytes(_) | Value::Text(_) => print.bytes(value.as_bytes()),
        _ => print.bytes(&value.elements().map(|byte| byte.as_int() as u8).collect::<Vec<_>>()),
    }
}

fn value(spec: &Spec, ty: &Type, value: &Value, print: &mut Fingerprint) {
    match ty {
        Type::Bool | Type::Int(_) | Type::Enum(_) => print.number(value.as_int()),
        Type::Float(_) => print.number(value.as_float().to_bits().into()),
        Type::Bytes(_) | Type::Text(_) => bytes(value, print),
        Type::Array(element, _) | Type::List(element) => {
            print.number(value.length(None) as i128);
            value.elements().for_each(|each| self::value(spec, element, &each, print));
        }
        Type::Struct(shape) | Type::Applied(shape, _) => {
            print.nested(|print| slots(spec, *shape, value.slots(), print));
        }
        Type::Union(union) => {
            let Value::Variant(place, held) = value.chosen(None) else { return };
            // The JSON of a `plain` format does not say which arm it means.
            print.number(if spec.keeps_derived { 0 } else { (*place).into() });
            slots(spec, spec[*union].variants[*place as usize].shape, held, print);
        }
        Type::Extern(_) | Type::Param(_) => {}
    }
}
