//! Records that hold one another: one instance for each list of type arguments.
//!
//! A record is lowered where it is first used, so that its context can be typed from the records around it. One
//! that holds itself is used before it is finished. Its users then go by what the round before found out about
//! it, and lowering is repeated until that holds.

use std::collections::{HashMap, HashSet};

use heck::ToSnakeCase;

use super::context::Need;
use super::export::Exported;
use crate::ast::{self, DeclarationKind, StatementKind};
use crate::check::draft::{Members, Route};
use crate::check::lower::declaration::Declared;
use crate::check::lower::instance::{Instance, Source};
use crate::check::lower::resolve::Resolved;
use crate::check::lower::{Lowerer, Lowering, Reported, names};
use crate::diagnostic::Code;
use crate::ir::{self, RecordId, Type};
use crate::source::Span;

/// A chain of records that learn of one another takes a round for each link.
const MOST_ROUNDS: usize = 64;
/// rustc gives up on types that nest 128 deep.
const DEEPEST: usize = 100;
/// How often one generic record can stand inside itself with other arguments.
const DEEPEST_GENERIC: usize = 32;
const MOST_GENERIC_INSTANCES: usize = 10_000;

/// What lasts from one round to the next.
#[derive(Default)]
pub struct Rounds {
    instance_ids: HashMap<String, RecordId>,
    /// That of each instance.
    interfaces: Vec<Interface>,
    /// Whether a record has turned out other than its users were told.
    stale: bool,
    /// The generic records that have been reported for having no end of instances.
    endless: HashSet<*const ast::Block>,
}

/// What a record's users need to know of it.
#[derive(Default, PartialEq)]
pub struct Interface {
    pub needs: Vec<Need>,
    pub members: Option<Members>,
    pub exports: HashMap<Route, Option<Exported>>,
}

impl<'m> Lowerer<'m> {
    /// Lowers every record. Returns for each the first instance of its declaration.
    pub fn records(&mut self) -> Vec<RecordId> {
        let lasting = (self.diagnostics.len(), self.warned_of_endian.clone());
        for round in 1.. {
            self.round();
            if !std::mem::take(&mut self.rounds.stale) {
                break;
            }
            if round == MOST_ROUNDS {
                self.error(
                    Code::TooDeep,
                    Span::default(),
                    "records that hold one another need ever more of one another",
                );
                break;
            }
            self.diagnostics.truncate(lasting.0);
            self.warned_of_endian.clone_from(&lasting.1);
            self.rounds.endless.clear();
            self.work.fill_with(|| None);
        }
        let mut firsts = HashMap::new();
        let twins = self.instances.iter().enumerate();
        twins.map(|(id, instance)| *firsts.entry(instance.source.key()).or_insert(RecordId(id))).collect()
    }

    /// The root, then the records that nothing names, which get their context from it, then the rest.
    fn round(&mut self) {
        let mut sources: Vec<_> = self.declared.values().filter_map(Declared::record).collect();
        sources.sort_unstable_by_key(|source| (source.span, source.name));
        let root = self.root_source(&sources);
        self.spec.root = root.and_then(|source| self.instance(source, Some(Vec::new()), source.span).ok());
        self.stack.extend(self.spec.root);
        let named = self.named_types();
        sources.sort_by_key(|source| (!source.generics.is_empty(), named.contains(source.name)));
        let (mut seen, mut checked) = (HashSet::new(), 0);
        for source in sources {
            seen.extend(self.instances[checked..].iter().map(|instance| instance.source.key()));
            checked = self.instances.len();
            if source.generics.is_empty() || !seen.contains(&source.key()) {
                let _ = self.instance(source, source.generics.is_empty().then(Vec::new), source.span);
            }
        }
        let mut next = 0;
        while next < self.instances.len() {
            self.lower_once(RecordId(next));
            next += 1;
        }
        self.stack.clear();
    }

    fn root_source(&self, records: &[Source<'m>]) -> Option<Source<'m>> {
        let file = self.module.files.first()?;
        if !file.root.is_empty() || records.is_empty() {
            return Some(Source::of_file(file));
        }
        let name = self.spec.name.to_snake_case();
        records
            .iter()
            .find(|source| source.generics.is_empty() && source.name.to_snake_case() == name)
            .copied()
    }

    /// The types that are named outside their own declaration.
    fn named_types(&self) -> HashSet<&'m str> {
        let mut named = HashSet::new();
        let mut add = |own: &str, block: &'m [ast::Statement], more: Option<&'m ast::Type>| {
            let mut found: Vec<&ast::Name> = Vec::new();
            more.into_iter().for_each(|ty| names::types_in(ty, &mut found));
            names::walk(block, &mut |statement| {
                if let StatementKind::Field(field) = &statement.kind {
                    names::types_in(&field.ty, &mut found);
                }
            });
            named.extend(found.into_iter().map(|name| &*name.text).filter(|name| *name != own));
        };
        for file in &self.module.files {
            add("", &file.root, None);
            for declaration in &file.declarations {
                match &declaration.kind {
                    DeclarationKind::Record { body, .. } => add(&declaration.name.text, body, None),
                    DeclarationKind::Alias { target, .. } => add("", &[], Some(target)),
                    _ => {}
                }
            }
        }
        named
    }

    /// The record for these type arguments, which is finished unless it is being lowered around here.
    pub fn instance(
        &mut self,
        source: Source<'m>,
        arguments: Option<Vec<Resolved<'m>>>,
        span: Span,
    ) -> Lowering<RecordId> {
        let keys =
            arguments.as_ref().map(|arguments| arguments.iter().map(|ty| &*ty.key).collect::<Vec<_>>());
        let key = format!("{:?}{keys:?}", source.key());
        let known = self.rounds.instance_ids.get(&key).copied();
        let open =
            || self.stack.iter().filter(|id| self.instances[id.0].source.key() == source.key()).count();
        let is_full = self.instances.len() > self.declared.len() + MOST_GENERIC_INSTANCES;
        let is_new = known.is_none() && !source.generics.is_empty();
        let is_begun = known.is_some_and(|id| self.work[id.0].is_some());
        if is_new && self.rounds.endless.contains(&source.key()) {
            return Err(Reported);
        }
        if is_new && (is_full || open() >= DEEPEST_GENERIC) {
            self.rounds.endless.insert(source.key());
            return Err(self.error(
                Code::TooDeep,
                span,
                format!("`{}` is used with ever new type arguments", source.name),
            ));
        }
        if !is_begun && self.stack.len() > DEEPEST {
            return Err(self.error(
                Code::TooDeep,
                span,
                format!("`{}` lies more than {DEEPEST} records deep", source.name),
            ));
        }
        let id = known.unwrap_or_else(|| {
            self.rounds.instance_ids.insert(key, RecordId(self.instances.len()));
            self.instances.push(Instance { source, arguments });
            self.rounds.interfaces.push(Interface::default());
            self.work.push(None);
            RecordId(self.instances.len() - 1)
        });
        self.lower_once(id);
        let height = if self.work_on(id).finished { self.work_on(id).links.height + 1 } else { 1 };
        if height > DEEPEST {
            let message = format!("`{}` holds records more than {DEEPEST} deep", source.name);
            self.work_on_mut(id).links.height = 0;
            return Err(self.error(Code::TooDeep, span, message));
        }
        self.here_mut().links.height = height.max(self.here().links.height);
        Ok(id)
    }

    pub fn generics(&mut self, id: RecordId) {
        let Instance { source, arguments, .. } = &self.instances[id.0];
        let (names, arguments) = (source.generics, arguments.clone());
        self.distinct(names.iter());
        for (place, name) in names.iter().enumerate() {
            let argument = arguments.as_ref().map(|arguments| {
                let ty = self.value_type(&arguments[place]);
                (arguments[place].text.clone(), self.or_placeholder(ty, Type::Bool))
            });
            self.draft().record.generics.push(ir::Generic { name: name.text.clone(), argument });
        }
    }

    /// What the last round found out about a record that is not finished.
    pub fn consult(&mut self, id: RecordId) -> &Interface {
        self.work_on_mut(id).links.consulted = true;
        &self.rounds.interfaces[id.0]
    }

    /// Ends a record, and compares it with what its users inside it were told.
    pub fn finish(&mut self, id: RecordId) {
        let members = self.members();
        self.draft().members = members.clone();
        let work = self.here_mut();
        work.finished = true;
        let context: Vec<_> = work.links.needs.iter().map(Need::input).collect();
        work.draft.record.inputs.extend(context);
        let (needs, promised, consulted) =
            (work.links.needs.clone(), work.links.promised.clone(), work.links.consulted);
        if consulted {
            let exports = promised
                .into_iter()
                .map(|route| (route.clone(), self.export(id, &route, Span::default()).ok().flatten()));
            let interface = Interface { exports: exports.collect(), needs, members: Some(members) };
            self.rounds.stale |= interface != self.rounds.interfaces[id.0];
            self.rounds.interfaces[id.0] = interface;
        }
    }
}
