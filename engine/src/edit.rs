//! Changing the part of a value that a path names.

use std::cell::Cell;
use std::rc::Rc;

use sniff_spec::diagnostic::nearest;
use sniff_spec::ir::{Form, ShapeId, Spec, StatementKind, Type, Union};

use crate::error::suggestion;
use crate::initial::initial_slots;
use crate::near::nearest_path;
use crate::{Error, Value};

/// One step of a path.
#[derive(Clone, Copy)]
pub(crate) enum Step<'p> {
    /// A field, or the label of an arm.
    Member(&'p str),
    Item(usize),
}

/// The steps of a path such as `frames[2].riff`; none if an index is no number.
pub(crate) fn steps(path: &str) -> Option<Vec<Step<'_>>> {
    let parts = path.split(['.', '[']).filter(|part| !part.is_empty());
    parts
        .map(|part| {
            part.strip_suffix(']').map_or(Some(Step::Member(part)), |n| n.parse().ok().map(Step::Item))
        })
        .collect()
}

/// Makes the new value, once its type is known.
pub(crate) type Make<'c> = Box<dyn FnOnce(&Type) -> Result<Value, Error> + 'c>;

pub(crate) enum Change<'c> {
    Set(Make<'c>),
    Insert(Make<'c>),
    Remove,
    /// Puts a copy of an item after it.
    Duplicate,
    /// Gives an item this index.
    Move(usize),
    /// Gives a match the arm with this label.
    Arm(&'c str),
}

pub(crate) struct Editor<'e> {
    pub spec: &'e Spec,
    pub path: &'e str,
    /// Whether the path has led nowhere, and then any name that it may misspell.
    pub lost: Cell<Option<Option<String>>>,
}

impl Editor<'_> {
    pub fn apply(&self, ty: &Type, value: &mut Value, change: Change<'_>) -> Result<(), Error> {
        let steps = steps(self.path).ok_or_else(|| self.refuse("an index is a number, from 0"))?;
        self.walk(ty, value, &steps, change).map_err(|error| match (error, self.lost.take()) {
            (Error::Path { reason, .. }, Some(name)) => {
                let near = nearest_path(self.spec, ty, value, self.path).or(name);
                self.refuse(reason + &suggestion(near.as_deref()))
            }
            (error, _) => error,
        })
    }

    fn refuse(&self, reason: impl Into<String>) -> Error {
        Error::Path { path: self.path.to_owned(), reason: reason.into() }
    }

    /// Refuses a path that leads nowhere.
    fn lost(&self, reason: String) -> Error {
        self.misspelled(reason, None)
    }

    /// Likewise, with a name that may be meant if no whole path is near, as that of an absent field.
    fn misspelled(&self, reason: String, name: Option<&str>) -> Error {
        self.lost.set(Some(name.map(String::from)));
        self.refuse(reason)
    }

    fn walk(&self, ty: &Type, value: &mut Value, steps: &[Step], change: Change<'_>) -> Result<(), Error> {
        match (steps, ty) {
            ([], _) => match change {
                Change::Set(make) => make(ty).map(|new| *value = new),
                Change::Insert(_) => Err(self.refuse("only an item of a list can be inserted")),
                Change::Duplicate | Change::Move(_) => Err(self.refuse("it is no item of a list")),
                Change::Arm(label) => {
                    let Type::Union(union) = ty else { return Err(self.refuse("it is no `match`")) };
                    let place = self.arm_called(&self.spec[*union], label)?;
                    let slots = initial_slots(self.spec, self.spec[*union].variants[place].shape);
                    *value = Value::Variant(place as u32, slots);
                    Ok(())
                }
                Change::Remove => {
                    Err(self.refuse("only an item of a list or an optional field can be removed"))
                }
            },
            ([Step::Item(index), rest @ ..], Type::List(_) | Type::Array(..)) => {
                self.item(ty, value, *index, rest, change)
            }
            ([Step::Item(index), ..], _) => {
                Err(self.lost(format!("`[{index}]` follows something that is no list")))
            }
            ([Step::Member(name), rest @ ..], Type::Struct(shape)) => {
                self.member(*shape, value.slots_mut(), name, rest, change)
            }
            ([Step::Member(_), ..], Type::Union(id)) if self.spec.keeps_derived => {
                self.held(&self.spec[*id], value, steps, change)
            }
            ([Step::Member(label), rest @ ..], Type::Union(id)) => {
                self.arm(&self.spec[*id], value, label, rest, change)
            }
            ([Step::Member(name), ..], _) => {
                Err(self.lost(format!("`{name}` follows something that has no fields")))
            }
        }
    }

    fn item(
        &self,
        list: &Type,
        value: &mut Value,
        index: usize,
        rest: &[Step],
        change: Change<'_>,
    ) -> Result<(), Error> {
        let (element, count) = (list.element().unwrap_or(Type::Bool), value.count());
        let resizes =
            rest.is_empty() && matches!(change, Change::Insert(_) | Change::Remove | Change::Duplicate);
        let insert =
            |list: &mut Value, index, item| list.change_around(index, |items, at| items.insert(at, item));
        match change {
            _ if resizes && matches!(list, Type::Array(..)) => {
                return Err(self.refuse(format!("the array always has {count} items")));
            }
            Change::Insert(make) if resizes && index <= count => insert(value, index, make(&element)?),
            _ if index >= count => return Err(self.lost(format!("the list has {count} items"))),
            Change::Duplicate if resizes => {
                // What has no meaning, such as its place in the file, stays with the original.
                let copy = value.item(index).without_layout();
                insert(value, index + 1, copy);
            }
            Change::Move(to) if rest.is_empty() => {
                let item = value.change_around(index, Vec::remove);
                insert(value, to.min(count - 1), item);
            }
            Change::Remove if resizes => drop(value.change_around(index, Vec::remove)),
            _ => {
                return value
                    .change_around(index, |items, at| self.walk(&element, &mut items[at], rest, change));
            }
        }
        Ok(())
    }

    fn member(
        &self,
        id: ShapeId,
        values: &mut [Value],
        name: &str,
        rest: &[Step],
        change: Change<'_>,
    ) -> Result<(), Error> {
        let found = self.spec[id].slots.iter().zip(values).find(|(slot, _)| slot.name == name);
        let (slot, value) = found.ok_or_else(|| self.no_slot(id, name))?;
        match (rest, &change) {
            ([], Change::Set(_)) => self.walk(&slot.ty, value, rest, change),
            _ if value.is_absent() => Err(self.refuse(format!("`{name}` is absent"))),
            ([], Change::Remove) if slot.optional => {
                *value = Value::Absent;
                Ok(())
            }
            _ => self.walk(&slot.ty, value, rest, change),
        }
    }

    fn no_slot(&self, id: ShapeId, name: &str) -> Error {
        let shape = &self.spec[id];
        let is_derived = self.spec[shape.record].statements.iter().any(|statement| {
            matches!(&statement.kind, StatementKind::Field(field) if field.name == name && field.role.slot().is_none())
        });
        let near = nearest(name, shape.slots.iter().map(|slot| slot.name.as_str()));
        let name = name.escape_debug();
        if is_derived {
            self.refuse(format!("`{name}` is worked out when the file is written"))
        } else {
            self.misspelled(format!("there is no field `{name}`"), near)
        }
    }

    fn arm_called(&self, union: &Union, label: &str) -> Result<usize, Error> {
        let labels = || union.variants.iter().map(|variant| variant.label.as_str());
        let reason = || format!("there is no arm `{}`", label.escape_debug());
        labels()
            .position(|known| known == label)
            .ok_or_else(|| self.misspelled(reason(), nearest(label, labels())))
    }

    fn arm(
        &self,
        union: &Union,
        value: &mut Value,
        label: &str,
        rest: &[Step],
        change: Change<'_>,
    ) -> Result<(), Error> {
        let place = self.arm_called(union, label)?;
        let shape = union.variants[place].shape;
        match (change, self.spec.held(shape)) {
            (Change::Set(make), Some(ty)) if rest.is_empty() => {
                let slots = match make(&ty)? {
                    Value::Struct(slots) if self.spec[shape].form == Form::Struct => slots,
                    held => Rc::from([held]),
                };
                *value = Value::Variant(place as u32, slots);
                Ok(())
            }
            (change, _) => match *value {
                Value::Variant(taken, _) if taken as usize != place => {
                    Err(self.lost(format!("the arm is `{}`", union.variants[taken as usize].label)))
                }
                _ => self.held(union, value, rest, change),
            },
        }
    }

    /// Goes on in what the present arm holds.
    fn held(
        &self,
        union: &Union,
        value: &mut Value,
        steps: &[Step],
        change: Change<'_>,
    ) -> Result<(), Error> {
        let Value::Variant(place, _) = *value else {
            return Err(self.refuse("its JSON fits several arms, so set it as a whole"));
        };
        let (variant, slots) = (&union.variants[place as usize], value.slots_mut());
        let shape = &self.spec[variant.shape];
        match (shape.form, steps) {
            (Form::Value, _) => self.walk(&shape.slots[0].ty, &mut slots[0], steps, change),
            (Form::Struct, [Step::Member(name), rest @ ..]) => {
                self.member(variant.shape, slots, name, rest, change)
            }
            (Form::Struct, _) => Err(self.refuse(format!("`{}` holds fields, so name one", variant.label))),
            (Form::Unit, _) => Err(self.refuse(format!("`{}` holds nothing", variant.label))),
        }
    }
}
