//! The preprocessor's macros, and their expansion.

use std::collections::{HashMap, VecDeque};
use std::rc::Rc;

use super::lex::Token;

/// Macros that double one another could otherwise fill the memory.
const MOST_TOKENS: usize = 5_000_000;
/// How deeply macros may stand in one another's arguments and bodies.
const MOST_DEPTH: usize = 200;

pub struct Macro {
    /// None if it takes no parentheses. `...` is called `__VA_ARGS__`.
    pub parameters: Option<Vec<Rc<str>>>,
    is_variadic: bool,
    pub body: Vec<Token>,
}

#[derive(Default)]
pub struct Macros {
    pub known: HashMap<Rc<str>, Rc<Macro>>,
    made: usize,
    /// The macro at which a limit was reached.
    pub runaway: Option<Token>,
}

impl Macros {
    /// Takes in what follows `#define`.
    pub fn define(&mut self, line: &[Token]) {
        let Some((name, mut body)) = line.split_first() else { return };
        let (mut parameters, mut is_variadic) = (None, false);
        if body.first().is_some_and(|open| open.is("(") && open.span.start == name.span.end) {
            let close = body.iter().position(|token| token.is(")")).unwrap_or(body.len() - 1);
            let list = body.get(1..close).unwrap_or_default();
            let name = |name: &Token| if name.is("...") { "__VA_ARGS__".into() } else { name.text.clone() };
            parameters =
                Some(list.split(|token| token.is(",")).filter_map(<[Token]>::first).map(name).collect());
            is_variadic = list.last().is_some_and(|last| last.is("..."));
            body = &body[close + 1..];
        }
        self.known.insert(name.text.clone(), Rc::new(Macro { parameters, is_variadic, body: body.to_vec() }));
    }

    pub fn expand(&mut self, tokens: Vec<Token>) -> Vec<Token> {
        self.expand_at(tokens, 0)
    }

    fn expand_at(&mut self, tokens: Vec<Token>, depth: usize) -> Vec<Token> {
        let (mut input, mut output) = (VecDeque::from(tokens), Vec::new());
        while let Some(token) = input.pop_front() {
            let called = self.known.get(&token.text).filter(|_| !token.from.contains(&token.text)).cloned();
            let is_call =
                |called: &Rc<Macro>| called.parameters.is_none() || input.front().is_some_and(|t| t.is("("));
            let Some(called) = called.filter(is_call).filter(|_| self.runaway.is_none()) else {
                output.push(token);
                continue;
            };
            if depth.max(token.from.len()) > MOST_DEPTH || self.made > MOST_TOKENS {
                self.runaway = Some(token);
                break;
            }
            let arguments = called.parameters.as_ref().map_or(Vec::new(), |parameters| {
                arguments(&mut input, if called.is_variadic { parameters.len() } else { usize::MAX })
            });
            let from: Rc<[_]> = token.from.iter().chain([&token.text]).cloned().collect();
            let body = self.substitute(&called, &token, &arguments, depth);
            self.made += body.len() + 1;
            body.into_iter().rev().for_each(|made| input.push_front(Token { from: from.clone(), ..made }));
        }
        output
    }

    fn substitute(
        &mut self,
        called: &Macro,
        name: &Token,
        arguments: &[Vec<Token>],
        depth: usize,
    ) -> Vec<Token> {
        let argument = |token: &Token| {
            let index = called.parameters.as_ref()?.iter().position(|name| *name == token.text)?;
            Some(arguments.get(index).cloned().unwrap_or_default())
        };
        let (mut output, mut last_length) = (Vec::<Token>::new(), 0);
        for (at, token) in called.body.iter().enumerate() {
            let is_beside = |at: usize, text| called.body.get(at).is_some_and(|token| token.is(text));
            let (is_glued, is_quoted) =
                (is_beside(at.wrapping_sub(1), "##"), is_beside(at.wrapping_sub(1), "#"));
            let mut part = match argument(token) {
                _ if token.is("##") || token.is("#") => continue,
                Some(given) if is_quoted => {
                    let words: Vec<_> = given.iter().map(|token| &*token.text).collect();
                    vec![Token::new(&format!("{:?}", words.join(" ")), name.span)]
                }
                Some(given) if is_glued || is_beside(at + 1, "##") => given,
                Some(given) => self.expand_at(given, depth + 1),
                None => vec![Token { span: name.span, ..token.clone() }],
            };
            if is_glued && last_length > 0 && !part.is_empty() {
                let left = output.pop().expect("the last part was not empty");
                if left.is(",") {
                    output.push(left);
                } else {
                    part[0] = Token::new(&format!("{}{}", left.text, part[0].text), name.span);
                }
            }
            last_length = part.len() + if is_glued { last_length } else { 0 };
            self.made += part.len();
            output.extend(part);
        }
        output
    }
}

/// Takes `(a, b)` from the input. The last of `most` arguments keeps its commas.
fn arguments(input: &mut VecDeque<Token>, most: usize) -> Vec<Vec<Token>> {
    let (mut all, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
    input.pop_front();
    while let Some(token) = input.pop_front().filter(|token| depth > 0 || !token.is(")")) {
        depth += i32::from(token.is("(")) - i32::from(token.is(")"));
        if token.is(",") && depth == 0 && all.len() + 1 < most {
            all.push(std::mem::take(&mut current));
        } else {
            current.push(token);
        }
    }
    all.push(current);
    all
}
