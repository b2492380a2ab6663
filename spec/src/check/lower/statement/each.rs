//! `for each frame`, which finds its count by name.

use crate::ast;
use crate::check::body::AccessPath;
use crate::check::lower::Lowerer;
use crate::check::lower::lookup::Purpose;
use crate::check::outline;
use crate::check::report::Lowering;
use crate::check::scope::DefId;
use crate::diagnostic::{Code, nearest};
use crate::ir::{Expr, LoopKind, StatementId};
use crate::sort::sort;
use crate::types::Kind;

impl Lowerer<'_> {
    pub fn each(&mut self, id: StatementId, noun: &ast::Name) -> Lowering<LoopKind> {
        let name = self.count_of(noun)?;
        let count = self.lookup(&AccessPath::new(&name, &[]), noun.span, Purpose::Read)?;
        let count = count.ok_or_else(|| self.unknown_name(&name, noun.span))?;
        let count = self.indexed(count, &AccessPath::new(&name, &[]), Vec::new(), noun.span)?;
        self.body.facts(id).counted_name = outline::without_count(&name);
        let count = self.body.narrowed(count.expr);
        self.counted(id, &noun.text, [Expr::int(0), count], name, noun.span)
    }

    /// The one integer that counts `noun`, in the nearest record that has any.
    fn count_of(&mut self, noun: &ast::Name) -> Lowering<String> {
        let (mut integers, mut counts) = (Vec::new(), Vec::new());
        for (body, names) in self.open_records() {
            let is_int =
                |def: &DefId| body.def(*def).value.as_ref().is_none_or(|(_, ty)| Kind::of(ty) == Kind::Int);
            let own = names.scope.iter().filter(|(_, reach)| reach.defs.last().is_some_and(is_int));
            integers.extend(own.filter_map(|(key, _)| key.of_value()).map(str::to_owned));
            counts.extend(integers.iter().filter(|name| outline::counts(name, &noun.text)).cloned());
            if !counts.is_empty() {
                break;
            }
        }
        sort(&mut counts);
        match &counts[..] {
            [] => {}
            [only] => return Ok(only.clone()),
            [a, b, ..] => {
                let message = format!("both `{a}` and `{b}` could count each {}", noun.text);
                let hint = format!("say which: `for i in 0..{a}`");
                return Err(self.report.hinted(Code::NoCount, noun.span, message, hint));
            }
        }
        let (one, many) = (&noun.text, &outline::plurals(&noun.text)[0]);
        let mut hint = format!(
            "looked for an earlier integer named like `{many}`, `num_{many}`, `nb_{many}` or `{one}_count`"
        );
        if let Some(near) = nearest(many, integers.iter().map(String::as_str)) {
            hint = format!("did you mean `for i in 0..{near}`? {hint}");
        }
        Err(self.report.hinted(Code::NoCount, noun.span, format!("nothing counts each {one}"), hint))
    }
}
