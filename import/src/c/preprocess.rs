//! Follows `#include`, `#if` and `#define`, so that the parser sees what a compiler's would.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use sniff_spec::diagnostic::{Code, Diagnostic};
use sniff_spec::source::Span;

use super::lex::{self, Comments, Token, extent};
use super::macros::Macros;
use super::types::Scope;
use super::{eval, target};
use crate::Job;

type Lines = Rc<[Vec<Token>]>;

const MOST_NESTED_INCLUDES: usize = 100;
/// Headers that include one another twice, with no guard, would otherwise never end.
const MOST_INCLUDES: usize = 20_000;

/// A header and all that it includes.
#[derive(Default)]
pub struct Unit {
    /// Expanded. `#pragma pack` stays among them, as `__pragma(pack(...))`.
    pub tokens: Vec<Token>,
    pub macros: Macros,
    pub comments: Comments,
    /// Each `#define` line.
    pub defines: Vec<Vec<Token>>,
    /// The files that the first includes itself.
    pub included: HashSet<u32>,
    /// The first file's lines that a condition rules out, with that condition.
    pub skipped: Vec<(Span, Span)>,
    /// Its directives about packing that a condition rules out.
    pub skipped_packing: Vec<Span>,
}

/// An open `#if`.
struct Branch {
    directive: Span,
    is_taken: bool,
    /// Whether no later branch can be taken.
    is_decided: bool,
}

struct Preprocessor<'a, 'j> {
    job: &'a mut Job<'j>,
    unit: Unit,
    /// Tokens that are not expanded yet.
    pending: Vec<Token>,
    /// The number and the lines of each file, by its identity. One with `#pragma once` has no lines left.
    files: HashMap<PathBuf, (u32, Lines)>,
    includes: usize,
}

/// Preprocesses these parts of the first file.
pub fn run(job: &mut Job, parts: &[Range<usize>]) -> Result<Unit, Diagnostic> {
    let prelude = job.add(Path::new("<built in>"), &target::prelude(job.options));
    let whole = 0..job.sources.files[prelude as usize].text.len();
    let mut preprocessor =
        Preprocessor { job, unit: Unit::default(), pending: Vec::new(), files: HashMap::new(), includes: 0 };
    for (file, part) in [(prelude, whole)].into_iter().chain(parts.iter().map(|part| (0, part.clone()))) {
        let text = &preprocessor.job.sources.files[file as usize].text;
        let lines = lex::lines(file, text, part, &mut preprocessor.unit.comments);
        preprocessor.file(&lines, 0)?;
    }
    match &preprocessor.unit.macros.runaway {
        Some(name) => {
            Err(Diagnostic::new(Code::TooDeep, name.span, format!("`{}` expands without end", name.text)))
        }
        None => Ok(preprocessor.unit),
    }
}

impl Preprocessor<'_, '_> {
    fn file(&mut self, lines: &[Vec<Token>], depth: usize) -> Result<(), Diagnostic> {
        let mut branches: Vec<Branch> = Vec::new();
        for line in lines {
            let closed = branches.iter().find(|branch| !branch.is_taken).map(|branch| branch.directive);
            let (word, rest) = match &line[..] {
                [hash, word, rest @ ..] if hash.is("#") => (&*word.text, rest),
                [hash] if hash.is("#") => continue,
                _ => {
                    match closed {
                        None => self.pending.extend_from_slice(line),
                        Some(directive) if directive.file == 0 => self.skip(directive, extent(line)),
                        Some(_) => {}
                    }
                    continue;
                }
            };
            let directive = extent(line);
            match word {
                "if" | "ifdef" | "ifndef" => {
                    let is_taken = closed.is_none() && self.holds(word, rest);
                    branches.push(Branch { directive, is_taken, is_decided: is_taken || closed.is_some() });
                }
                "elif" | "elifdef" | "elifndef" | "else" => {
                    let Some(Branch { is_decided, .. }) = branches.pop() else { continue };
                    let is_taken = !is_decided && (word == "else" || self.holds(&word[2..], rest));
                    branches.push(Branch { directive, is_taken, is_decided: is_decided || is_taken });
                }
                "endif" => _ = branches.pop(),
                _ if closed.is_none() => self.directive(word, rest, line, depth)?,
                "pragma" | "include" | "define" if directive.file == 0 => {
                    let packs = rest.iter().any(|token| token.text.to_lowercase().contains("pack"));
                    self.unit.skipped_packing.extend(packs.then_some(directive));
                }
                _ => {}
            }
        }
        self.flush();
        Ok(())
    }

    fn skip(&mut self, directive: Span, line: Span) {
        match self.unit.skipped.last_mut().filter(|(last, _)| *last == directive) {
            Some((_, lines)) => *lines = lines.to(line),
            None => self.unit.skipped.push((directive, line)),
        }
    }

    fn flush(&mut self) {
        let expanded = self.unit.macros.expand(std::mem::take(&mut self.pending));
        self.unit.tokens.extend(expanded);
    }

    fn directive(
        &mut self,
        word: &str,
        rest: &[Token],
        line: &[Token],
        depth: usize,
    ) -> Result<(), Diagnostic> {
        self.flush();
        let span = extent(line);
        match (word, rest.first()) {
            ("define", Some(_)) => {
                self.unit.macros.define(rest);
                self.unit.defines.push(line.to_vec());
            }
            ("undef", Some(name)) => _ = self.unit.macros.known.remove(&name.text),
            ("include" | "include_next", Some(_)) => {
                self.include(rest, span, word == "include_next", depth)?
            }
            ("pragma", Some(what)) if what.is("once") => {
                let own = self.files.values_mut().filter(|(file, _)| *file == span.file);
                own.for_each(|(_, lines)| *lines = Rc::new([]));
            }
            ("pragma", Some(what)) if what.is("pack") => {
                let [name, open, close] = ["__pragma", "(", ")"].map(|text| Token::new(text, span));
                self.pending.extend([name, open].into_iter().chain(rest.iter().cloned()).chain([close]));
            }
            ("pragma", Some(what))
                if what.is("scalar_storage_order") || what.is("ms_struct") || what.is("options") =>
            {
                return Err(Diagnostic::new(
                    Code::Unsupported,
                    span,
                    "this pragma changes layouts in a way that is not followed",
                ));
            }
            ("error", _) => self.job.warn(
                Code::Assumed,
                span,
                "a compiler would stop here; what follows is read all the same",
            ),
            _ => {}
        }
        Ok(())
    }

    fn include(&mut self, rest: &[Token], span: Span, is_next: bool, depth: usize) -> Result<(), Diagnostic> {
        let tokens = if rest[0].is_word() { self.unit.macros.expand(rest.to_vec()) } else { rest.to_vec() };
        let written: String = tokens.iter().map(|token| &*token.text).collect();
        let name = written.trim_matches(['<', '>', '"']).replace('\\', "/");
        self.includes += 1;
        if depth > MOST_NESTED_INCLUDES || self.includes > MOST_INCLUDES {
            return Err(Diagnostic::new(Code::TooDeep, span, "the headers include one another without end"));
        }
        let loaded =
            self.find(&name, written.starts_with('"'), span.file, is_next).and_then(|path| self.load(&path));
        let lines = match (loaded, target::standard_header(&name)) {
            (Some((file, lines)), _) => {
                self.unit.included.extend((span.file == 0).then_some(file));
                lines
            }
            (None, Some(text)) => {
                let file = self.job.add(Path::new(&name), &text);
                lex::lines(file, &text, 0..text.len(), &mut self.unit.comments).into()
            }
            (None, None) => {
                let warning = Diagnostic::new(
                    Code::Assumed,
                    span,
                    format!("cannot read `{name}`, so it is taken as empty"),
                );
                self.job.warn_once(warning.hint("`-I DIR` adds a folder to look in"));
                return Ok(());
            }
        };
        self.file(&lines, depth + 1)
    }

    fn find(&self, name: &str, is_quoted: bool, from: u32, is_next: bool) -> Option<PathBuf> {
        let importer = &self.job.sources.files[from as usize].path;
        let beside = importer.parent().into_iter();
        let folders = self.job.options.include.iter().map(PathBuf::as_path);
        let paths =
            beside.clone().filter(|_| is_quoted).chain(folders).chain(beside).map(|folder| folder.join(name));
        paths.filter(|path| !is_next || path != importer).find(|path| self.job.files.identity(path).is_some())
    }

    fn load(&mut self, path: &Path) -> Option<(u32, Rc<[Vec<Token>]>)> {
        let identity = self.job.files.identity(path)?;
        if !self.files.contains_key(&identity) {
            let is_first =
                self.job.files.identity(&self.job.sources.files[0].path).as_ref() == Some(&identity);
            let file = if is_first { 0 } else { self.job.read(path).ok()? };
            let text = &self.job.sources.files[file as usize].text;
            let is_spent = is_first && regex!(r"(?m)^\s*#\s*pragma\s+once").is_match(text);
            let lines =
                lex::lines(file, text, 0..if is_spent { 0 } else { text.len() }, &mut self.unit.comments);
            self.files.insert(identity.clone(), (file, lines.into()));
        }
        self.files.get(&identity).cloned()
    }

    /// The condition of an `if`, an `ifdef` or an `ifndef`.
    fn holds(&mut self, word: &str, rest: &[Token]) -> bool {
        if word != "if" {
            return rest.first().is_some_and(|name| self.unit.macros.known.contains_key(&name.text))
                == (word == "ifdef");
        }
        let decided = self.decide_operators(rest);
        let expanded = self.unit.macros.expand(decided);
        let numbers: Vec<_> = self
            .decide_operators(&expanded)
            .iter()
            .map(|token| match &*token.text {
                "true" => Token::new("1", token.span),
                _ if token.is_word() => Token::new("0", token.span),
                // The preprocessor computes in the widest integers.
                digits if digits.starts_with(|c: char| c.is_ascii_digit()) => {
                    let sign = if digits.contains(['u', 'U']) { "U" } else { "" };
                    Token::new(
                        &format!("{}{sign}LL", digits.trim_end_matches(['u', 'U', 'l', 'L'])),
                        token.span,
                    )
                }
                _ => token.clone(),
            })
            .collect();
        let value = eval::tokens(&numbers, &mut Scope::default());
        if value.is_none() {
            self.job.warn(
                Code::Assumed,
                extent(rest),
                "this condition cannot be worked out, so it is taken as false",
            );
        }
        value.is_some_and(|value| value != 0)
    }

    /// Puts 0 or 1 for `defined NAME`, `__has_include(...)` and the like.
    fn decide_operators(&self, mut rest: &[Token]) -> Vec<Token> {
        let mut output = Vec::new();
        while let [token, after @ ..] = rest {
            rest = after;
            if !token.is("defined") && !token.text.starts_with("__has_") {
                output.push(token.clone());
                continue;
            }
            let close = rest.iter().position(|token| token.is(")")).filter(|_| rest[0].is("("));
            let operand;
            (operand, rest) = rest.split_at(close.unwrap_or(0).saturating_add(1).min(rest.len()));
            let written: String = operand.iter().map(|token| &*token.text).collect();
            let name = written.trim_matches(['(', ')', '<', '>', '"']);
            let holds = match &*token.text {
                "defined" => self.unit.macros.known.contains_key(name),
                "__has_include" => self.find(name, written.contains('"'), token.span.file, false).is_some(),
                "__has_attribute" => matches!(name.trim_matches('_'), "packed" | "aligned"),
                _ => false,
            };
            output.push(Token::new(if holds { "1" } else { "0" }, token.span));
        }
        output
    }
}
