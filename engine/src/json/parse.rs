//! From JSON text to a value, led by its type, with no tree in between.

use std::cell::RefCell;
use std::fmt;
use std::io::{self, BufReader, Read};
use std::rc::Rc;

use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use sniff_runtime::__private::json::{Buffered, LAYOUT_KEY, NO_LAYOUT};
use sniff_runtime::__private::{Budget, Nesting};
use sniff_runtime::{Layout, Limits};
use sniff_spec::diagnostic::nearest;
use sniff_spec::ir::{Form, Origin, ShapeId, Slot, Spec, Type, Union, Variant};

use super::{JsonError, scalar};
use crate::Value;

/// The value of type `ty` that JSON text spells. The text is not held.
pub fn parse_json(spec: &Spec, ty: &Type, text: &mut dyn Read, limits: Limits) -> Result<Value, JsonError> {
    let parser = Parser {
        spec,
        limits,
        nesting: RefCell::new(Nesting::new()),
        budget: RefCell::new(Budget::new(limits, 0)),
        steps: RefCell::default(),
    };
    let mut start = Vec::new();
    let unread = |error| JsonError { path: String::new(), cause: serde_json::Error::io(error) };
    text.take(3).read_to_end(&mut start).map_err(unread)?;
    let text = start.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(&start).chain(text);
    let mut input = serde_json::Deserializer::from_reader(BufReader::with_capacity(
        1 << 15,
        Earning(text, &parser.budget),
    ));
    // Only what the type allows is ever entered, and `Parser::nesting` bounds that.
    input.disable_recursion_limit();
    let value = Typed(&parser, ty).deserialize(&mut input).and_then(|value| input.end().map(|()| value));
    value.map_err(|cause| {
        let path: String = parser.steps.take().into_iter().rev().collect();
        JsonError { path: path.trim_start_matches('.').to_owned(), cause }
    })
}

/// Text that adds to a budget as it arrives.
struct Earning<'b, R>(R, &'b RefCell<Budget>);

impl<R: Read> Read for Earning<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| self.1.borrow_mut().earn(count))
    }
}

struct Parser<'s> {
    spec: &'s Spec,
    limits: Limits,
    nesting: RefCell<Nesting>,
    /// `{}` stands for any number of absent slots, so the text's size alone does not bound memory.
    budget: RefCell<Budget>,
    /// The path of the error on its way out, from the inside.
    steps: RefCell<Vec<String>>,
}

impl Parser<'_> {
    fn under_key<T, E>(&self, key: &str, result: Result<T, E>) -> Result<T, E> {
        result.inspect_err(|_| self.steps.borrow_mut().push(format!(".{key}")))
    }

    fn pay_for<E: Error>(&self, values: usize) -> Result<(), E> {
        self.budget.borrow_mut().spend(values * size_of::<Value>()).map_err(E::custom)
    }

    fn empty_slots<E: Error>(&self, count: usize) -> Result<Rc<[Value]>, E> {
        // The allocation's own header takes as much as one more.
        self.pay_for(count + 1)?;
        Ok((0..count).map(|_| Value::Absent).collect())
    }
}

/// Takes a value of any type.
#[derive(Clone, Copy)]
struct Typed<'p>(&'p Parser<'p>, &'p Type);

impl<'de> DeserializeSeed<'de> for Typed<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Value, D::Error> {
        let Self(parser, ty) = self;
        match ty {
            Type::List(element) => input.deserialize_seq(Items(Typed(parser, element), None)),
            Type::Array(element, length) => {
                input.deserialize_seq(Items(Typed(parser, element), Some(*length)))
            }
            Type::Struct(shape) => Slots(parser, *shape).deserialize(input).map(Value::Struct),
            Type::Union(union) if parser.spec.keeps_derived => {
                Arm(parser, &parser.spec[*union]).candidates(&serde::Deserialize::deserialize(input)?)
            }
            Type::Union(union) => input.deserialize_any(Arm(parser, &parser.spec[*union])),
            _ => scalar::take(parser.spec, ty, input),
        }
    }
}

/// Takes a list, or an array of this length.
struct Items<'p>(Typed<'p>, Option<usize>);

impl<'de> Visitor<'de> for Items<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut input: A) -> Result<Value, A::Error> {
        let Self(element @ Typed(parser, _), length) = self;
        let mut items = Vec::with_capacity(length.unwrap_or(0).min(16));
        while let Some(item) = input
            .next_element_seed(element)
            .inspect_err(|_| parser.steps.borrow_mut().push(format!("[{}]", items.len())))?
        {
            if items.len() == items.capacity() {
                parser.pay_for(items.len())?;
            }
            items.push(item);
        }
        match length.filter(|&wanted| wanted != items.len()) {
            Some(wanted) => Err(Error::custom(format_args!("wanted {wanted} items, found {}", items.len()))),
            None => Ok(Value::list(items)),
        }
    }
}

/// Takes the slots of a struct.
struct Slots<'p>(&'p Parser<'p>, ShapeId);

impl<'de> DeserializeSeed<'de> for Slots<'_> {
    type Value = Rc<[Value]>;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Self::Value, D::Error> {
        let (parser, shape) = (self.0, &self.0.spec[self.1]);
        if !(shape.origin == Origin::Record && parser.spec[shape.record].recursive) {
            return input.deserialize_map(self);
        }
        parser.nesting.borrow_mut().enter(&parser.limits).map_err(Error::custom)?;
        let slots = input.deserialize_map(self);
        parser.nesting.borrow_mut().leave();
        slots
    }
}

impl<'de> Visitor<'de> for Slots<'_> {
    type Value = Rc<[Value]>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut input: A) -> Result<Self::Value, A::Error> {
        let (parser, shape) = (self.0, &self.0.spec[self.1]);
        let mut slots = parser.empty_slots(shape.slots.len() + usize::from(shape.layout))?;
        let values = Rc::make_mut(&mut slots);
        let mut key = Key { slots: &shape.slots, has_layout: shape.layout, likely: 0 };
        while let Some(place) = input.next_key_seed(key)? {
            let slot = shape.slots.get(place);
            let value = match slot {
                _ if !values[place].is_absent() => Err(Error::custom("the key is given twice")),
                Some(slot) => input.next_value_seed(Typed(parser, &slot.ty)),
                None => input.next_value().map(|layout: Layout| Value::Layout(Some(layout.into()))),
            };
            values[place] = parser.under_key(slot.map_or(LAYOUT_KEY, |slot| &slot.name), value)?;
            key.likely = place + 1;
        }
        let missing =
            shape.slots.iter().zip(&*values).find(|(slot, value)| !slot.optional && value.is_absent());
        if let Some((slot, _)) = missing {
            return parser.under_key(&slot.name, Err(Error::custom("the key is missing")));
        }
        if let Some(layout @ Value::Absent) = values.get_mut(shape.slots.len()) {
            *layout = Value::Layout(None);
        }
        Ok(slots)
    }
}

/// Takes a key, and gives the place of its slot. The layout's is after the last.
#[derive(Clone, Copy)]
struct Key<'p> {
    slots: &'p [Slot],
    has_layout: bool,
    /// Keys mostly come in order, so the search starts here.
    likely: usize,
}

impl<'de> DeserializeSeed<'de> for Key<'_> {
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<usize, D::Error> {
        input.deserialize_str(self)
    }
}

impl Visitor<'_> for Key<'_> {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: Error>(self, key: &str) -> Result<usize, E> {
        let count = self.slots.len();
        if key == LAYOUT_KEY {
            return if self.has_layout { Ok(count) } else { Err(E::custom(NO_LAYOUT)) };
        }
        let mut places = (self.likely..count).chain(0..self.likely.min(count));
        let found = places.find(|&place| self.slots[place].name == key);
        found.ok_or_else(|| unknown("key", key, self.slots.iter().map(|slot| slot.name.as_str()).collect()))
    }
}

/// Takes the value of a `match`.
struct Arm<'p>(&'p Parser<'p>, &'p Union);

impl Arm<'_> {
    /// Tries a value that has no label as each arm. If it fits none, the error is that of the nearest miss.
    fn candidates<E: Error>(&self, given: &Buffered) -> Result<Value, E> {
        let Self(parser, union) = self;
        let mut nearest: Option<(Vec<String>, String)> = None;
        let mut attempt = |(place, variant): (u32, &Variant)| {
            let (shape, input) = (&parser.spec[variant.shape], given.replay::<serde::de::value::Error>());
            let held = match shape.form {
                Form::Unit => serde::Deserialize::deserialize(input).map(|()| Rc::default()),
                Form::Value => {
                    Typed(parser, &shape.slots[0].ty).deserialize(input).map(|value| [value].into())
                }
                Form::Struct => Slots(parser, variant.shape).deserialize(input),
            };
            held.map(|held| Value::Variant(place, held)).unwrap_or_else(|error| {
                let steps = parser.steps.take();
                if nearest.as_ref().is_none_or(|(best, _)| steps.len() > best.len()) {
                    nearest = Some((steps, format!("it fits no arm; as `{}`: {error}", variant.label)));
                }
                Value::Absent
            })
        };
        let all: Rc<[Value]> = (0..).zip(&union.variants).map(&mut attempt).collect();
        let mut fitting = all.iter().filter(|one| !one.is_absent());
        match (fitting.next(), fitting.next()) {
            (Some(only), None) => Ok(only.clone()),
            (Some(_), _) => Ok(Value::Candidates(all)),
            (None, _) => {
                let (steps, message) = nearest.unwrap_or_default();
                parser.steps.replace(steps);
                Err(E::custom(message))
            }
        }
    }

    fn find<E: Error>(&self, label: &str) -> Result<(u32, ShapeId), E> {
        let variants = &self.1.variants;
        let found = (0..).zip(variants).find(|(_, variant)| variant.label == label);
        found
            .map(|(place, variant)| (place, variant.shape))
            .ok_or_else(|| unknown("label", label, variants.iter().map(|variant| &*variant.label).collect()))
    }
}

impl<'de> Visitor<'de> for Arm<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a label, or an object with one key")
    }

    fn visit_str<E: Error>(self, label: &str) -> Result<Value, E> {
        let (place, shape) = self.find(label)?;
        match self.0.spec[shape].form {
            Form::Unit => Ok(Value::Variant(place, Rc::default())),
            _ => Err(E::custom(format_args!("`{label}` holds a value, so write {{\"{label}\": ...}}"))),
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, mut input: A) -> Result<Value, A::Error> {
        let not_one = |found| Error::custom(format_args!("wanted the label of one arm, found {found}"));
        let label: String = input.next_key()?.ok_or_else(|| not_one("none"))?;
        let (parser, (place, id)) = (self.0, self.find(&label)?);
        let shape = &parser.spec[id];
        let held = match shape.form {
            Form::Unit => input.next_value().map(|()| Rc::default()),
            Form::Value => {
                input.next_value_seed(Typed(parser, &shape.slots[0].ty)).map(|value| [value].into())
            }
            Form::Struct => input.next_value_seed(Slots(parser, id)),
        };
        let held = parser.under_key(&label, held)?;
        match input.next_key::<IgnoredAny>()? {
            Some(_) => Err(not_one("a second key")),
            None => Ok(Value::Variant(place, held)),
        }
    }
}

/// How many of the known names an error lists.
const MOST_LISTED: usize = 12;

fn unknown<E: Error>(what: &str, name: &str, known: Vec<&str>) -> E {
    let name: String = name.chars().take(80).collect();
    let hint = match nearest(&name, known.iter().copied()) {
        Some(near) => format!("did you mean `{near}`?"),
        None if known.is_empty() => "there are none here".to_owned(),
        None => {
            let more = if known.len() > MOST_LISTED { ", …" } else { "" };
            format!("wanted one of `{}`{more}", known[..known.len().min(MOST_LISTED)].join("`, `"))
        }
    };
    E::custom(format_args!("unknown {what} `{}`; {hint}", name.escape_debug()))
}
