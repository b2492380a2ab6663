//! From the parser's tree of one declaration to the things that it declares.

use std::ops::Range;

use sniff_spec::source::Span;
use tree_sitter::Node;

use super::eval;
use super::lex::{Token, extent};
use super::split::{Declaration, UNNAMED};
use super::tree::{Parsed, children};
use super::types::{Base, Item, ItemKind, Length, Member, Scope, Type};
use crate::scalar::Scalar;

pub struct Reader<'a> {
    pub scope: &'a mut Scope,
    pub parsed: &'a Parsed,
    pub source: &'a Declaration,
}

/// What the attributes at some place say.
#[derive(Clone, Copy, Default)]
pub struct Attributes {
    pub is_packed: bool,
    pub align: Option<u64>,
    /// Whether one of them changes a layout in a way that is not followed here.
    pub is_unknown: bool,
}

pub const UNKNOWN_ATTRIBUTE: &str = "an attribute changes its layout";

/// Adds what `source` declares to the scope.
pub fn declare(source: &Declaration, scope: &mut Scope) {
    let tokens = &source.tokens;
    let has = |words: &[&str]| tokens.iter().any(|token| words.contains(&&*token.text));
    let defines_type = has(&["typedef"])
        || has(&["struct", "union", "enum", "class"]) && has(&["{"]) && tokens[tokens.len() - 1].is(";");
    let kind = match defines_type.then(|| Parsed::new("", tokens, "")) {
        Some(Ok(parsed)) => return Reader { scope, parsed: &parsed, source }.declaration(),
        Some(Err(at)) => ItemKind::Broken(tokens[at.min(tokens.len() - 1)].span),
        None if tokens.len() == 3 && has(&["struct", "union", "class"]) => return,
        None => ItemKind::Code,
    };
    let doc = scope.comments.take(&tokens[..1]);
    scope.add(Item { name: String::new(), doc, span: extent(tokens), kind });
}

impl Reader<'_> {
    fn declaration(&mut self) {
        let Some(node) = self.parsed.root() else { return };
        let specifier = node.child_by_field_name("type").unwrap_or(node);
        let declarators: Vec<_> = node.children_by_field_name("declarator", &mut node.walk()).collect();
        let is_typedef = node.kind() == "type_definition";
        let plain = declarators.iter().find(|node| node.kind() == "type_identifier").filter(|_| is_typedef);
        let name = plain.map_or("", |&node| self.parsed.text(node));
        let span = extent(&self.source.tokens);
        let mut doc = self.comments(0..self.parsed.indices(specifier).start + 1);
        let known = self.scope.items.len();
        let base = self.specifier(specifier, name);
        doc = [doc, self.comments(self.parsed.indices(specifier).end..self.source.tokens.len())]
            .join("\n")
            .trim()
            .to_owned();
        match (&base.base, specifier.child_by_field_name("body")) {
            (Base::Tagged(id), Some(_)) => {
                let item = &mut self.scope.items[*id];
                (item.doc, item.span) =
                    (format!("{}\n{}", std::mem::take(&mut doc), item.doc).trim().to_owned(), span);
            }
            _ if !is_typedef && known == self.scope.items.len() => {
                self.scope.add(Item {
                    name: String::new(),
                    doc: doc.clone(),
                    span,
                    kind: ItemKind::Broken(span),
                });
            }
            _ => {}
        }
        for &declarator in declarators.iter().filter(|_| is_typedef) {
            let (mut ty, Some(name)) = self.declarator(base.clone(), Some(declarator), &[]) else { continue };
            let attributes = self.attributes_of(node, specifier, declarator);
            ty.align = attributes.align.or(ty.align);
            ty.follows_model &= !name.contains(|c: char| c.is_ascii_digit());
            if let (Base::Number(scalar), Some(named)) = (&mut ty.base, Scalar::named(&name)) {
                scalar.order = named.order;
            }
            if attributes.is_unknown {
                ty = Base::Unknown(UNKNOWN_ATTRIBUTE.to_owned()).into();
            }
            let item =
                Item { name: name.clone(), doc: std::mem::take(&mut doc), span, kind: ItemKind::Typedef(ty) };
            let id = self.scope.add(item);
            self.scope.typedefs.insert(name, id);
        }
    }

    /// The type that a declaration starts with. A struct, a union or an enum without a tag is called `name`.
    pub fn specifier(&mut self, node: Node, name: &str) -> Type {
        match node.kind() {
            "struct_specifier" | "union_specifier" | "enum_specifier" => {
                Base::Tagged(self.tagged(node, name)).into()
            }
            _ => self.scope.named(self.parsed.text(node)),
        }
    }

    /// The type and the name that a declarator makes of `ty`. Its lengths may name the `earlier` members.
    pub fn declarator(
        &mut self,
        mut ty: Type,
        mut node: Option<Node>,
        earlier: &[Member],
    ) -> (Type, Option<String>) {
        while let Some(outer) = node {
            node = outer.child_by_field_name("declarator");
            match outer.kind().trim_start_matches("abstract_") {
                "pointer_declarator" => {
                    let pointer = Base::Opaque("a pointer", self.scope.model.pointer());
                    ty = Type { follows_model: true, ..pointer.into() };
                }
                "function_declarator" => ty = Base::Unknown("it is a function".to_owned()).into(),
                "array_declarator" => {
                    match outer.child_by_field_name("size").map(|size| self.length(size, earlier)) {
                        Some(Err(why)) => ty = Base::Unknown(why).into(),
                        length => ty.lengths.insert(0, length.and_then(Result::ok).unwrap_or(Length::Open)),
                    }
                }
                "parenthesized_declarator" | "attributed_declarator" => node = outer.named_child(0),
                _ => return (ty, Some(self.parsed.text(outer).to_owned())),
            }
        }
        (ty, None)
    }

    fn length(&mut self, node: Node, earlier: &[Member]) -> Result<Length, String> {
        if let Some(count) = self.value(node).and_then(|value| value.number.try_into().ok()) {
            return Ok(Length::Fixed(count, self.span(node)));
        }
        let is_member =
            |token: &Token| earlier.iter().any(|member| member.name.as_deref() == Some(&token.text));
        let tokens = &self.source.tokens[self.parsed.indices(node)];
        let is_sum = tokens
            .iter()
            .all(|token| is_member(token) || regex!(r"^(?:[-+*/()]|[1-9]\d*|0x\w+)$").is_match(&token.text));
        let text = self.parsed.text(node).replace("( ", "(").replace(" )", ")");
        if is_sum && tokens.iter().any(is_member) {
            Ok(Length::Counted(text))
        } else {
            Err(format!("the length `{text}` is not known"))
        }
    }

    /// Adds the members that one line of a struct declares. `outer` is the struct's name.
    pub fn members(&mut self, node: Node, outer: &str, members: &mut Vec<Member>) {
        let Some(specifier) = node.child_by_field_name("type") else { return };
        let parts = children(node);
        let declarators: Vec<_> = node.children_by_field_name("declarator", &mut node.walk()).collect();
        let first =
            declarators.first().and_then(|&first| self.declarator(Base::Char.into(), Some(first), members).1);
        let start = self.parsed.indices(node).start;
        let mut doc = self.comments(start..start + 1);
        let mut base =
            self.specifier(specifier, &first.map_or(String::new(), |first| format!("{outer}_{first}")));
        if parts.iter().any(|part| part.kind() == "storage_class_specifier")
            || self.parsed.text(node).contains("_Atomic")
        {
            base = Base::Unknown("it is no plain member".to_owned()).into();
        }
        // A struct with neither tag nor name gives its members to the outer one.
        let is_anonymous = declarators.is_empty() && specifier.child_by_field_name("name").is_none();
        let heads =
            if is_anonymous && specifier.kind() != "enum_specifier" { vec![specifier] } else { declarators };
        for (index, &head) in heads.iter().enumerate() {
            let (mut ty, name) = self.declarator(base.clone(), Some(head).filter(|_| !is_anonymous), members);
            let name = name.filter(|name| name != UNNAMED);
            let clause = head.next_sibling().filter(|next| next.kind() == "bitfield_clause");
            let width = clause.map(|clause| u64::try_from(self.value(clause.named_child(0)?)?.number).ok());
            let attributes = self.attributes_of(node, specifier, clause.unwrap_or(head));
            if attributes.is_unknown || width == Some(None) {
                ty = Base::Unknown(
                    if attributes.is_unknown { UNKNOWN_ATTRIBUTE } else { "its width is not known" }
                        .to_owned(),
                )
                .into();
            }
            let end = heads
                .get(index + 1)
                .map_or(self.parsed.indices(node).end, |&next| self.parsed.indices(next).start);
            doc = format!("{doc}\n{}", self.comments(start..end)).trim().to_owned();
            let (is_packed, align) = (attributes.is_packed, attributes.align.unwrap_or(1));
            let doc = std::mem::take(&mut doc);
            members.push(Member {
                name,
                ty,
                width: width.flatten(),
                is_packed,
                align,
                doc,
                span: self.span(node),
            });
        }
    }

    /// The attributes of one declarator: those before all declarators, and those right after it.
    fn attributes_of(&mut self, whole: Node, specifier: Node, declarator: Node) -> Attributes {
        let [whole, ty, own] = [whole, specifier, declarator].map(|node| self.parsed.indices(node));
        // Those right after a body are the struct's.
        let has_body = specifier.child_by_field_name("body").is_some();
        self.attributes(|at| {
            (whole.start..=ty.start).contains(&at)
                || !has_body && at == ty.end
                || own != ty && (own.start + 1..=own.end).contains(&at)
        })
    }

    pub fn attributes(&mut self, is_here: impl Fn(usize) -> bool) -> Attributes {
        let mut found = Attributes::default();
        for attribute in self.source.attributes.iter().filter(|attribute| is_here(attribute.at)) {
            match &*attribute.name {
                "packed" => found.is_packed = true,
                "aligned" => {
                    let align = if attribute.arguments.is_empty() {
                        Some(16)
                    } else {
                        eval::tokens(&attribute.arguments, self.scope)
                    };
                    let align = align
                        .and_then(|align| u32::try_from(align).ok())
                        .filter(|align| align.is_power_of_two());
                    found.is_unknown |= align.is_none();
                    found.align = found.align.max(align.map(u64::from));
                }
                "mode" | "vector_size" | "ms_struct" | "scalar_storage_order" => found.is_unknown = true,
                _ => {}
            }
        }
        found
    }

    pub fn span(&self, node: Node) -> Span {
        extent(&self.source.tokens[self.parsed.indices(node)])
    }

    /// Takes the comments of these tokens, and of the words that were taken out among them.
    pub fn comments(&mut self, indices: Range<usize>) -> String {
        let indices = indices.start..indices.end.min(self.source.tokens.len());
        let removed =
            self.source.removed.iter().filter(|(at, _)| indices.contains(at)).map(|(_, token)| token);
        let tokens: Vec<_> =
            removed.chain(self.source.tokens.get(indices.clone()).unwrap_or_default()).cloned().collect();
        self.scope.comments.take(&tokens)
    }
}
