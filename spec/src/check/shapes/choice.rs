//! The enum that a `match` fills.

use std::collections::HashMap;

use super::{Builder, Filled, Open, unique};
use crate::check::draft::{DefKind, Linear};
use crate::check::types::values_of;
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{
    Arm, Condition, Constant, Expr, Form, If, Match, Origin, Patterns, Slot, StatementId, StatementKind,
    Type, Union, UnionId, Variant,
};

impl Builder<'_> {
    pub(super) fn choice(&mut self, shape: &mut Open, id: StatementId) -> Filled {
        let StatementKind::Match(choice) = self.draft.record[id].kind.clone() else {
            return Filled::default();
        };
        let is_ref = self.draft.site(id).is_ref;
        if is_ref && !self.draft.stores(id) {
            self.draft.record[id].kind = only_claim(choice);
            return self.branch(shape, id);
        }
        let derived = self.tags.get(&id).map(|&place| self.draft.uses[place].linear.clone());
        let tag = derived.as_ref().map_or(&self.draft.choice(id).ty, |derived| &derived.target.ty).clone();
        let union = UnionId(self.spec.unions.len());
        let (home, variants) = ((shape.id, 0), Vec::new());
        self.spec.unions.push(Union {
            home,
            variants,
            tag,
            default: 0,
            is_ref,
            borrows: false,
            declared_by: union,
        });
        for (place, arm) in choice.arms.iter().enumerate() {
            let variant = self.variant(id, (union, place), arm, derived.as_ref());
            self.spec[union].variants.push(variant);
        }
        self.label(id, union, &choice.arms);
        let only = || {
            self.spec[self.spec[union].variants[0].shape]
                .slots
                .iter()
                .map(|slot| slot.name.clone())
                .collect::<Vec<_>>()
        };
        let name = self
            .draft
            .site(id)
            .name
            .clone()
            .or_else(|| <[String; 1]>::try_from(only()).ok().map(|[name]| name));
        if name.is_none() {
            let diagnostic = Diagnostic::new(
                Code::NoName,
                self.draft.record[id].span,
                "this `ref` stores several fields, so it needs a name",
            );
            self.diagnostics.push(diagnostic.hint(format!("write `ref {} as NAME`", choice.text)));
        }
        let slot = self.slot(id, &name.unwrap_or_default(), Type::Union(union), Type::Union(union));
        let slot = self.add(shape, id, slot, false);
        self.spec[union].home.1 = slot;
        self.draft.record[id].kind = StatementKind::Match(Match { slot, union, ..choice });
        Filled::one(slot)
    }

    fn variant(
        &mut self,
        id: StatementId,
        (union, place): (UnionId, usize),
        arm: &Arm,
        derived: Option<&Linear>,
    ) -> Variant {
        let tag = self.tag_of(arm, &self.spec[union].tag, derived).filter(|_| !self.spec[union].is_ref);
        let (mut open, held) = (self.new_shape(), derived.filter(|_| tag.is_none()));
        let shape = open.id;
        if let Some(Linear { target, .. }) = held {
            let field = target
                .sources
                .first()
                .filter(|_| target.steps.is_empty())
                .and_then(|(def, _)| self.draft.def(*def).kind.statements());
            let declared = field
                .map(|(field, _)| self.draft.site(field).declared.clone())
                .filter(|ty| matches!(ty, Type::Param(_)));
            let slot = self.slot(
                field.map_or(id, |(field, _)| field),
                &target.name,
                target.ty.clone(),
                declared.unwrap_or(target.ty.clone()),
            );
            open.given.push((unique(&slot.name, &mut open.names), false));
            self.spec[shape].slots.push(slot);
        }
        self.fill(open, std::slice::from_ref(&arm.body));
        self.spec[shape].origin = Origin::Arm(union, place);
        self.spec[shape].form = match self.only_value(shape) {
            _ if self.spec[shape].slots.is_empty() => Form::Unit,
            Some(_) if held.is_none() => Form::Value,
            _ => Form::Struct,
        };
        let doc = self.draft.choice(id).arms[place].1.clone();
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
                let DefKind::Field(field) = self.draft.def(derived.target.sources[0].0).kind else {
                    return None;
                };
                self.draft.field(field)?.wire.int()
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
    fn label(&mut self, id: StatementId, union: UnionId, arms: &[Arm]) {
        let (given, mut places) = (&self.draft.choice(id).arms, HashMap::new());
        for label in given.iter().filter_map(|(label, _)| label.as_ref()) {
            if let Some(first) = places.insert(label.text.clone(), label.span) {
                let message = format!("two arms are called `{}`", label.text);
                self.diagnostics
                    .push(Diagnostic::new(Code::Duplicate, label.span, message).related(first, "first here"));
            }
        }
        let mut taken = places.into_keys().map(|label| (label, 1)).collect();
        for (place, arm) in arms.iter().enumerate() {
            let variant = &self.spec[union].variants[place];
            let fields: &[Slot] = &self.spec[variant.shape].slots[usize::from(variant.holds_tag)..];
            self.spec[union].variants[place].label = match (&given[place].0, fields) {
                (Some(label), _) => label.text.clone(),
                (None, [only]) => unique(&only.name, &mut taken),
                (None, _) => {
                    let message = format!(
                        "the arm `{}` stores {} field, so it needs a name",
                        arm.text,
                        if fields.is_empty() { "no" } else { "more than one" }
                    );
                    self.diagnostics.push(
                        Diagnostic::new(Code::NoName, arm.span, message)
                            .hint(format!("write `{} as NAME`", arm.text)),
                    );
                    String::new()
                }
            };
        }
    }
}

/// A keyed `ref` that stores nothing.
fn only_claim(mut choice: Match) -> StatementKind {
    let test = choice.subject.operands().first().map_or(Expr::int(0), |&claim| claim.clone());
    let (condition, then) =
        (Condition { test, text: format!("ref {}", choice.text) }, choice.arms.swap_remove(0).body);
    StatementKind::If(If::new(condition, (then, Vec::new())))
}
