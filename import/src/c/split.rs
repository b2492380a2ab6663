//! Cuts tokens into declarations, so that one which does not parse spoils no other.
//!
//! Attributes and `#pragma pack` are taken out here, since compilers allow them in more places than the parser.

use std::ops::Range;

use super::lex::Token;

/// Words that change no layout.
const IGNORED: &[&str] = &[
    "const",
    "__const",
    "volatile",
    "__volatile__",
    "restrict",
    "__restrict",
    "__restrict__",
    "__extension__",
    "mutable",
];
const ATTRIBUTES: &[&str] = &["__attribute__", "__attribute", "__declspec", "_Alignas", "alignas"];

/// The parser wants a name for each bit field.
pub const UNNAMED: &str = "__unnamed";

/// A declaration at the top of a file.
#[derive(Default)]
pub struct Declaration {
    pub tokens: Vec<Token>,
    /// What was taken out, for its comments.
    pub removed: Vec<(usize, Token)>,
    pub attributes: Vec<Attribute>,
    /// The `#pragma pack` in force at each token.
    pub packing: Vec<Option<u64>>,
}

pub struct Attribute {
    /// The index of the token that follows it.
    pub at: usize,
    /// Without the `__` around it.
    pub name: String,
    pub arguments: Vec<Token>,
}

#[derive(Default)]
struct Splitter {
    done: Vec<Declaration>,
    open: Declaration,
    packing: Option<u64>,
    pushed: Vec<(String, Option<u64>)>,
    depth: usize,
    /// Whether the outermost `{` opens a function.
    is_function: bool,
}

pub fn declarations(mut tokens: &[Token]) -> Vec<Declaration> {
    let mut splitter = Splitter::default();
    while !tokens.is_empty() {
        tokens = &tokens[splitter.step(tokens)..];
    }
    splitter.end();
    splitter.done
}

/// The length of the parentheses that `tokens` starts with, and what is in them.
fn group(tokens: &[Token]) -> (usize, Range<usize>) {
    let mut depth = 0;
    let close = tokens.iter().position(|token| {
        depth += i32::from(token.is("(")) - i32::from(token.is(")"));
        depth <= 0
    });
    close.filter(|&close| close > 0).map_or((0, 0..0), |close| (close + 1, 1..close))
}

impl Splitter {
    /// Takes in the first of `tokens` or more, and returns how many.
    fn step(&mut self, tokens: &[Token]) -> usize {
        let (token, rest) = (&tokens[0], &tokens[1..]);
        let is_at = |at: usize, text| rest.get(at).is_some_and(|token| token.is(text));
        let is_outside = self.open.tokens.is_empty();
        match &*token.text {
            "__pragma" | "_Pragma" => {
                let (length, inside) = group(rest);
                self.pragma(&rest[inside].iter().map(|token| &*token.text).collect::<String>());
                return 1 + length;
            }
            word if ATTRIBUTES.contains(&word) => {
                let (length, inside) = group(rest);
                self.attributes(word, &rest[inside]);
                self.open.removed.push((self.open.tokens.len(), token.clone()));
                return 1 + length;
            }
            word if IGNORED.contains(&word)
                || word == "class" && self.open.tokens.last().is_some_and(|t| t.is("enum")) =>
            {
                self.open.removed.push((self.open.tokens.len(), token.clone()));
                return 1;
            }
            "[" if is_at(0, "[") => {
                let inside = rest[1..].split(|token| token.is("]")).next().unwrap_or_default();
                self.attributes("[[", inside);
                return tokens.len().min(inside.len() + 4);
            }
            "std" if is_at(0, "::") => return 2,
            ":" if self.depth > 0 && self.lacks_name() => self.push(Token::new(UNNAMED, token.span)),
            // What C++ says of a member's access and first value changes no layout.
            "public" | "private" | "protected" if self.depth > 0 && is_at(0, ":") => return 2,
            "=" if self.depth > 0 && !self.is_function => {
                let end = rest.iter().position(|token| token.is(";") || token.is(",") || token.is("}"));
                if let Some(end) = end.filter(|&end| rest[end].is(";")) {
                    return 1 + end;
                }
            }
            "extern" | "namespace" if is_outside && is_at(1, "{") => return 3,
            "}" | ";" if is_outside => return 1,
            "{" if self.depth == 0 => {
                self.is_function = self.open.tokens.last().is_some_and(|last| last.is(")"))
            }
            _ => {}
        }
        self.depth = (self.depth + usize::from(token.is("{"))).saturating_sub(usize::from(token.is("}")));
        self.push(token.clone());
        if self.depth == 0 && (token.is(";") || token.is("}") && self.is_function) {
            self.end();
        }
        1
    }

    fn push(&mut self, token: Token) {
        self.open.tokens.push(token);
        self.open.packing.push(self.packing);
    }

    /// Whether the member so far is only a type, or has just had a `,`.
    fn lacks_name(&self) -> bool {
        let member =
            self.open.tokens.rsplit(|token| token.is(";") || token.is("{")).next().unwrap_or_default();
        let ends_type =
            |last: &Token| regex!("^(?:char|short|int|long|signed|unsigned|,)$").is_match(&last.text);
        member.last().is_some_and(|last| !last.is("enum") && (member.len() == 1 || ends_type(last)))
    }

    fn end(&mut self) {
        self.done.extend(Some(std::mem::take(&mut self.open)).filter(|open| !open.tokens.is_empty()));
    }

    fn attributes(&mut self, word: &str, inside: &[Token]) {
        let at = self.open.tokens.len();
        if word.ends_with("lignas") {
            return self.open.attributes.push(Attribute {
                at,
                name: "aligned".to_owned(),
                arguments: inside.to_vec(),
            });
        }
        let mut rest = if matches!(word, "__declspec" | "[[") { inside } else { &inside[group(inside).1] };
        while let [name, after @ ..] = rest {
            let (length, arguments) = group(after);
            let name = if name.is("align") { "aligned" } else { name.text.trim_matches('_') }.to_owned();
            self.open.attributes.push(Attribute { at, name, arguments: after[arguments].to_vec() });
            rest = &after[length..];
        }
    }

    fn pragma(&mut self, text: &str) {
        let Some(list) = regex!(r#"^"?\s*pack\s*\((.*)\)"#).captures(text) else { return };
        let words: Vec<_> = list[1].split(',').map(str::trim).collect();
        let number = |word: &str| {
            word.strip_prefix("0x").map_or(word.parse(), |hex| u64::from_str_radix(hex, 16)).ok()
        };
        let label = words[1..].iter().find(|word| number(word).is_none()).copied().unwrap_or_default();
        match words[0] {
            "" => self.packing = None,
            "push" => self.pushed.push((label.to_owned(), self.packing)),
            "pop" => {
                let found = self.pushed.iter().rposition(|(name, _)| label.is_empty() || name == label);
                self.packing = found.map_or(self.packing, |at| self.pushed.split_off(at)[0].1);
            }
            _ => {}
        }
        if let Some(limit) = words.iter().find_map(|word| number(word)) {
            self.packing = Some(limit).filter(|&limit| limit > 0);
        }
    }
}
