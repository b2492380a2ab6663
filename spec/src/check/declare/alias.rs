//! `type name = ...`

use std::collections::HashMap;

use super::{Declarations, Declared};
use crate::ast::{self, DeclarationKind};
use crate::check::report::Diagnostics;
use crate::check::{builtin, outline};
use crate::diagnostic::Code;
use crate::graph::Components;

impl<'m> Declarations<'m> {
    /// Reports the aliases that lead back to themselves or name no type, used or not.
    pub fn break_alias_cycles(&mut self, report: &mut Diagnostics) {
        let aliases = self.in_order.iter().copied().filter_map(|declaration| match &declaration.kind {
            DeclarationKind::Alias { generics, target } => Some((&declaration.name, generics, target)),
            _ => None,
        });
        let aliases: Vec<_> = aliases.collect();
        let places: HashMap<_, _> =
            aliases.iter().enumerate().map(|(place, (name, ..))| (&*name.text, place)).collect();
        let mut edges = Vec::new();
        for (alias, generics, target) in &aliases {
            let mut named: Vec<&ast::Name> = Vec::new();
            outline::types_in(target, &mut named);
            named.retain(|name| generics.iter().all(|generic| generic.text != name.text));
            // In `type u32 = u32`, the second is the built-in one.
            named.retain(|name| name.text != alias.text || !builtin::is_type(&name.text));
            for name in &named {
                if !self.by_name.contains_key(&*name.text) && !builtin::is_type(&name.text) {
                    self.unknown_type(&name.text, name.span, [], report);
                    self.by_name.insert(&alias.text, Declared::Broken);
                }
            }
            edges.push(named.iter().filter_map(|name| places.get(&*name.text).copied()).collect());
        }
        let components = Components::of(&edges);
        for group in components.groups.iter().filter(|group| components.is_cyclic(group[0], &edges)) {
            let name = aliases[group[0]].0;
            let message = format!("the alias `{}` stands for itself", name.text);
            report.hinted(Code::Cycle, name.span, message, "only a record can hold itself");
            self.by_name.extend(group.iter().map(|&place| (&*aliases[place].0.text, Declared::Broken)));
        }
    }
}
