//! `for each frame`, which finds its count by name.

use crate::ast;
use crate::check::draft::{DefId, Route};
use crate::check::lower::lookup::{Purpose, is_plain};
use crate::check::lower::{Lowerer, Lowering, names};
use crate::check::types::Kind;
use crate::diagnostic::{Code, nearest};
use crate::ir::{Expr, LoopKind, StatementId};

impl Lowerer<'_> {
    pub fn each(&mut self, id: StatementId, noun: &ast::Name) -> Lowering<LoopKind> {
        let name = self.count_of(noun)?;
        let count = self.lookup(&Route::new(&name, &[]), noun.span, Purpose::Read)?;
        let count = count.ok_or_else(|| self.unknown_name(&name, noun.span))?;
        let count = self.indexed(count, &Route::new(&name, &[]), Vec::new(), noun.span)?;
        self.draft().facts(id).counted_name = names::without_count(&name);
        let count = self.narrowed(count.expr);
        self.counted(id, &noun.text, [Expr::int(0), count], name, noun.span)
    }

    /// The one integer that counts `noun`, in the nearest record that has any.
    fn count_of(&mut self, noun: &ast::Name) -> Lowering<String> {
        let mut integers = Vec::new();
        for work in self.stack.iter().rev().map(|&id| self.work_on(id)) {
            let is_int = |def: &DefId| {
                work.draft.def(*def).value.as_ref().is_none_or(|(_, ty)| Kind::of(ty) == Kind::Int)
            };
            let own = work
                .scope
                .iter()
                .filter(|(name, reach)| is_plain(name) && reach.defs.last().is_some_and(is_int));
            integers.extend(own.map(|(name, _)| name.to_owned()));
            let mut counts: Vec<_> =
                integers.iter().filter(|name| counts(name, &noun.text)).cloned().collect();
            counts.sort_unstable();
            match &counts[..] {
                [] => {}
                [only] => return Ok(only.clone()),
                [a, b, ..] => {
                    let message = format!("both `{a}` and `{b}` could count each {}", noun.text);
                    return Err(self.hinted(
                        Code::NoCount,
                        noun.span,
                        message,
                        format!("say which: `for i in 0..{a}`"),
                    ));
                }
            }
        }
        let (one, many) = (&noun.text, &plurals(&noun.text)[0]);
        let mut hint = format!(
            "looked for an earlier integer named like `{many}`, `num_{many}`, `nb_{many}` or `{one}_count`"
        );
        if let Some(near) = nearest(many, integers.iter().map(String::as_str)) {
            hint = format!("did you mean `for i in 0..{near}`? {hint}");
        }
        Err(self.hinted(Code::NoCount, noun.span, format!("nothing counts each {one}"), hint))
    }
}

/// The likely plurals of `noun`, the likeliest first.
fn plurals(noun: &str) -> Vec<String> {
    let endings = [("y", "ies"), ("ex", "ices"), ("ix", "ices"), ("f", "ves"), ("child", "children")];
    let changed =
        endings.into_iter().filter_map(|(one, many)| Some(format!("{}{many}", noun.strip_suffix(one)?)));
    let hisses = ["s", "x", "ch", "sh"].iter().any(|ending| noun.ends_with(ending));
    changed.chain(hisses.then(|| format!("{noun}es"))).chain([format!("{noun}s")]).collect()
}

/// Whether a field called `name` counts the things called `noun`.
fn counts(name: &str, noun: &str) -> bool {
    let plain = |word: &str| word.replace('_', "").to_lowercase();
    let (name, noun) = (plain(name), plain(noun));
    let plurals = plurals(&noun);
    let bare = ["num", "nb", "count"]
        .into_iter()
        .flat_map(|affix| [name.strip_prefix(affix), name.strip_suffix(affix)]);
    plurals.contains(&name)
        || bare.flatten().any(|rest| rest == noun || plurals.iter().any(|plural| plural == rest))
}
