//! The definitions in the tree, and the references that need no lowering: to types, tables and enum members.

use std::collections::HashMap;

use crate::ast::{self, DeclarationKind, LoopKind, StatementKind};
use crate::index::{Symbol, SymbolKind};
use crate::source::Span;

use super::declare::root_of;
use super::mentions::{self, Mention, Mentions};
use super::outline;

#[derive(Default)]
pub struct Symbols<'m> {
    pub list: Vec<Symbol>,
    /// The places of each record's own, by the record's span and their name.
    pub in_records: HashMap<(Span, &'m str), Vec<usize>>,
    /// Each with the record or the alias that it stands in.
    mentions: Vec<(Span, Mention<'m>)>,
    /// The places of the marks, which any record can name.
    marks: Vec<usize>,
    /// The names after `from`.
    origins: Vec<&'m ast::Name>,
    /// The span of the declaration being walked.
    record: Span,
}

/// The span that stands for no record.
const MARGIN: Span = Span { file: u32::MAX, start: 0, end: 0 };

impl<'m> Symbols<'m> {
    pub fn of(module: &'m ast::Module) -> Self {
        let mut symbols = Self::default();
        for (place, file) in module.files.iter().enumerate() {
            symbols.record = root_of(module, place).span;
            symbols.block(&file.root, None);
            file.declarations.iter().for_each(|declaration| symbols.declaration(declaration));
        }
        symbols
    }

    fn add(
        &mut self,
        name: &'m ast::Name,
        kind: SymbolKind,
        statement: Span,
        parent: Option<usize>,
        detail: String,
        doc: &str,
    ) -> usize {
        self.in_records.entry((self.record, &name.text)).or_default().push(self.list.len());
        let (name, span, doc) = (name.text.clone(), name.span, doc.to_owned());
        self.list.push(Symbol { name, kind, span, statement, extent: statement, parent, detail, doc });
        self.extend(parent, statement);
        self.list.len() - 1
    }

    fn extend(&mut self, mut symbol: Option<usize>, to: Span) {
        while let Some(outer) = symbol.map(|place| &mut self.list[place]) {
            (outer.extent, symbol) = (outer.extent.to(to), outer.parent);
        }
    }

    fn declaration(&mut self, ast::Declaration { name, doc, kind }: &'m ast::Declaration) {
        let (sort, detail, generics) = match kind {
            DeclarationKind::Record { generics, .. } => (SymbolKind::Record, String::new(), &generics[..]),
            DeclarationKind::Alias { generics, target } => {
                (SymbolKind::Type, target.to_string(), &generics[..])
            }
            DeclarationKind::Enum { base, .. } => (SymbolKind::Enum, base.to_string(), &[][..]),
            DeclarationKind::Number(_) | DeclarationKind::Extern { .. } => {
                (SymbolKind::Type, String::new(), &[][..])
            }
            DeclarationKind::Const(value) => (SymbolKind::Variable, value.to_string(), &[][..]),
            DeclarationKind::ExternFn => (SymbolKind::Function, String::new(), &[][..]),
            DeclarationKind::Table { .. } => (SymbolKind::Table, String::new(), &[][..]),
        };
        self.record = MARGIN;
        let own = Some(self.add(name, sort, name.span, None, detail, doc));
        self.record = name.span;
        for generic in generics {
            self.add(generic, SymbolKind::Generic, generic.span, own, String::new(), "");
        }
        match kind {
            DeclarationKind::Record { parameters, body, .. } => {
                for (ty, name) in parameters {
                    self.add(name, SymbolKind::Parameter, ty.span.to(name.span), own, ty.to_string(), "");
                }
                self.block(body, own);
            }

            DeclarationKind::Enum { members, .. } => {
                for ast::Member { name, value, doc } in members {
                    let detail = value.as_ref().map(ToString::to_string).unwrap_or_default();
                    self.add(name, SymbolKind::Member, name.span, own, detail, doc);
                }
            }
            _ => {}
        }
        self.mentions.extend(Mentions::of_declaration(kind).into_iter().map(|mention| (name.span, mention)));
    }

    fn block(&mut self, block: &'m [ast::Statement], parent: Option<usize>) {
        for statement @ ast::Statement { kind, span, doc } in block {
            self.extend(parent, *span);
            self.mentions.extend(Mentions::of(statement).into_iter().map(|mention| (self.record, mention)));
            let mut add = |name, kind, detail| self.add(name, kind, *span, parent, detail, doc);
            if let StatementKind::Loop {
                kind: LoopKind::Range { counter, .. } | LoopKind::Each(counter),
                ..
            } = kind
            {
                add(counter, SymbolKind::Variable, String::new());
            }
            let own = match kind {
                StatementKind::Field(ast::Field { name: Some(name), ty, .. }) => {
                    Some(add(name, SymbolKind::Field, ty.to_string()))
                }
                StatementKind::Let(name, value) => Some(add(name, SymbolKind::Variable, value.to_string())),
                other => outline::group_name(other).map(|name| add(name, SymbolKind::Group, String::new())),
            };
            if let StatementKind::Field(field) = kind {
                self.marks.extend(own.filter(|&place| self.list[place].detail == "mark"));
                self.origins.extend(&field.origin);
            }
            let own = own.or(parent);
            let (StatementKind::Match { arms, .. } | StatementKind::Try { arms, .. }) = kind else {
                outline::blocks(kind).into_iter().for_each(|inner| self.block(inner, own));
                continue;
            };
            for arm in arms {
                let label = arm
                    .label
                    .as_ref()
                    .map(|label| self.add(label, SymbolKind::Arm, arm.span, own, String::new(), &arm.doc));
                self.block(&arm.body, label.or(own));
            }
        }
    }

    /// Each name after `from`, with the marks that have it.
    pub fn origins(&self) -> impl Iterator<Item = (Span, impl Iterator<Item = usize>)> {
        self.origins.iter().map(|name| {
            (name.span, self.marks.iter().copied().filter(|&place| self.list[place].name == name.text))
        })
    }

    /// Each name that can mean a declaration, with its symbol. A path means one only if it means no value.
    pub fn references(&self) -> Vec<(Span, usize)> {
        let find = |record: Span, name: &str, fits: &dyn Fn(SymbolKind) -> bool| {
            self.in_records.get(&(record, name))?.iter().copied().find(|&place| fits(self.list[place].kind))
        };
        let mut found = Vec::new();
        for &(record, mention) in &self.mentions {
            let named = |name: &ast::Name| {
                let generic = find(record, &name.text, &|kind| kind == SymbolKind::Generic);
                let declared = || {
                    find(MARGIN, &name.text, &|kind| {
                        !matches!(kind, SymbolKind::Table | SymbolKind::Variable)
                    })
                };
                // In `type u32 = u32`, the second is the built-in one.
                let is_own_alias = |place: &usize| {
                    self.list[*place].span == record && self.list[*place].kind == SymbolKind::Type
                };
                Some((name.span, generic.or_else(declared).filter(|place| !is_own_alias(place))?))
            };
            match mention {
                Mention::Type(name) | Mention::Call(name) => found.extend(named(name)),
                Mention::Path(path) => {
                    let name = &mentions::names_in(path)[0];
                    let constant = find(MARGIN, &name.text, &|kind| kind == SymbolKind::Variable);
                    found.extend(constant.map(|place| (name.span, place)).or_else(|| named(name)));
                }
                Mention::Table(name) => found.extend(
                    find(MARGIN, &name.text, &|kind| kind == SymbolKind::Table)
                        .map(|place| (name.span, place)),
                ),
                Mention::EnumMember(of, member) => {
                    let listed = |(_, of): (Span, usize)| {
                        find(self.list[of].span, &member.text, &|kind| kind == SymbolKind::Member)
                    };
                    found.extend(
                        named(of)
                            .into_iter()
                            .chain(named(of).and_then(listed).map(|place| (member.span, place))),
                    );
                }
            }
        }
        found
    }
}
