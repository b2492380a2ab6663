//! `type name = ...`

use std::collections::HashMap;

use crate::ast::{self, DeclarationKind};
use crate::check::graph::Components;
use crate::check::lower::declaration::Declared;
use crate::check::lower::resolve::Resolved;
use crate::check::lower::{Lowerer, Lowering, builtin, names};
use crate::diagnostic::Code;
use crate::source::Span;

const MOST_ALIASES: usize = 100;

impl<'m> Lowerer<'m> {
    /// Reports the aliases that lead back to themselves or name no type, used or not.
    pub fn break_alias_cycles(&mut self, declarations: &[&'m ast::Declaration]) {
        let aliases = declarations.iter().filter_map(|declaration| match &declaration.kind {
            DeclarationKind::Alias { generics, target } => Some((&declaration.name, generics, target)),
            _ => None,
        });
        let aliases: Vec<_> = aliases.collect();
        let places: HashMap<_, _> =
            aliases.iter().enumerate().map(|(place, (name, ..))| (&*name.text, place)).collect();
        let mut edges = Vec::new();
        for (alias, generics, target) in &aliases {
            let mut named: Vec<&ast::Name> = Vec::new();
            names::types_in(target, &mut named);
            named.retain(|name| generics.iter().all(|generic| generic.text != name.text));
            // In `type u32 = u32`, the second is the built-in one.
            named.retain(|name| name.text != alias.text || builtin::type_named(&name.text).is_none());
            for name in &named {
                if !self.declared.contains_key(&*name.text) && builtin::type_named(&name.text).is_none() {
                    self.unknown_type(name);
                    self.declared.insert(&alias.text, Declared::Broken);
                }
            }
            edges.push(named.iter().filter_map(|name| places.get(&*name.text).copied()).collect());
        }
        let components = Components::of(&edges);
        for group in components.groups.iter().filter(|group| components.is_cyclic(group[0], &edges)) {
            let name = aliases[group[0]].0;
            let message = format!("the alias `{}` stands for itself", name.text);
            self.hinted(Code::Cycle, name.span, message, "only a record can hold itself");
            self.declared.extend(group.iter().map(|&place| (&*aliases[place].0.text, Declared::Broken)));
        }
    }

    pub fn expand(
        &mut self,
        name: &'m str,
        span: Span,
        parameters: &'m [ast::Name],
        arguments: Vec<Resolved<'m>>,
        target: &'m ast::Type,
    ) -> Lowering<Resolved<'m>> {
        // Generic aliases can double the work at each level, so they get fewer levels.
        let generic = |alias: &&&str| matches!(self.declared[**alias], Declared::Alias([_, ..], _));
        if self.expanding.len() >= MOST_ALIASES
            || self.expanding.iter().filter(generic).count() >= MOST_ALIASES / 8
        {
            return Err(self.error(
                Code::TooDeep,
                span,
                format!("the alias `{name}` lies too many aliases deep"),
            ));
        }
        let bound = parameters
            .iter()
            .zip(arguments)
            .map(|(name, ty)| (&*name.text, Resolved { is_argument: true, ..ty }));
        self.expanding.push(name);
        let resolved = self.resolve(target, &bound.collect());
        self.expanding.pop();
        resolved
    }
}
