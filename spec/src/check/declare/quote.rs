//! The spec's own spelling of an expression, for messages and documents.

use super::Declarations;
use crate::ast::{self, ExprKind, LoopKind};

impl Declarations<'_> {
    pub fn quote(&self, written: &ast::Expr) -> String {
        let file = self.module.files.get(written.span.file as usize);
        let text = file.and_then(|file| file.text.get(written.span.range())).unwrap_or_default();
        let is_made_up = matches!(&written.kind, ExprKind::Binary(_, _, right) if right.span == written.span);
        if text.is_empty() || is_made_up || text.contains("//") || text.contains("/*") {
            return written.to_string();
        }
        text.lines().map(str::trim).collect::<Vec<_>>().join(" ").replace('\t', " ")
    }

    pub fn quote_pattern(&self, pattern: &ast::Pattern) -> String {
        let ends: Vec<_> =
            [&pattern.first].into_iter().chain(&pattern.last).map(|end| self.quote(end)).collect();
        ends.join("..=")
    }

    pub fn quote_loop(&self, header: &LoopKind) -> String {
        match header {
            LoopKind::Until(test) => format!("loop until {}", self.quote(test)),
            LoopKind::While(test) => format!("while {}", self.quote(test)),
            _ => header.to_string(),
        }
    }
}
