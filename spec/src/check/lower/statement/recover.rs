//! Going on after a mistake, so that it hides no other.

use crate::ast;
use crate::check::body::{Construct, UNKNOWN, UNKNOWN_TYPE, UseKind};
use crate::check::builtin;
use crate::check::lower::Lowerer;
use crate::check::mentions::{self, Mention, Mentions};
use crate::check::report::{Lowering, Reported};
use crate::ir::{ByteOrder, StatementId, Wire};

impl<'m> Lowerer<'m> {
    /// Ends a statement. One with a mistake keeps the statements in it.
    pub fn close(&mut self, id: StatementId, written: &'m ast::Statement, kind: Lowering<Construct>) {
        let kind = kind.unwrap_or_else(|Reported| {
            (self.report.has_failed, self.body[id].is_unknown) = (true, true);
            let inside = (id.0..self.body.statements.len()).map(StatementId);
            Construct::Unknown(inside.filter(|&inner| self.body[inner].parent == Some(id)).collect())
        });
        self.body.close(id, kind);
        if self.body[id].is_unknown || self.body.field(id).is_some_and(|field| field.declared == UNKNOWN_TYPE)
        {
            self.survey(id, written);
        }
    }

    /// Such a field is stored, and its lengths count, whatever its type was meant to be.
    pub fn field_of_unknown_type(&mut self, id: StatementId, written: &'m ast::Field) -> Lowering<Construct> {
        let (mut ty, mut depth, mut lowered) = (&written.ty, 0, Ok(()));
        while let ast::TypeKind::Array { element, length, .. } = &ty.kind {
            if let (ast::Length::Expr(count), Ok(None)) =
                (length, self.types(|types, bindings| types.prefix(length, bindings)))
            {
                lowered = self.amount(count, UseKind::Length(depth)).and(lowered);
            }
            (ty, depth) = (element, depth + 1);
        }
        let name =
            written.name.as_ref().filter(|_| written.value.is_none() && lowered.is_ok()).ok_or(Reported)?;
        self.report.has_failed = true;
        let wire = Wire::Extern(UNKNOWN, Vec::new(), ByteOrder::LITTLE);
        let (name, text) = (name.text.clone(), written.ty.to_string());
        Ok(Construct::Field(self.plain_field(id, name, text, wire, UNKNOWN_TYPE)))
    }

    /// Reports the names that mean nothing anywhere, which lowering may not have come to.
    fn survey(&mut self, id: StatementId, written: &'m ast::Statement) {
        let bindings = self.instances.bindings();

        let (declared, mentions) = (self.declared, Mentions::of(written));
        // A type that stands alone has been looked up. One with arguments may not have been.
        let has_arguments = matches!(mentions.get(1), Some(Mention::Type(_)));
        let is_type = |name: &str| {
            declared.get(name).is_some() || bindings.contains_key(name) || builtin::is_type(name)
        };
        if let ast::StatementKind::Field(_) = written.kind {
            self.instances.lose_a_use();
        }
        for mention in mentions {
            match mention {
                Mention::Type(name)
                    if has_arguments
                        && !is_type(&name.text)
                        && !["computed", "implied"].contains(&&*name.text) =>
                {
                    declared.unknown_type(&name.text, name.span, bindings.keys().copied(), &mut self.report);
                }
                Mention::EnumMember(of, member) => _ = self.enum_member(of, member),
                Mention::Path(path) => {
                    let names = mentions::names_in(path);
                    let mut own =
                        self.body.reads.iter().rev().take_while(|(read, _)| read[0].span >= written.span);
                    if !own.any(|(read, _)| *read == names) {
                        self.note_path(path, &[]);
                    }
                    let ast::Name { text, span } = &names[0];
                    if !(text == "self"
                        || is_type(text)
                        || self.is_constant(text)
                        || self.open_records().any(|(_, names)| names.knows(text)))
                    {
                        self.unknown_name(text, *span);
                    }
                    if self.body[id].is_unknown {
                        self.body.doubted.extend(names.into_iter().map(|name| name.text));
                    }
                }
                Mention::Type(_) | Mention::Call(_) | Mention::Table(_) => {}
            }
        }
    }
}
