//! Lowering one record, for one list of type arguments.

use super::builder::BodyBuilder;
use super::facts::Facts;
use super::instances::{ContextInput, Instance, Interface, Work};
use super::names::Names;
use super::{Lowerer, slots};
use crate::check::body::DefKind;
use crate::check::declare::RecordText;
use crate::check::outline;
use crate::check::report::{Lowering, Reported};
use crate::check::resolve::Resolved;
use crate::diagnostic::Code;
use crate::ir::{self, RecordId, ShapeId, Type};
use crate::source::Span;
use crate::types::in_cell;

/// A value of about this many bytes, outside its lists, could overflow a stack.
const HEAVIEST: usize = 1 << 18;

impl<'m> Lowerer<'m> {
    /// The record for these type arguments, which is finished unless it is being lowered around here.
    pub fn instance(
        &mut self,
        source: RecordText<'m>,
        arguments: Option<Vec<Resolved<'m>>>,
        span: Span,
    ) -> Lowering<RecordId> {
        let id = self.instances.find_or_add(
            source,
            arguments,
            self.declared.by_name.len(),
            span,
            &mut self.report,
        )?;
        self.lower_once(id);
        self.instances.hold(id, span, &mut self.report).map(|()| id)
    }

    pub fn lower_once(&mut self, id: RecordId) {
        let Instance { source, work: work @ None, .. } = &mut self.instances[id] else { return };
        let (source, shape) = (*source, ShapeId(id.0));
        let (name, doc) = (source.name.to_owned(), source.doc.to_owned());
        let body = BodyBuilder::new(ir::Record { name, doc, span: source.span, shape, ..Default::default() });
        let names = Names { declares: outline::declared_in(source.body), ..Names::default() };
        *work = Some(Box::new(Work { body, names, facts: Facts::default() }));
        let reported = self.report.list.len();
        self.inside(id, |this| this.record(id, source));
        self.instances[id].links.is_tied |= self.report.list.len() > reported || self.is_broken(id);
    }

    fn record(&mut self, id: RecordId, source: RecordText<'m>) {
        self.parameters(source);
        self.body.record.body = self.block(if (self.is_cancelled)() { &[] } else { source.body });
        self.settle_the_rest();
        self.refuse_loose_pieces();
        // Only now, so that an argument finds its context where the body uses it.
        self.generics(source, self.instances[id].arguments.clone());
        if self.body.weight > HEAVIEST {
            let message = format!("a value of `{}` is too large for the stack", source.name);
            let hint = "read its repeated parts with a loop or an array";
            self.report.hinted(Code::TooDeep, source.span, message, hint);
            self.body.weight = 0;
        }
        self.report.list.extend(self.facts.judge_doubts(&self.body));
        self.finish(id);
    }

    fn generics(&mut self, source: RecordText<'m>, arguments: Option<Vec<Resolved<'m>>>) {
        self.report.distinct(source.generics.iter());
        for (place, name) in source.generics.iter().enumerate() {
            let argument = arguments.as_ref().map(|arguments| {
                let ty = self.value_type(&arguments[place]);
                (arguments[place].text.clone(), self.report.or_placeholder(ty, Type::Bool))
            });
            self.body.record.generics.push(ir::Generic { name: name.text.clone(), argument });
        }
    }

    /// Ends a record, and compares it with what its users inside it were told.
    fn finish(&mut self, id: RecordId) {
        self.body.members = slots::members(&self.body, &self.names.scope, self.spec.keeps_derived);
        let links = &mut self.instances[id].links;
        (links.finished, links.weight) = (true, self.body.weight);
        self.body.record.inputs.extend(links.needs.iter().map(ContextInput::input));
        if links.consulted {
            let (needs, promised) = (links.needs.clone(), links.promised.clone());
            let exports =
                promised.into_iter().map(|path| (path.clone(), self.export(id, &path, Span::default())));
            let interface =
                Interface { exports: exports.collect(), needs, members: Some(self.body.members.clone()) };
            self.instances.stale |= interface != self.instances[id].interface;
            self.instances[id].interface = interface;
        }
    }

    fn parameters(&mut self, source: RecordText<'m>) {
        self.report.distinct(source.parameters.iter().map(|(_, name)| name));
        for (written, name) in source.parameters {
            let ty = self.resolve(written).and_then(|resolved| self.value_type(&resolved));
            let cell_type = in_cell(ty.as_ref().unwrap_or(&Type::Bool), self.spec);
            let cell = self.body.cell(&name.text, cell_type);
            let names = if let Ok(Type::Enum(id)) = ty { Some(id) } else { None };
            self.body.record.inputs.push(ir::Input { name: name.text.clone(), cell, names, declared: true });
            match ty {
                Ok(ty) => self.define(&name.text, DefKind::Parameter, Some((cell, ty))),
                Err(Reported) => self.define(&name.text, DefKind::Broken, None),
            };
        }
    }
}
