//! The path that a wrong one most likely means.

use sniff_spec::ir::{Form, Spec, Type};

use crate::Value;

/// How many paths are looked at, and of each list how many items beside those that the wrong path names.
const MOST_PATHS: usize = 100_000;
const MOST_ITEMS: usize = 64;

struct Search<'s> {
    spec: &'s Spec,
    given: &'s str,
    wanted: String,
    indexes: Vec<usize>,
    left: usize,
    best: Option<((usize, usize), String)>,
}

fn last_name(path: &str) -> &str {
    path.rsplit('.').next().and_then(|last| last.split('[').next()).unwrap_or(path)
}

/// Of the paths in a value whose last name is much like that of `wanted`, the one that is most like all of it.
pub fn nearest_path(spec: &Spec, ty: &Type, value: &Value, wanted: &str) -> Option<String> {
    let indexes = wanted.split(['[', ']']).filter_map(|part| part.parse().ok()).collect();
    let mut search =
        Search { spec, given: wanted, wanted: wanted.to_lowercase(), indexes, left: MOST_PATHS, best: None };
    search.visit(ty, value, "");
    search.best.map(|(_, path)| path)
}

impl Search<'_> {
    fn visit(&mut self, ty: &Type, value: &Value, path: &str) {
        if value.is_absent() || self.left == 0 {
            return;
        }
        self.left -= 1;
        self.consider(path);
        let member = |name: &str| if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") };
        match (ty, value) {
            (Type::Struct(shape), _) => {
                for (slot, value) in self.spec[*shape].slots.iter().zip(value.slots()) {
                    self.visit(&slot.ty, value, &member(&slot.name));
                }
            }
            (Type::Union(union), Value::Variant(place, slots)) => {
                let variant = &self.spec[*union].variants[*place as usize];
                let (shape, path) = (
                    &self.spec[variant.shape],
                    if self.spec.keeps_derived { path.into() } else { member(&variant.label) },
                );
                match shape.form {
                    Form::Value => self.visit(&shape.slots[0].ty, &slots[0], &path),
                    _ => self.visit(&Type::Struct(variant.shape), value, &path),
                }
            }
            (Type::List(element) | Type::Array(element, _), _) if value.count() > 0 => {
                let named: Vec<_> = self.indexes.iter().map(|&index| index.min(value.count() - 1)).collect();
                let others = (0..value.count().min(MOST_ITEMS)).filter(|index| !named.contains(index));
                for index in named.iter().copied().chain(others) {
                    self.visit(element, &value.item(index), &format!("{path}[{index}]"));
                }
            }
            _ => {}
        }
    }

    fn consider(&mut self, path: &str) {
        let (lower, name) = (path.to_lowercase(), last_name(&self.wanted));
        let slips = strsim::osa_distance(name, last_name(&lower));
        if path.is_empty() || path == self.given || slips > (name.len() / 3).max(1) {
            return;
        }
        let score = (slips, strsim::osa_distance(&self.wanted, &lower));
        if self.best.as_ref().is_none_or(|(best, _)| score < *best) {
            self.best = Some((score, path.to_owned()));
        }
    }
}
