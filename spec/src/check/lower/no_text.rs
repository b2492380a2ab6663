//! Takes the place of `text.rs` in the build of a derive, whose one record has none around it and none in it.

use super::instance::{Instance, Source};
use super::lookup::{Found, Purpose};
use super::resolve::{Int, Resolved};
use super::{Lowerer, Lowering, Value};
use crate::ast;
use crate::check::draft::{DefId, Route, Step};
use crate::diagnostic::Code;
use crate::ir::{EnumId, Expr, LoopKind, RecordId, StatementId, StatementKind, TableId};
use crate::source::Span;

#[derive(Default)]
pub struct Rounds {}

#[derive(Default)]
pub struct Links {}

impl<'m> Lowerer<'m> {
    pub fn records(&mut self) -> Vec<RecordId> {
        let source = self.declared.values().find_map(|declared| declared.record());
        self.instances.push(Instance { source: source.expect("a derive gives a record"), arguments: None });
        self.work.push(None);
        self.lower_once(RecordId(0));
        vec![RecordId(0)]
    }

    pub fn complete_declarations(&mut self, _: &[&ast::Declaration]) {}

    pub fn generics(&mut self, _: RecordId) {}

    pub fn finish(&mut self, _: RecordId) {}

    pub fn collect(&mut self, _: DefId) {}

    pub fn text_statement(&mut self, _: StatementId, _: &ast::Statement) -> Option<Lowering<StatementKind>> {
        None
    }

    pub fn context(&mut self, _: &Route, _: Span, _: Purpose) -> Lowering<Option<Found>> {
        Ok(None)
    }

    pub fn import(&mut self, _: DefId, _: &[Step], _: Span) -> Lowering<Option<Found>> {
        Ok(None)
    }

    pub fn member(&mut self, base: Value, name: &str, subject: &Route, span: Span) -> Lowering<Value> {
        Err(self.no_member(&base.ty, name, subject, span))
    }

    fn needs_text<T>(&mut self, span: Span) -> Lowering<T> {
        let hint = "turn on sniff-runtime's feature `macros`";
        Err(self.hinted(Code::Unsupported, span, "this build has only part of the language", hint))
    }

    pub fn instance(&mut self, _: Source, _: Option<Vec<Resolved>>, span: Span) -> Lowering<RecordId> {
        self.needs_text(span)
    }

    pub fn record_arguments(&mut self, _: RecordId, _: &[ast::Expr], span: Span) -> Lowering<Vec<Expr>> {
        self.needs_text(span)
    }

    pub fn expand(
        &mut self,
        _: &str,
        span: Span,
        _: &[ast::Name],
        _: Vec<Resolved>,
        _: &ast::Type,
    ) -> Lowering<Resolved<'m>> {
        self.needs_text(span)
    }

    pub fn narrower(&mut self, _: EnumId, ty: &Resolved) -> Lowering<Int> {
        self.needs_text(ty.span)
    }

    pub fn enum_member(&mut self, of: &ast::Name, _: &ast::Name) -> Lowering<Value> {
        self.needs_text(of.span)
    }

    pub fn table_named(&mut self, name: &ast::Name) -> Lowering<TableId> {
        self.needs_text(name.span)
    }

    pub fn each(&mut self, _: StatementId, noun: &ast::Name) -> Lowering<LoopKind> {
        self.needs_text(noun.span)
    }

    pub fn has(&mut self, written: &ast::Expr) -> Lowering<Value> {
        self.needs_text(written.span)
    }

    pub fn values_of_passes(&mut self, written: &ast::Expr) -> Lowering<Value> {
        self.needs_text(written.span)
    }
}
