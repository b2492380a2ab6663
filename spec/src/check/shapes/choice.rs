//! The enum that a `match` fills.

use std::collections::HashMap;

use super::{Builder, Filled, Open, unique};
use crate::check::body::{Choice, DefKind, Linear};
use crate::ir::{Arm, Constant, Form, Origin, Patterns, Slot, StatementId, Type, Union, UnionId, Variant};
use crate::types::values_of;

impl Builder<'_> {
    pub(super) fn choice(&mut self, shape: &mut Open, id: StatementId, choice: &Choice) -> Filled {
        let is_ref = choice.is_ref;
        if is_ref && !self.derived.stores(id) {
            return self.branch(shape, id, [&choice.arms[0].body, &Vec::new()]);
        }
        let derived = self.derived.setting.get(&id).map(|&place| &self.body.uses[place].linear);
        let tag = derived.map_or(&choice.ty, |derived| &derived.target.ty).clone();
        let (union, home, variants) = (UnionId(self.made.unions.len()), (shape.id, 0), Vec::new());
        let declared_by = union;
        self.made.unions.push(Union { home, variants, tag, default: 0, is_ref, borrows: false, declared_by });
        for place in 0..choice.arms.len() {
            let variant = self.variant(id, choice, (union, place), derived);
            self.made[union].variants.push(variant);
        }
        self.label(union, choice);
        let name = self.body[id].name.clone().or_else(|| {
            match &self.made[self.made[union].variants.first()?.shape].slots[..] {
                [only] => Some(only.name.clone()),
                _ => None,
            }
        });
        if name.is_none() && is_ref {
            let message = "this `ref` stores several fields, so it needs a name";
            self.report.no_name(self.body[id].span, message, &format!("ref {}", choice.text), "entry");
        }
        let slot = self.slot(id, &name.unwrap_or_default(), Type::Union(union), Type::Union(union));
        let slot = self.add(shape, id, slot, false);
        self.made[union].home.1 = slot;
        self.slots.unions.insert(id, union);
        Filled::one(slot)
    }

    fn variant(
        &mut self,
        id: StatementId,
        choice: &Choice,
        (union, place): (UnionId, usize),
        derived: Option<&Linear>,
    ) -> Variant {
        let arm = &choice.arms[place];
        let tag = self.tag_of(arm, &self.made[union].tag, derived).filter(|_| !self.made[union].is_ref);
        let (mut open, held) = (self.new_shape(), derived.filter(|_| tag.is_none()));
        let shape = open.id;
        if let Some(Linear { target, .. }) = held {
            let source = target.sources.first().filter(|_| target.steps.is_empty());
            let field =
                source.and_then(|(def, _)| self.body.def(*def).kind.statements()).map(|(field, _)| field);
            let declared = field.and_then(|field| Some(&self.body.field(field)?.declared));
            let declared = declared.filter(|ty| matches!(ty, Type::Param(_))).unwrap_or(&target.ty).clone();
            let slot = self.slot(field.unwrap_or(id), &target.name, target.ty.clone(), declared);
            open.given.push((unique(&slot.name, &mut open.names), false));
            self.made[shape].slots.push(slot);
        }
        self.fill(open, &[&arm.body]);
        self.made[shape].origin = Origin::Arm(union, place);
        self.made[shape].form = match self.only_value(shape) {
            _ if self.made[shape].slots.is_empty() => Form::Unit,
            Some(_) if held.is_none() => Form::Value,
            _ => Form::Struct,
        };
        let doc = choice.labels[place].1.clone();
        let doc = self
            .only_value(shape)
            .filter(|_| doc.is_empty() && held.is_none())
            .map_or(doc, |only| only.doc.clone());
        Variant { label: String::new(), doc, shape, tag, holds_tag: held.is_some() }
    }

    /// The one value of the derived field, or else of the subject, that picks an arm.
    fn tag_of(&self, arm: &Arm, ty: &Type, derived: Option<&Linear>) -> Option<Constant> {
        let subject = match &arm.patterns {
            Patterns::Values(values) if values.len() == 1 => {
                let fits = !matches!((ty, &values[0]), (Type::Bytes(Some(room)), Constant::Bytes(bytes)) if *room != bytes.len());
                return fits.then(|| values[0].clone());
            }
            Patterns::Ints(ranges) if ranges.len() == 1 && ranges[0].min == ranges[0].max => ranges[0].min,
            _ => return None,
        };
        let (scale, rest) =
            derived.map_or((1, 0), |derived| (derived.scale, derived.rest.as_int().unwrap_or(0)));
        let value = subject.checked_sub(rest).filter(|scaled| scaled.checked_rem(scale) == Some(0))? / scale;
        let own = derived.filter(|derived| derived.target.sure && derived.target.steps.is_empty()).and_then(
            |derived| {
                let DefKind::Field(field) = self.body.def(derived.target.sources[0].0).kind else {
                    return None;
                };
                self.body.field(field)?.wire.int()
            },
        );
        let range = own.map_or(values_of(ty, self.spec), |int| int.range());
        range.contains(value).then_some(if *ty == Type::Bool {
            Constant::Bool(value != 0)
        } else {
            Constant::Int(value)
        })
    }

    /// Labels that are given come first; one taken from a field gives way with a number.
    fn label(&mut self, union: UnionId, Choice { arms, labels: given, .. }: &Choice) {
        let mut places = HashMap::new();
        for label in given.iter().filter_map(|(label, _)| label.as_ref()) {
            if let Some(first) = places.insert(label.text.clone(), label.span) {
                self.report.twice(&format!("two arms are called `{}`", label.text), label.span, first);
            }
        }
        let mut taken = places.into_keys().map(|label| (label, 1)).collect();
        for (place, arm) in arms.iter().enumerate() {
            let variant = &self.made[union].variants[place];
            let fields: &[Slot] = &self.made[variant.shape].slots[usize::from(variant.holds_tag)..];
            self.made[union].variants[place].label = match (&given[place].0, fields) {
                (Some(label), _) => label.text.clone(),
                (None, [only]) => unique(&only.name, &mut taken),
                (None, _) => {
                    let count = if fields.is_empty() { "no" } else { "more than one" };
                    let message = format!("the arm `{}` stores {count} field, so it needs a name", arm.text);
                    self.report.no_name(arm.span, message, &arm.text, &format!("arm_{}", place + 1));
                    String::new()
                }
            };
        }
    }
}
