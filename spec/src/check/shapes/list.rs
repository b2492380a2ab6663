//! The list that a loop fills, alone or with those that continue it.

use super::{Builder, Filled, Open};
use crate::check::types::list_of;
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Form, List, Origin, Part, StatementId, StatementKind, Type};

impl Builder<'_> {
    pub(super) fn list(&mut self, shape: &mut Open, id: StatementId) -> Filled {
        // The first loop of a list sees to all of them.
        let Some(loops) = self.lists.remove(&id) else { return Filled::default() };
        let bodies: Vec<_> = loops.iter().map(|&id| self.draft.record[id].kind.blocks()[0].clone()).collect();
        if !loops.iter().any(|&id| self.draft.stores(id)) {
            bodies.iter().for_each(|body| drop(self.block(shape, body)));
            return Filled::default();
        }
        let open = self.new_shape();
        let item = open.id;
        let filled = self.fill(open, &bodies);
        let only = self.only_value(item).cloned();
        let given = loops.iter().find_map(|&id| self.draft.site(id).name.clone());
        let counted = || loops.iter().find_map(|id| self.draft.loops[id].counted_name.clone());
        let name = given
            .or_else(|| only.as_ref().map(|only| only.name.clone()))
            .or_else(counted)
            .unwrap_or_else(|| self.ask_for_name(id));
        let (ty, declared) = only.as_ref().map_or((Type::Struct(item), Type::Struct(item)), |only| {
            (only.ty.clone(), only.declared.clone())
        });
        let mut slot = self.slot(id, &name, list_of(ty), list_of(declared));
        let docs =
            loops.iter().map(|&id| &self.draft.record[id].doc).chain(only.as_ref().map(|only| &only.doc));
        slot.doc = docs.into_iter().find(|doc| !doc.is_empty()).cloned().unwrap_or_default();
        let slot = self.add(shape, id, slot, false);
        self.spec[item].origin = Origin::Item(shape.id, slot);
        self.spec[item].form = if only.is_some() { Form::Value } else { Form::Struct };
        for (&own, filled) in loops.iter().zip(filled) {
            let part = match (only.is_some(), own == id) {
                (true, _) if filled.is_empty() => Part::Beside,
                (false, false) => Part::Update,
                _ => Part::Make,
            };
            self.draft.sites[own.0].slot = Some(slot);
            if let StatementKind::Loop(repeat) = &mut self.draft.record[own].kind {
                repeat.list = Some(List { slot, item, part });
            }
        }
        Filled::one(slot)
    }

    fn ask_for_name(&mut self, id: StatementId) -> String {
        let statement = &self.draft.record[id];
        let header = if let StatementKind::Loop(repeat) = &statement.kind { &*repeat.text } else { "loop" };
        let message = "this loop makes a list of records, which needs a name";
        self.diagnostics.push(
            Diagnostic::new(Code::NoName, statement.span, message).hint(format!("write `{header} as NAME`")),
        );
        String::new()
    }
}
