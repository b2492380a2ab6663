//! Names that a record lacks, and takes from those around it.

use super::Purpose;
use crate::check::body::AccessPath;
use crate::check::lower::Lowerer;
use crate::check::lower::instances::ContextInput;
use crate::check::lower::value::{Found, Value};
use crate::check::report::Lowering;
use crate::diagnostic::Code;
use crate::ir::{Expr, Prim, Range, Type};
use crate::source::Span;

impl Lowerer<'_> {
    pub fn context(&mut self, path: &AccessPath, span: Span, purpose: Purpose) -> Lowering<Option<Found>> {
        if self.instances.stack.is_empty() {
            return Ok(None);
        }
        let known = self.instances.current().links.needs.iter().position(|need| need.path == *path);
        let Some(place) = known.map_or_else(|| self.need(path, span), |place| Ok(Some(place)))? else {
            return Ok(None);
        };
        let guard = self.facts.guard(&self.body).and(&self.facts.asserted(&self.body));
        let links = &mut self.instances.current().links;
        if purpose == Purpose::Read {
            links.needed_when[place].1.push(guard);
        }
        let (need, term) = (links.needs[place].clone(), links.needed_when[place].0);
        let value = Value { expr: Expr::Cell(need.cell), ty: need.ty };
        self.facts.means(&value.expr, term);
        Ok(Some(Found { firsts: need.firsts, ..Found::plain(value, need.path.steps.len()) }))
    }

    /// Finds out from the record around this one what it would give.
    fn need(&mut self, path: &AccessPath, span: Span) -> Lowering<Option<usize>> {
        if self.instances.stack.len() < 2 {
            return Ok(None);
        }
        self.instances.current().links.is_tied = true;
        let own = self.switch(Vec::pop);
        self.instances.current().links.is_tied = true;
        let found = self.lookup(path, span, Purpose::Probe);
        let found = found.map(|found| found.map(|found| (self.body.type_of(&found.expr), found)));
        self.switch(|stack| stack.extend(own));
        let Some((cell_type, Found { ty, taken, firsts, .. })) = found? else { return Ok(None) };
        if firsts.iter().any(|first| first.as_int().is_none()) {
            let message = format!(
                "the passes that give `{}` have no fixed first number, so another record cannot pick one",
                path.root
            );
            let hint = "give the value to this record as an argument";
            return Err(self.report.hinted(Code::Mismatch, span, message, hint));
        }
        let path = AccessPath::new(&path.root, &path.steps[..taken]);
        if let Some(place) = self.instances.current().links.needs.iter().position(|need| need.path == path) {
            return Ok(Some(place));
        }
        let domain = if cell_type == Type::Bool { Range { min: 0, max: 1 } } else { Range::ALL };
        let term = self.facts.logic.term(domain);
        // Integer cells are widened once every argument is known.
        let cell_type = if cell_type == Type::Int(Prim::I128) { Type::Int(Prim::U8) } else { cell_type };
        let cell = self.body.cell(path.to_string(), cell_type.clone());
        self.instances.current().links.needs.push(ContextInput { path, cell, cell_type, ty, firsts, span });
        self.instances.current().links.needed_when.push((term, Vec::new()));
        self.facts.context.push(term);
        Ok(Some(self.instances.current().links.needs.len() - 1))
    }
}
