//! What the text alone says about names: which a block declares, and what a count calls its list.

use std::collections::{HashMap, HashSet};

use crate::ast::{self, DeclarationKind, ExprKind, LoopKind, StatementKind, TypeKind};
use crate::source::Span;

/// How a block declares one name.
#[derive(Clone, Copy)]
pub struct Declaration {
    /// The first place.
    pub span: Span,
    /// How many fields and `let`s have the name.
    pub values: usize,
    /// Whether a field has it.
    pub is_field: bool,
    /// The last loop whose list has it.
    pub last_loop: Option<Span>,
}

/// Calls `visit` with every statement of a block, at any depth.
pub fn walk<'m>(block: &'m [ast::Statement], visit: &mut impl FnMut(&'m ast::Statement)) {
    for statement in block {
        visit(statement);
        blocks(&statement.kind).into_iter().for_each(|inner| walk(inner, visit));
    }
}

/// The blocks directly inside a statement.
pub fn blocks(kind: &StatementKind) -> Vec<&ast::Block> {
    match kind {
        StatementKind::If { then, otherwise, .. } => {
            [then].into_iter().chain(otherwise.iter().map(|(_, block)| block)).collect()
        }
        StatementKind::Match { arms, .. } | StatementKind::Try { arms, .. } => {
            arms.iter().map(|arm| &arm.body).collect()
        }
        StatementKind::Loop { body, .. }
        | StatementKind::Within { body, .. }
        | StatementKind::At { body, .. }
        | StatementKind::Bits { body, .. }
        | StatementKind::Ref { body, .. }
        | StatementKind::Once(_, body)
        | StatementKind::Scope(_, body) => vec![body],
        _ => Vec::new(),
    }
}

/// The name after `as`.
pub fn group_name(kind: &StatementKind) -> Option<&ast::Name> {
    match kind {
        StatementKind::Match { name, .. }
        | StatementKind::Try { name, .. }
        | StatementKind::Loop { name, .. }
        | StatementKind::Ref { name, .. } => name.as_ref(),
        _ => None,
    }
}

pub fn declared_in(block: &[ast::Statement]) -> HashMap<String, Declaration> {
    let mut names = HashMap::new();
    walk(block, &mut |statement| {
        let (name, is_value, is_field) = match &statement.kind {
            StatementKind::Field(ast::Field { name: Some(name), .. }) => (name.text.clone(), true, true),
            StatementKind::Let(name, _) => (name.text.clone(), true, false),
            StatementKind::Match { name: Some(name), .. }
            | StatementKind::Try { name: Some(name), .. }
            | StatementKind::Loop { name: Some(name), .. } => (name.text.clone(), false, false),
            StatementKind::Loop { kind: LoopKind::Range { end, .. }, .. } => match list_counted_by(end) {
                Some(name) if Some(&*name) != count_in(end) => (name, false, false),
                _ => return,
            },
            _ => return,
        };
        let known = names.entry(name).or_insert(Declaration {
            span: statement.span,
            values: 0,
            is_field: false,
            last_loop: None,
        });
        known.values += usize::from(is_value);
        known.is_field |= is_field;
        if let StatementKind::Loop { .. } = statement.kind {
            known.last_loop = Some(statement.span);
        }
    });
    names
}

/// The names of the types that `ty` is made of.
pub fn types_in<'m>(ty: &'m ast::Type, found: &mut impl Extend<&'m ast::Name>) {
    match &ty.kind {
        TypeKind::Named { name, generics, .. } => {
            found.extend([name]);
            generics.iter().for_each(|argument| types_in(argument, found));
        }
        TypeKind::Array { element, .. } => types_in(element, found),
    }
}

pub fn operands(expr: &ast::Expr) -> Vec<&ast::Expr> {
    match &expr.kind {
        ExprKind::Member(a, _) | ExprKind::Unary(_, a) => vec![a],
        ExprKind::Index(a, b)
        | ExprKind::Run(a, b)
        | ExprKind::RunBefore(a, b)
        | ExprKind::Binary(_, a, b) => vec![a, b],
        ExprKind::If(a, b, c) => vec![a, b, c],
        ExprKind::Call(_, arguments) => arguments.iter().collect(),
        _ => Vec::new(),
    }
}

/// The name of the one field that a count is made from.
pub fn count_in(count: &ast::Expr) -> Option<&str> {
    let is_number = |expr: &ast::Expr| matches!(expr.kind, ExprKind::Int(_));
    match &count.kind {
        ExprKind::Name(name) | ExprKind::Member(_, ast::Name { text: name, .. }) => Some(name),
        ExprKind::Index(list, _) => count_in(list),
        ExprKind::Binary(_, a, b) if is_number(b) => count_in(a),
        ExprKind::Binary(_, a, b) if is_number(a) => count_in(b),
        _ => None,
    }
}

pub fn list_counted_by(count: &ast::Expr) -> Option<String> {
    without_count(count_in(count)?)
}

/// `frames` for `numFrames`, `nb_frames` or `frames`; `frame` for `frame_count`.
pub fn without_count(name: &str) -> Option<String> {
    let lower = name.to_ascii_lowercase();
    let starts_word = |at: usize| name[at..].chars().next().is_none_or(|c| c == '_' || c.is_uppercase());
    // `numlumps` has the affix too, but `number` and `country` do not.
    let joined =
        |affix: &str| affix != "count" && !["number", "numer"].iter().any(|word| lower.starts_with(word));
    let rest = ["num", "nb", "count"].into_iter().find_map(|affix| {
        let before = name.len().checked_sub(affix.len())?;
        if lower.starts_with(affix) && (starts_word(affix.len()) || joined(affix)) {
            return Some(&name[affix.len()..]);
        }
        let ends = lower.ends_with(affix) && (starts_word(before) || name[..before].ends_with('_'));
        ends.then(|| &name[..before])
    });
    let rest = rest.map_or(name, |rest| rest.trim_matches('_'));
    let mut letters = rest.chars();
    let first = letters.next().filter(|c| !c.is_ascii_digit())?;
    let was_lower = name.starts_with(char::is_lowercase);
    Some(if was_lower { first.to_lowercase().chain(letters).collect() } else { rest.to_owned() })
}

/// The types that are named outside their own declaration.
pub fn named_types<'m>(module: &'m ast::Module) -> HashSet<&'m str> {
    let mut named = HashSet::new();
    let mut add = |own: &str, block: &'m [ast::Statement], more: Option<&'m ast::Type>| {
        let mut found: Vec<&ast::Name> = Vec::new();
        more.into_iter().for_each(|ty| types_in(ty, &mut found));
        walk(block, &mut |statement| {
            if let StatementKind::Field(field) = &statement.kind {
                types_in(&field.ty, &mut found);
            }
        });
        named.extend(found.into_iter().map(|name| &*name.text).filter(|name| *name != own));
    };
    for file in &module.files {
        add("", &file.root, None);
        for declaration in &file.declarations {
            match &declaration.kind {
                DeclarationKind::Record { body, .. } => add(&declaration.name.text, body, None),
                DeclarationKind::Alias { target, .. } => add("", &[], Some(target)),
                _ => {}
            }
        }
    }
    named
}

/// Whether an expression is `name()`.
pub fn is_call_of(written: &ast::Expr, name: &str) -> bool {
    matches!(&written.kind, ExprKind::Call(function, arguments) if function.text == name && arguments.is_empty())
}

/// Whether a loop's condition is `free(e)`, so that its passes may be empty.
pub fn is_free(kind: &LoopKind) -> bool {
    matches!(kind, LoopKind::Until(test) | LoopKind::While(test) | LoopKind::Range { end: test, .. } if is_freed(test))
}

/// Whether a count or a condition has `free(...)` around it.
pub fn is_freed(header: &ast::Expr) -> bool {
    matches!(&header.kind, ExprKind::Call(function, _) if function.text == "free")
}

/// What a path starts with.
pub fn root_of(path: &ast::Expr) -> &ast::Expr {
    match &path.kind {
        ExprKind::Member(base, _) | ExprKind::Index(base, _) => root_of(base),
        _ => path,
    }
}

/// The likely plurals of `noun`, the likeliest first.
pub fn plurals(noun: &str) -> Vec<String> {
    let endings = [("y", "ies"), ("ex", "ices"), ("ix", "ices"), ("f", "ves"), ("child", "children")];
    let changed =
        endings.into_iter().filter_map(|(one, many)| Some(format!("{}{many}", noun.strip_suffix(one)?)));
    let hisses = ["s", "x", "ch", "sh"].iter().any(|ending| noun.ends_with(ending));
    changed.chain(hisses.then(|| format!("{noun}es"))).chain([format!("{noun}s")]).collect()
}

/// Whether a field called `name` counts the things called `noun`.
pub fn counts(name: &str, noun: &str) -> bool {
    let plain = |word: &str| word.replace('_', "").to_lowercase();
    let (name, noun) = (plain(name), plain(noun));
    let plurals = plurals(&noun);
    let bare = ["num", "nb", "count"]
        .into_iter()
        .flat_map(|affix| [name.strip_prefix(affix), name.strip_suffix(affix)]);
    plurals.contains(&name)
        || bare.flatten().any(|rest| rest == noun || plurals.iter().any(|plural| plural == rest))
}

/// The indexes along the paths in an expression that is a path or measures one.
pub fn indexes_in(path: &ast::Expr) -> Vec<&ast::Expr> {
    match &path.kind {
        ExprKind::Index(list, index) => [indexes_in(list), vec![index]].concat(),
        _ => operands(path).into_iter().flat_map(indexes_in).collect(),
    }
}

/// The name and the size in a statement of the form `pool names[size]`.
pub fn pool_in(statement: &ast::Statement) -> Option<(&ast::Name, &ast::Length)> {
    let StatementKind::Field(field) = &statement.kind else { return None };
    let ast::TypeKind::Array { element, length, fill: None } = &field.ty.kind else { return None };
    let ast::TypeKind::Named { name, generics, arguments } = &element.kind else { return None };
    let is_bare = field.value.is_none() && field.uses.is_empty() && !field.keep && !field.derive;
    (name.text == "pool" && generics.is_empty() && arguments.is_empty() && is_bare)
        .then_some((field.name.as_ref()?, length))
}
