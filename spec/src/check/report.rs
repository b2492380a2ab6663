//! The mistakes and warnings found so far, and those that many places report.

use std::collections::HashMap;

use super::builtin;
use crate::ast;
use crate::diagnostic::{Code, Diagnostic, Fix, nearest};
use crate::ir::{ByteOrder, Endian, Type};
use crate::source::Span;
use crate::types::describe;

/// Each hint compares a name with all the others, so only so many mistakes get one.
const MOST_HINTS: usize = 100;

/// A mistake has been reported.
#[derive(Clone, Copy, Debug)]
pub struct Reported;

pub type Lowering<T> = Result<T, Reported>;

#[derive(Default)]
pub struct Diagnostics {
    pub list: Vec<Diagnostic>,
    /// Whether the record that is being lowered has a mistake.
    pub has_failed: bool,
    /// The files that have been warned of their lack of a byte order.
    warned_of_endian: Vec<u32>,
}

impl Diagnostics {
    pub fn add(&mut self, diagnostic: Diagnostic) -> Reported {
        self.has_failed |= diagnostic.is_error();
        self.list.push(diagnostic);
        Reported
    }

    /// Takes back all but the first `count`.
    pub fn truncate(&mut self, count: usize) {
        for taken in self.list.drain(count..).filter(|taken| taken.code == Code::NoEndian) {
            self.warned_of_endian.retain(|&file| file != taken.span.file);
        }
    }

    pub fn error(&mut self, code: Code, span: Span, message: impl Into<String>) -> Reported {
        self.add(Diagnostic::new(code, span, message))
    }

    pub fn hinted(
        &mut self,
        code: Code,
        span: Span,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Reported {
        self.add(Diagnostic::new(code, span, message).hint(hint))
    }

    pub fn gives_hints(&self) -> bool {
        self.list.len() <= MOST_HINTS
    }

    /// Reports an unknown name, with the nearest known one if there is any.
    pub fn unknown<'k>(
        &mut self,
        code: Code,
        (name, span): (&str, Span),
        message: String,
        known: impl IntoIterator<Item = &'k str>,
    ) -> Reported {
        let near = nearest(name, known.into_iter().take_while(|_| self.gives_hints()));
        self.add(Diagnostic::new(code, span, message).suggest(name, near))
    }

    /// The result, or a stand-in that lets lowering go on to find more mistakes.
    pub fn or_placeholder<T>(&mut self, result: Lowering<T>, placeholder: T) -> T {
        self.has_failed |= result.is_err();
        result.unwrap_or(placeholder)
    }

    pub fn twice(&mut self, message: &str, span: Span, first: Span) -> Reported {
        self.add(Diagnostic::new(Code::Duplicate, span, message).related(first, "first here"))
    }

    pub fn distinct<'m>(&mut self, names: impl Iterator<Item = &'m ast::Name>) {
        let mut places = HashMap::new();
        for name in names {
            if let Some(first) = places.insert(&name.text, name.span) {
                self.twice(&format!("there are two parameters called `{}`", name.text), name.span, first);
            }
        }
    }

    pub fn count_arguments(
        &mut self,
        name: &str,
        span: Span,
        noun: &str,
        wanted: usize,
        found: usize,
    ) -> Lowering<()> {
        let s = if wanted == 1 { "" } else { "s" };
        let message = || format!("`{name}` takes {wanted} {noun}{s}, but is given {found}");
        if wanted == found { Ok(()) } else { Err(self.error(Code::Arguments, span, message())) }
    }

    pub fn ambiguous_type(&mut self, name: &str, span: Span) -> Reported {
        let line = format!("type {name} = {}", builtin::usual_meaning(name).unwrap_or("u32"));
        let message = format!("`{name}` means different things in different formats");
        let hint = format!("say which with a line such as `{line}`");
        self.add(Diagnostic::new(Code::AmbiguousType, span, message).hint(hint).fix(Fix::Declare(line)))
    }

    /// Reports a header that lacks `as NAME`.
    pub fn no_name(&mut self, span: Span, message: impl Into<String>, header: &str, name: &str) {
        let diagnostic =
            Diagnostic::new(Code::NoName, span, message).hint(format!("write `{header} as NAME`"));
        self.add(diagnostic.fix(Fix::Append(format!(" as {name}"))));
    }

    pub fn mismatch(&mut self, written: &ast::Expr, found: &Type, wanted: &str) -> Reported {
        let also = if describe(found) == wanted { " of another type" } else { "" };
        let message = format!("`{written}` is {}, where {wanted}{also} is needed", describe(found));
        self.error(Code::Mismatch, written.span, message)
    }

    pub fn circular(&mut self, name: &str, span: Span) -> Reported {
        self.error(Code::Cycle, span, format!("`{name}` depends on itself"))
    }

    pub fn not_constant(&mut self, written: &ast::Expr) -> Reported {
        self.error(Code::Mismatch, written.span, format!("`{written}` must be a constant"))
    }

    pub fn only_in_bits(&mut self, bits: u8, span: Span) -> Reported {
        let message = format!("a field of {bits} bits does not fill whole bytes");
        let hint = "put it in a `bits` block, such as `bits u16 { u4 major; u12 minor }`";
        self.hinted(Code::Misplaced, span, message, hint)
    }

    pub fn endian(&mut self, endian: Option<ByteOrder>, span: Span) -> ByteOrder {
        if endian.is_none() && !self.warned_of_endian.contains(&span.file) {
            self.warned_of_endian.push(span.file);
            let message = "the spec has no `endian` line, so this is read as little-endian";
            let warning =
                Diagnostic::new(Code::NoEndian, span, message).hint("add `endian little` or `endian big`");
            self.add(
                warning.fix(Fix::Declare("endian little".into())).fix(Fix::Declare("endian big".into())),
            );
        }
        endian.unwrap_or(ByteOrder::Declared(Endian::Little))
    }
}
