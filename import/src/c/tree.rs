//! Runs the parser on some tokens, and leads from its nodes back to them.

use std::cell::RefCell;
use std::ops::Range;

use tree_sitter::{Node, Parser, Tree};

use super::lex::Token;

/// Everything that walks a tree recurses, so a deeper one is refused.
const MOST_DEPTH: usize = 500;

pub struct Parsed {
    tree: Tree,
    text: String,
    /// Where each token starts in the text.
    starts: Vec<usize>,
}

thread_local! {
    static PARSER: RefCell<Parser> = {
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_c::LANGUAGE.into()).expect("the grammar suits the parser");
        RefCell::new(parser)
    };
}

impl Parsed {
    /// Parses `tokens` between two texts. Gives the index of the first token that is wrong, if any is.
    pub fn new(before: &str, tokens: &[Token], after: &str) -> Result<Self, usize> {
        let (mut text, mut starts) = (before.to_owned(), Vec::new());
        for token in tokens {
            starts.push(text.len());
            text += &token.text;
            text.push(' ');
        }
        text += after;
        let tree = PARSER.with_borrow_mut(|parser| parser.parse(&text, None)).ok_or(0_usize)?;
        let parsed = Self { tree, text, starts };
        match first_mistake(parsed.tree.root_node(), 0) {
            Some(node) => Err(parsed.indices(node).start),
            None => Ok(parsed),
        }
    }

    /// The first declaration.
    pub fn root(&self) -> Option<Node<'_>> {
        self.tree.root_node().named_child(0)
    }

    pub fn text(&self, node: Node) -> &str {
        &self.text[node.byte_range()]
    }

    /// Which of the tokens a node has.
    pub fn indices(&self, node: Node) -> Range<usize> {
        let index = |byte| self.starts.partition_point(|&start| start < byte);
        index(node.start_byte())..index(node.end_byte())
    }
}

fn first_mistake(node: Node, depth: usize) -> Option<Node> {
    if node.is_error() || node.is_missing() || depth > MOST_DEPTH {
        return Some(node);
    }
    node.children(&mut node.walk()).find_map(|child| first_mistake(child, depth + 1))
}

pub fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}
