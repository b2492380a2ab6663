//! Fields that are listed one to a line, much as sniff has them: in preformatted text, or as bullets.

use sniff_spec::diagnostic::{Code, Diagnostic};
use sniff_spec::source::Span;

use super::listed::{Listed, census, listed};
use super::nest::{Node, is_header};
use super::phrase::{Element, Phrase};
use super::table::{doubt, is_conditional};
use super::{Context, order};
use crate::names;
use crate::outline::{Line, Role};
use crate::scalar::Scalar;

pub struct Converter<'a> {
    pub context: &'a Context<'a>,
    pub warnings: &'a mut Vec<Diagnostic>,
}

impl Converter<'_> {
    pub fn block(&mut self, nodes: &[Node]) -> Vec<Line> {
        nodes.iter().flat_map(|node| self.node(node)).collect()
    }

    fn node(&mut self, node: &Node) -> Vec<Line> {
        let statement = |code: &str| Line::new(Role::Statement, code, node.span).doc(&node.comment);
        if node.code.is_empty()
            && !regex!(r"(?i)^(?:for each|foreach|for every|repeat|if|only if|when)\b")
                .is_match(&node.comment)
        {
            return vec![Line::comment(&node.comment)];
        }
        if is_header(&node.code) {
            return vec![self.header(node)];
        }
        if regex!(r#"^(?:align \w+|let \w+ = [\w ()+*&|<>-]+|b"[^"]*")$"#).is_match(&node.code)
            && node.children.is_empty()
        {
            return vec![statement(&node.code)];
        }
        let Some(field) = listed(&node.code, self.context.declared) else {
            return vec![self.refuse(
                node,
                Role::Statement,
                "it is neither a field nor a condition or a loop",
            )];
        };
        // Sentences under a field go on describing it.
        let below = node.children.iter().map(|child| child.outline(0));
        let about = [field.about.clone(), node.comment.clone()].into_iter().chain(below);
        let about = about
            .map(|words| words.trim().to_owned())
            .filter(|words| !words.is_empty())
            .collect::<Vec<_>>()
            .join("\n");
        let is_counted = field.ty.contains('[') || field.names.iter().any(|name| name.contains('['));
        let is_statement =
            |child: &Node| is_header(&child.code) || regex!(r"^[a-z_]\w* \w+$").is_match(&child.code);
        if census(&node.children)[0] > 0 || node.children.iter().any(is_statement) {
            return vec![self.refuse(node, Role::Field, "other fields stand under it")];
        }
        if doubt(&about) && (!is_counted || is_conditional(&about)) {
            return vec![self.refuse(
                node,
                Role::Field,
                "its words suggest that it may be absent or repeated",
            )];
        }
        match self.spell(&field, &about, node.span) {
            Ok(ty) => {
                let code = |name| {
                    format!("{ty} {name} {}", field.value).split_whitespace().collect::<Vec<_>>().join(" ")
                };
                field
                    .names
                    .iter()
                    .map(|name| Line::new(Role::Field, code(name), node.span).doc(&about))
                    .collect()
            }
            Err(why) => vec![self.refuse(node, Role::Field, &why)],
        }
    }

    fn spell(&mut self, field: &Listed, about: &str, span: Span) -> Result<String, String> {
        let word = field.ty.split('[').next().unwrap_or_default().trim();
        let Some(Phrase { element, lengths, order }) = &field.phrase else {
            // The checker knows more built-in types than a page's usual words.
            return if names::is_reserved(word) {
                Ok(field.ty.to_owned())
            } else {
                Err(format!("the type `{word}` is not known"))
            };
        };
        let mut assume = |bytes: u64| {
            let warning =
                Diagnostic::new(Code::Assumed, span, format!("`{word}` is taken as {} bits", bytes * 8));
            self.warnings.push(warning);
        };
        let element = match element {
            Element::Vague(letter, usual) => {
                let scalar = usual.and_then(|bytes| Scalar::new(*letter, bytes));
                let scalar =
                    scalar.ok_or_else(|| format!("`{word}` does not say how many bytes it takes"))?;
                assume(scalar.bytes);
                Element::Number(scalar)
            }
            Element::Bool => {
                assume(1);
                Element::Named("bool".to_owned(), None)
            }
            other => other.clone(),
        };
        let has_brackets = field.names.iter().all(|name| name.contains('['));
        let brackets: String = match (&element, &lengths[..]) {
            (Element::Text(_, true), [open]) if open.is_empty() && !has_brackets => "[until 0]".to_owned(),
            // `string names[n]` may be n characters or n strings.
            (Element::Number(_), [open]) if open.is_empty() && has_brackets && !field.ty.contains('[') => {
                String::new()
            }
            _ if lengths.iter().any(String::is_empty) => {
                return Err(format!("`{}` does not say how long it is", field.ty));
            }
            _ => lengths.iter().map(|length| format!("[{length}]")).collect(),
        };
        let spelled = self.context.spell(
            &element,
            order.or_else(|| order::of_field(about)),
            has_brackets || !lengths.is_empty(),
        );
        let is_same = Scalar::named(word).is_some()
            && Scalar::named(word) == Scalar::named(&spelled)
            && regex!(r"^(?:u?int\d+|byte|float|double)$").is_match(word);
        Ok(format!("{}{brackets}", if is_same { word } else { &spelled }))
    }

    fn header(&mut self, node: &Node) -> Line {
        let (head, rest) = regex!(r"^((?:[^:]|::)*):?(.*)$")
            .captures(&node.code)
            .map_or(("", ""), |found| found.extract::<2>().1.into());
        let (word, tail) =
            head.trim().split_at(head.trim().find(|c: char| !c.is_alphabetic()).unwrap_or(head.trim().len()));
        let code = format!(
            "{}{}",
            word.to_lowercase().replace("elif", "else if").replace("foreach", "for each"),
            tail.trim_end_matches(" then")
        );
        let code = regex!(r"^(?:repeat|loop) \(?([\w.]+)\)? times$").replace(&code, "for i in 0..$1");
        // What `loop` alone runs until, a page says in words.
        if code == "loop"
            || !regex!(r"^[\w\s.()\[\]<>=!&|+*/%^~,;'-]*$|^[^\x22/]*(?:\x22[^\x22]*\x22[^\x22/]*)+$")
                .is_match(&code)
            || code.contains("/*")
            || code.matches(['(', '[']).count() != code.matches([')', ']']).count()
        {
            return self.refuse(node, Role::Statement, "it is no condition or loop that can be followed");
        }
        let line = Line::new(Role::Statement, code, node.span);
        if node.children.is_empty() {
            let inner = Node {
                code: rest.trim().to_owned(),
                comment: node.comment.clone(),
                children: Vec::new(),
                ..*node
            };
            return if inner.code.is_empty() {
                self.refuse(node, Role::Statement, "nothing stands under it")
            } else {
                line.block(self.node(&inner))
            };
        }
        if listed(rest.trim(), self.context.declared).is_some_and(|field| field.phrase.is_some()) {
            return self.refuse(node, Role::Statement, "it has fields both beside it and under it");
        }
        line.doc(format!("{} {}", rest.trim(), node.comment).trim()).block(self.block(&node.children))
    }

    fn refuse(&mut self, node: &Node, role: Role, why: &str) -> Line {
        self.warnings.push(Diagnostic::new(
            Code::NotConverted,
            node.span,
            format!("this is not converted: {why}"),
        ));
        let inside = Converter { context: self.context, warnings: &mut Vec::new() }.block(&node.children);
        Line::lost(role, node.span).block(inside)
    }
}
