//! Completion. It goes by the text before the cursor and by the index, since the line being typed rarely parses.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use sniff_spec::index::{Symbol, SymbolKind};
use sniff_spec::page::{BLANK, Kind, Page};
use sniff_spec::tokens::{self, TokenKind, Tokens};

use super::navigation::kinds;
use super::{Answer, Query};
use crate::analysis::Analysis;

const FUNCTION: u8 = 3;
const TYPE: u8 = 7;
const KEYWORD: u8 = 14;

fn is_letter(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn is_value(symbol: &Symbol) -> bool {
    matches!(
        symbol.kind,
        SymbolKind::Field | SymbolKind::Variable | SymbolKind::Parameter | SymbolKind::Group
    )
}

pub(super) fn complete(query: &mut Query) -> Answer {
    let (analysis, cursor, source, tokens) =
        (&*query.analysis, query.cursor()?, &query.file().source, query.tokens());
    let line = source.line_range(source.line_at(cursor));
    let is_in_page = |kind| {
        Page::read(kind, &source.text)
            .blocks
            .concat()
            .iter()
            .any(|line| (line.start..=line.end).contains(&cursor))
    };
    let is_in_bullet = |kind| Page::read(kind, &source.text).code[line.clone()].contains(|c| c != BLANK);
    let is_in_words = tokens.tokens.iter().any(|token| {
        let is_open = source.text[token.range.clone()].starts_with("//");
        let is_words = matches!(
            token.kind,
            TokenKind::Comment | TokenKind::HangingComment | TokenKind::Remark | TokenKind::Text
        );
        is_words && token.range.start < cursor && cursor < token.range.end + usize::from(is_open)
    });
    if is_in_words || Kind::of(&source.path).is_some_and(|kind| !is_in_page(kind) && !is_in_bullet(kind)) {
        return Ok(json!([]));
    }
    let before = source.text[line.start..cursor].trim_end_matches(is_letter);
    let scope = Scope { analysis, file: query.number, cursor };
    let record = scope.record(&tokens, before);
    let (symbols, mut items) = (&analysis.index.symbols, BTreeMap::new());
    let mut offer = |name: &str, kind: u8, detail: &str, rank: u8| {
        items.entry(name.to_owned()).or_insert(
            json!({"label": name, "kind": kind, "detail": detail, "sortText": format!("{rank}{name}")}),
        );
    };
    let places = if let Some(owner) = before.strip_suffix("::") {
        let name = &owner[owner.trim_end_matches(is_letter).len()..];
        scope.all(|_, symbol| {
            symbol.parent.is_some_and(|parent| symbols[parent].name == name)
                && symbol.kind == SymbolKind::Member
        })
    } else if let Some(path) = before.strip_suffix('.').filter(|path| !path.ends_with('.')) {
        let named = |places: Vec<usize>, name: &String| {
            places.into_iter().filter(|&place| symbols[place].name == *name).collect::<Vec<_>>()
        };
        names_of(path).iter().fold(scope.values(record), |places, name| {
            named(places, name).into_iter().flat_map(|place| scope.members(place)).collect()
        })
    } else if before.ends_with(':') && query.params["context"]["triggerCharacter"] == ":" {
        Vec::new()
    } else {
        let is_type = |symbol: &Symbol| {
            symbol.kind.is_declaration() || (symbol.kind == SymbolKind::Generic && symbol.parent == record)
        };
        let places = [scope.values(record), scope.all(|_, symbol| is_type(symbol))].concat();
        for symbol in places.iter().map(|&place| &symbols[place]) {
            offer(&symbol.name, kinds(symbol.kind).1, &symbol.detail, u8::from(!is_value(symbol)));
        }
        sniff_spec::builtin_types().for_each(|name| offer(name, TYPE, "", 2));
        sniff_spec::builtin_functions()
            .chain(sniff_spec::builtin_codecs())
            .for_each(|name| offer(name, FUNCTION, "", 3));
        tokens::keywords()
            .into_iter()
            .chain(["true", "false", "self"])
            .for_each(|name| offer(name, KEYWORD, "", 3));
        Vec::new()
    };
    for symbol in places.into_iter().map(|place| &symbols[place]) {
        offer(&symbol.name, kinds(symbol.kind).1, &symbol.detail, 0);
    }
    Ok(Value::from_iter(items.into_values()))
}

/// The names of the path that `text` ends with, without its indexes.
fn names_of(text: &str) -> Vec<String> {
    let (mut path, mut depth) = (String::new(), 0);
    for c in text.chars().rev() {
        match c {
            ']' => depth += 1,
            '[' if depth > 0 => depth -= 1,
            _ if depth > 0 => {}
            _ if is_letter(c) || c == '.' => path.insert(0, c),
            _ => break,
        }
    }
    path.rsplit("..").next().unwrap_or_default().split('.').map(str::to_owned).collect()
}

struct Scope<'s> {
    analysis: &'s Analysis,
    file: u32,
    cursor: usize,
}

impl Scope<'_> {
    fn all(&self, is_wanted: impl Fn(usize, &Symbol) -> bool) -> Vec<usize> {
        let symbols = self.analysis.index.symbols.iter().enumerate();
        symbols.filter(|(place, symbol)| is_wanted(*place, symbol)).map(|(place, _)| place).collect()
    }

    /// The record that the cursor is in, given the start of its line; none at the root.
    fn record(&self, tokens: &Tokens, before: &str) -> Option<usize> {
        let (symbols, source) =
            (&self.analysis.index.symbols, &self.analysis.files[self.file as usize].source);
        let earlier = self.all(|_, symbol| {
            symbol.kind.is_declaration()
                && symbol.span.file == self.file
                && symbol.span.start as usize <= self.cursor
        });
        let last = earlier.into_iter().max_by_key(|&place| symbols[place].span)?;
        let Symbol { span, extent, .. } = symbols[last];
        let end = tokens
            .blocks
            .iter()
            .find(|block| block.header.start == span.start as usize)
            .map_or(extent.end as usize, |block| block.end);
        // Past its last statement, it goes on where the line is indented and nothing else has begun.
        let header = &source.text[source.line_range(source.line_at(span.start as usize))];
        let indent = |line: &str| line.len() - line.trim_start().len();
        let is_next = |token: &tokens::Token| {
            (end..self.cursor).contains(&token.range.start)
                && token.depth == 0
                && token.kind == TokenKind::Keyword
        };
        let goes_on = indent(before) > indent(header) && !tokens.tokens.iter().any(is_next);
        (self.cursor <= end || goes_on).then_some(last)
    }

    /// The values that have been read by here, nearest first, and then those that the record's users can give it.
    fn values(&self, record: Option<usize>) -> Vec<usize> {
        let index = &self.analysis.index;
        let (mut found, mut seen, mut waiting) =
            (Vec::new(), BTreeSet::from([record]), vec![(record, self.file, self.cursor)]);
        while let Some((record, file, end)) = waiting.pop() {
            let is_earlier = |symbol: &Symbol| symbol.span.file == file && (symbol.span.end as usize) < end;
            let own = self.all(|place, symbol| {
                is_value(symbol) && is_earlier(symbol) && self.analysis.declaration_around(place) == record
            });
            found.extend(own.into_iter().rev());
            for span in index
                .references
                .iter()
                .filter(|reference| record.is_some_and(|record| reference.symbols == [record]))
                .map(|reference| reference.span)
            {
                let holds = |symbol: &Symbol| {
                    symbol.kind.is_declaration()
                        && symbol.extent.file == span.file
                        && symbol.extent.range().contains(&(span.start as usize))
                };
                let user = index.symbols.iter().position(holds);
                waiting.extend(seen.insert(user).then_some((user, span.file, span.start as usize)));
            }
        }
        found
    }

    /// What can follow a symbol and a `.`.
    fn members(&self, place: usize) -> Vec<usize> {
        let index = &self.analysis.index;
        // From a field, through any aliases, to its record.
        let type_of = |&place: &usize| {
            let symbol = &index.symbols[place];
            let start =
                if symbol.kind == SymbolKind::Type { symbol.span.end } else { symbol.statement.start };
            let first = index
                .references
                .iter()
                .find(|found| found.span.file == symbol.span.file && found.span.start >= start)?
                .symbols[0];
            (symbol.detail.split(|c| !is_letter(c)).next() == Some(&index.symbols[first].name))
                .then_some(first)
        };
        let owner = std::iter::successors(Some(place), type_of).take(index.symbols.len()).last();
        self.all(|_, symbol| {
            let mut around = std::iter::successors(symbol.parent, |&outer| index.symbols[outer].parent);
            (is_value(symbol) || (symbol.kind == SymbolKind::Arm && symbol.parent == owner))
                && around.any(|outer| Some(outer) == owner)
        })
    }
}
