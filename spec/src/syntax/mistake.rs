//! Says in our own words why a line does not parse, and what its writer likely meant.

use super::c_habits::sniff_form;
use super::grammar::{self, KEYWORDS, Rule};
use super::nest::Node;
use super::scan::first_word;
use super::split::Piece;
use crate::diagnostic::{Code, Diagnostic, nearest};
use crate::source::Span;

const FIELD_FORM: &str = "a field is a type and then a name, as in `u32 size` or `byte data[size]`";
const ARM_FORM: &str = "an arm looks like `1: u8 key`, `2, 3 as label:`, `4..=9 as label:` or `else:`";
const RECORD_FORM: &str = "a record starts with `Name:`, `Name<T>:` or `Name(u32 version):`";

/// Words that start a statement in other languages, with what to write here.
const FOREIGN_WORDS: &[(&[&str], &str)] = &[
    (&["struct", "class", "record"], "a record is its name and a block, as in `Header { u32 size }`"),
    (&["unsigned", "signed", "long", "short"], "name the width, as in `u32` or `i16`"),
    (&["union"], "write `match tag as name:`, with arms such as `1: u8 key`"),
    (&["when"], "an arm is only its values, as in `1:` or `2, 3 as label:`"),
    (&["elif", "elsif", "elseif"], "write `else if`"),
    (&["foreach", "repeat", "do"], "write `for i in 0..count:`, `for each frame:` or `loop until last:`"),
    (&["const", "var", "static"], "a named value is `let name = 1`; a fixed field is `u32 = 1`"),
    (&["include", "use", "using"], "write `import \"common.sniff\"`"),
    (&["pub", "public"], "every field is public: start with its type"),
];

/// Where the grammar gave up on a piece.
pub(super) struct Failure<'a> {
    pub rule: Rule,
    pub text: &'a str,
    pub span: Span,
    /// The furthest byte of `text` reached.
    pub at: usize,
    /// The rules that could have matched there.
    pub expected: Vec<Rule>,
}

pub(super) fn explain(failure: &Failure) -> Diagnostic {
    let Failure { rule, text, span, at, .. } = *failure;
    let foreign = sniff_form(text).or_else(|| foreign_hint(text).map(str::to_owned));
    if let Some(prose) = prose(text, span).filter(|_| foreign.is_none()) {
        return prose;
    }
    let rest = text[at..].trim_ascii_start();
    let token = first_token(rest);
    let start = span.start as usize + text.len() - rest.len();
    let found = match token.chars().next() {
        None => "the end of the statement".to_owned(),
        Some(c) if c.is_ascii_graphic() || c.is_alphanumeric() => format!("`{token}`"),
        Some(c) => format!("the character U+{:04X}", u32::from(c)),
    };
    let message = match wanted(failure).filter(|_| at > 0) {
        Some(wanted) => format!("expected {wanted}, found {found}"),
        None => format!("{} cannot start with {found}", subject(rule)),
    };
    let hint =
        foreign.unwrap_or_else(|| token_hint(failure, token).map_or_else(|| form(failure), str::to_owned));
    let mistake = Diagnostic::new(Code::Syntax, Span::new(span.file, start..start + token.len()), message);
    if misspelt_keyword(text).is_some_and(|guess| guess == hint) {
        mistake.suggest(first_word(text), meant_keyword(text))
    } else {
        mistake.hint(hint)
    }
}

fn first_token(text: &str) -> &str {
    let pair = ["==", "=>", "->", "..", "::"].into_iter().find(|pair| text.starts_with(pair));
    let length = pair.map_or(first_word(text).len(), str::len);
    &text[..length.max(text.chars().next().map_or(0, char::len_utf8))]
}

fn subject(rule: Rule) -> &'static str {
    match rule {
        Rule::arm_line => "an arm",
        Rule::member_line => "an enum's member",
        Rule::record_line => "a record's name",
        _ => "a statement",
    }
}

/// The most telling of the things that could have come next.
fn wanted(failure: &Failure) -> Option<&'static str> {
    const WORDS: &[(Rule, &str)] = &[
        (Rule::EOI, "the end of the statement"),
        (Rule::expr, "an expression"),
        (Rule::number, "an expression"),
        (Rule::constant, "a pattern"),
        (Rule::pattern, "a pattern"),
        (Rule::close_square, "`]`"),
        (Rule::close_paren, "`)`"),
        (Rule::argument, "an expression"),
        (Rule::close_angle, "`>`"),
        (Rule::in_word, "`in`"),
        (Rule::dots, "`..`"),
        (Rule::equals, "`=`"),
        (Rule::colon, "`:` and an integer type"),
        (Rule::big, "`little` or `big`"),
        (Rule::else_word, "`else`"),
        (Rule::next_word, "`next`"),
        (Rule::text, "a path in double quotes"),
        (Rule::name, "a name"),
        (Rule::binary, "an operator"),
        (Rule::key, "`[`"),
    ];
    let known = WORDS.iter().find(|(rule, _)| failure.expected.contains(rule));
    Some(known.map_or("something else", |(_, words)| words))
}

fn foreign_hint(text: &str) -> Option<&'static str> {
    let word = first_word(text);
    FOREIGN_WORDS.iter().find(|(words, _)| words.contains(&word)).map(|&(_, hint)| hint)
}

fn token_hint(failure: &Failure, token: &str) -> Option<&'static str> {
    let before = failure.text[..failure.at].trim_end();
    let after_operand = failure.expected.contains(&Rule::binary);
    Some(match (failure.rule, token) {
        _ if !token.is_ascii() => "outside comments and quotes, a spec is plain ASCII: retype this",
        (Rule::for_line | Rule::arm_line, "=" | "=>") | (Rule::for_line, "(" | ";") => return None,
        (_, "=" | "=>") if before.ends_with(['<', '>', '!', '=']) || token == "=>" => {
            "the comparisons are `==`, `!=`, `<`, `<=`, `>` and `>=`"
        }
        (_, "=" | "is") if after_operand => "to compare, write `==`",
        (_, "==") if failure.expected.contains(&Rule::equals) => "to give a value, write one `=`",
        (_, ">") if before.ends_with('<') => "for \"is not equal\", write `!=`",
        (_, ">") if before.ends_with('-') => "a record's field is `header.count`",
        (_, "?") if after_operand => "to choose a value, write `if wide { 2 } else { 1 }`",
        (_, "#") => "a comment starts with `//`",
        (_, "then") => "end the header with `:` or `{`",
        (_, "AND" | "OR") => "write `and` and `or` in lower case",
        (_, "]") if before.ends_with('[') => {
            "give a length: `[count]`, `[u32]` for a prefix, or `[..]` for the rest"
        }
        (_, ";") => "an array is `u8 name[4]`",
        (Rule::arm_line, "|") => "separate patterns with `,`",
        (Rule::arm_line, "..") => "a range of patterns includes its end: write `1..=9`",
        (Rule::for_line, _) => return None,
        (_, "..") if after_operand => "a run of fields includes its end: write `first..=last`",
        (Rule::field_line, ",") => "each field has its own type, and ends at a new line or `;`",
        (Rule::field_line, "*" | "&") if !after_operand => {
            "for data at an offset, write `at offset: Type name`"
        }
        (Rule::field_line, "(") => "put a space before a remark",
        (Rule::field_line, "-" | ".") if !after_operand => "a name has only letters, digits and `_`",
        (Rule::field_line, "\"") if failure.at == 0 => "fixed bytes are written `b\"GBX\"`",
        (Rule::field_line, _) if failure.at == 0 && token.starts_with(|c: char| c.is_ascii_digit()) => {
            "a fixed number needs its type, as in `u32 = 0xFACADE01`"
        }
        (_, "(") if after_operand => "arguments touch their name, and a note here is a `//` comment",
        _ => return None,
    })
}

/// How a line of the failed kind looks.
fn form(failure: &Failure) -> String {
    match (failure.rule, grammar::keyword(failure.text)) {
        (Rule::arm_line, _) => ARM_FORM.to_owned(),
        (Rule::member_line, _) => "members look like `Race = 0, Platform`".to_owned(),
        (Rule::magic_line, _) => "fixed bytes stand alone on their line".to_owned(),
        (_, Some(keyword)) => format!("write it like {}", keyword.example),
        (Rule::record_line, _) => misspelt_keyword(failure.text).unwrap_or_else(|| RECORD_FORM.to_owned()),
        _ => misspelt_keyword(failure.text).unwrap_or_else(|| FIELD_FORM.to_owned()),
    }
}

fn meant_keyword(text: &str) -> Option<&'static str> {
    nearest(first_word(text), KEYWORDS.iter().map(|keyword| keyword.word))
}

fn misspelt_keyword(text: &str) -> Option<String> {
    Some(format!("did you mean `{}`?", meant_keyword(text)?))
}

/// Whether a line starts as only wiki text, Markdown or a C directive does.
pub(super) fn is_markup(text: &str) -> bool {
    let is_dash_bullet = text.strip_prefix("- ").is_some_and(|rest| rest.starts_with(char::is_alphabetic));
    is_dash_bullet
        || text.starts_with(['*', '#', '•', '|', '<', '`'])
        || ["''", "==", "[[", "{|", "--"].iter().any(|marker| text.starts_with(marker))
}

pub(super) fn markup(line: &str, span: Span) -> Diagnostic {
    let (what, hint) = if let Some(form) = sniff_form(line) {
        ("a C directive", form)
    } else if line.starts_with('#') {
        ("a heading or another language's comment", "a comment starts with `//`".to_owned())
    } else if line.starts_with(['*', '-', '•']) {
        let item = line.trim_start_matches(['*', '-', '•', ' ']).trim_end();
        let words: Vec<&str> = item.split(' ').collect();
        let is_field = words.len() == 2 && words.iter().all(|word| first_word(word) == *word);
        let field = if is_field { item } else { "u32 size" };
        (
            "a bullet of a list",
            format!("write a field with no bullet, as in `{field}`, or make it a `//` comment"),
        )
    } else {
        (
            "wiki markup",
            "make it a `//` comment, or write a title as a record's name, as in `Header:`".to_owned(),
        )
    };
    Diagnostic::new(Code::Prose, span, format!("this line is {what}, not a statement")).hint(hint)
}

/// The mistake of a line that reads as a sentence: it starts with four words or more.
pub(super) fn prose(text: &str, span: Span) -> Option<Diagnostic> {
    let is_word =
        |word: &&str| word.trim_end_matches([',', '.']).chars().all(|c| c.is_alphabetic() || c == '\'');
    let is_sentence = text.split_whitespace().take(4).filter(is_word).count() == 4;
    (is_sentence && grammar::keyword(text).is_none()).then(|| {
        Diagnostic::new(Code::Prose, span, "this line is prose, not a statement")
            .hint("make it a `//` comment, or put it in parentheses after a field")
    })
}

pub(super) fn inner_declaration(piece: &Piece) -> Diagnostic {
    let subject = piece.keyword.map_or("a record".to_owned(), |keyword| format!("`{}`", keyword.word));
    Diagnostic::new(Code::Misplaced, piece.span, format!("{subject} cannot be declared inside a block"))
        .hint("move it to the left margin, outside any braces")
}

/// What follows the `:` of a header on its line.
fn same_line_body<'a>(code: &'a str, node: &Node) -> Option<&'a str> {
    let [only] = &node.children[..] else { return None };
    let follows_colon = node.piece.opener == Some(super::split::Opener::Colon) && !only.piece.starts_line;
    follows_colon.then(|| code[only.piece.span.range()].trim_end_matches(','))
}

/// Whether it is `size: u32`, which would otherwise declare a record of one nameless field.
pub(super) fn is_field_with_colon(code: &str, node: &Node) -> bool {
    let name = &code[node.piece.span.range()];
    let is_type = |body: &str| body.starts_with(char::is_alphabetic) && !body.contains([' ', '"']);
    name.starts_with(char::is_lowercase)
        && first_word(name) == name
        && same_line_body(code, node).is_some_and(is_type)
}

/// The mistake of C's `u32 flags : 3`.
pub(super) fn bit_field(code: &str, node: &Node) -> Option<Diagnostic> {
    let width: u8 = same_line_body(code, node)?.parse().ok()?;
    let mistake =
        Diagnostic::new(Code::Syntax, node.piece.span, "a field's width in bits is part of its type");
    Some(mistake.hint(format!("put it in a `bits` block, as in `bits u32 {{ u{width} name; ... }}`")))
}

/// The mistake of a line that opens a block, where only a keyword's line can.
pub(super) fn unknown_header(code: &str, node: &Node) -> Diagnostic {
    let span = node.piece.span;
    let text = &code[span.range()];
    if let Some(ty) = same_line_body(code, node).filter(|_| is_field_with_colon(code, node)) {
        return Diagnostic::new(Code::Syntax, span, "a field's type comes before its name")
            .hint(format!("write `{ty} {text}`"));
    }
    if let Some(mistake) = bit_field(code, node) {
        return mistake;
    }
    match grammar::parse(Rule::record_line, code, span) {
        Ok(_) => inner_declaration(node.piece),
        Err(_) if grammar::parse(Rule::arm_line, code, span).is_ok() => {
            Diagnostic::new(Code::Misplaced, span, "this arm is not directly inside a `match`")
                .hint("indent it under `match tag as name:`, level with the other arms")
        }
        Err(mistake) => mistake,
    }
}
