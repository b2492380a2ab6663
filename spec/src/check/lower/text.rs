//! What only a spec's text can say.
//!
//! A derive gives one record over `extern` types. Its build has `no_text.rs` in place of all this, which would take
//! seconds to compile.

mod alias;
mod binding;
mod context;
mod each;
mod enumeration;
mod export;
mod member;
mod passes;
mod records;
mod reference;
mod slots;
mod trial;
mod view;

use std::collections::HashMap;

pub use records::Rounds;

use super::declaration::{Declared, name_of};
use super::instance::Source;
use super::operation::is_call_of;
use super::{Lowerer, Lowering};
use crate::ast::{self, DeclarationKind, StatementKind as Written};
use crate::check::draft::Route;
use crate::check::logic::{Formula, Term};
use crate::ir::{StatementId, StatementKind};

/// What ties a record to others, and its loops to later expressions.
#[derive(Default)]
pub struct Links {
    /// How many levels of records it holds.
    height: usize,
    needs: Vec<context::Need>,
    /// For each need, its term and the conditions under which it is read.
    needed_when: Vec<(Term, Vec<Formula>)>,
    exports: HashMap<Route, Option<export::Exported>>,
    /// The exports that were asked for before it was finished.
    promised: Vec<Route>,
    /// Whether it was used before it was finished.
    consulted: bool,
    collected: Vec<passes::Collected>,
}

impl<'m> Lowerer<'m> {
    /// Fills in the declarations, now that all have their names.
    pub fn complete_declarations(&mut self, declarations: &[&'m ast::Declaration]) {
        for file in self.module.files.iter().skip(1).filter(|file| !file.root.is_empty()) {
            self.declared.entry(name_of(file)).or_insert(Declared::Record(Source::of_file(file)));
        }
        self.break_alias_cycles(declarations);
        for declaration in declarations {
            match &declaration.kind {
                DeclarationKind::Enum { base, members } => self.enumeration(declaration, base, members),
                DeclarationKind::Table { first, new } => {
                    self.table(declaration, first.as_ref(), new.as_ref())
                }
                _ => {}
            }
        }
    }

    /// None for a statement that a derive can give too.
    pub fn text_statement(
        &mut self,
        id: StatementId,
        written: &'m ast::Statement,
    ) -> Option<Lowering<StatementKind>> {
        Some(match &written.kind {
            Written::Field(field) => self.special_field(id, field)?,
            Written::If { condition, then, otherwise: None } if is_call_of(condition, "reading") => {
                Ok(self.view(id, then))
            }
            Written::If { condition, then, otherwise: None } if is_call_of(condition, "readable") => {
                Ok(self.if_readable(id, then))
            }
            Written::Try { subject: Some(subject), name, arms } => {
                self.choice_or_else(id, subject, name.as_ref(), arms)
            }
            Written::Try { subject: None, name, arms } => self.alternatives(id, name.as_ref(), arms),
            Written::Let(name, value) => self.binding(id, name, value),
            Written::Once(table, body) => self.once(id, table, body),
            Written::Scope(tables, body) => self.scope(tables, body),
            Written::Ref { table, key, by, name, body } => {
                self.reference(id, table, key, by, name.as_ref(), body)
            }
            _ => return None,
        })
    }
}
