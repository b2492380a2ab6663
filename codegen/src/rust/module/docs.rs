//! Rustdoc: the spec's comments as plain text, and a line of our own for what has none.

use std::collections::HashMap;

use proc_macro2::TokenStream;
use quote::quote;
use sniff_spec::ir::{Block, Record, Role, ShapeId, Spec, StatementKind};

/// Doc attributes for Markdown that is ours.
pub(super) fn own(markdown: &str) -> TokenStream {
    let lines =
        markdown.trim().lines().map(|line| if line.is_empty() { String::new() } else { format!(" {line}") });
    quote!(#(#[doc = #lines])*)
}

/// Doc attributes for a user's comment, followed by ours.
pub(super) fn comment(text: &str, ours: &str) -> TokenStream {
    let lines: Vec<_> = text.lines().map(escaped).collect();
    own(&format!("{}\n\n{ours}", lines.join("\n")))
}

/// The same, with ours only in place of a missing comment.
pub(super) fn comment_or(text: &str, ours: &str) -> TokenStream {
    comment(text, if squeezed(text).is_empty() { ours } else { "" })
}

/// A part of the spec, as a code span.
pub(super) fn code(text: &str) -> String {
    format!("`{}`", squeezed(text).replace('`', "'"))
}

/// One line with single spaces, since indentation would start a doctest. rustc refuses marks of text direction.
fn squeezed(text: &str) -> String {
    let is_shown =
        |c: &char| !(c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}'));
    let words = text.split_whitespace().map(|word| word.chars().filter(is_shown).collect::<String>());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// A line in which nothing is markup but paired single backticks.
fn escaped(line: &str) -> String {
    let line = squeezed(line);
    let has_spans = !line.contains("``") && line.matches('`').count().is_multiple_of(2);
    let (mut text, mut in_span) = (String::new(), false);
    for c in line.chars() {
        let starts_word = !text.ends_with(char::is_alphanumeric);
        match c {
            '`' if has_spans => in_span = !in_span,
            _ if in_span => {}
            '\\' | '`' | '[' | ']' | '<' | '>' | '~' | '*' | '#' | '&' | '|' => text.push('\\'),
            '_' if starts_word => text.push('\\'),
            _ => {}
        }
        text.push(c);
    }
    text
}

/// How each slot is spelled in the spec, and when it is there.
pub(super) struct Presence(HashMap<(ShapeId, usize), (String, Vec<String>)>);

impl Presence {
    pub(super) fn new(spec: &Spec) -> Self {
        let mut presence = Self(HashMap::new());
        for record in &spec.records {
            presence.walk(spec, record, &record.body, record.shape, &[]);
        }
        presence
    }

    /// The rustdoc of a slot.
    pub(super) fn of(&self, spec: &Spec, shape: ShapeId, index: usize) -> TokenStream {
        let slot = &spec[shape].slots[index];
        let Some((text, conditions)) = self.0.get(&(shape, index)) else {
            return comment_or(&slot.doc, &format!("The tag, {}.", code(&slot.name)));
        };
        let text = if squeezed(&slot.doc).is_empty() { text } else { "" };
        if !slot.optional || conditions.is_empty() {
            return comment(&slot.doc, text);
        }
        comment(&slot.doc, format!("{text} Present {}.", conditions.join(", ")).trim_start())
    }

    fn walk(&mut self, spec: &Spec, record: &Record, block: &Block, shape: ShapeId, when: &[String]) {
        let and = |condition: String| [when, &[condition]].concat();
        for &id in block {
            match &record[id].kind {
                StatementKind::Field(field) => {
                    let text = format!("{} {}", field.text, field.name);
                    match field.role {
                        Role::Stored(slot) => self.add(shape, slot, &text, when.to_vec()),
                        Role::Default(slot, _) | Role::Deferred { slot: Some(slot), .. } => {
                            let usual = code(field.value_text.as_deref().unwrap_or_default());
                            self.add(shape, slot, &text, and(format!("unless it is {usual}")));
                        }
                        _ => {}
                    }
                }
                StatementKind::ReadOnly(block) => {
                    self.walk(spec, record, block, shape, &and("if `reading()`".into()))
                }
                StatementKind::If(branch) => {
                    let test = code(&branch.condition.text);
                    self.walk(spec, record, &branch.then, shape, &and(format!("if {test}")));
                    self.walk(spec, record, &branch.otherwise, shape, &or_else(when, &test));
                }
                StatementKind::Loop(repeat) => {
                    let Some(list) = repeat.list else { continue };
                    self.add(shape, list.slot, &repeat.text, when.to_vec());
                    self.walk(spec, record, &repeat.body, list.item, &[]);
                }
                StatementKind::Match(choice) => {
                    let keyword = if spec[choice.union].is_ref { "ref" } else { "match" };
                    let text = format!("{keyword} {}", choice.text.trim_start_matches("ref "));
                    let text = if choice.is_try() { "try".into() } else { text };
                    self.add(shape, choice.slot, &text, when.to_vec());
                    for (arm, variant) in choice.arms.iter().zip(&spec[choice.union].variants) {
                        self.walk(spec, record, &arm.body, variant.shape, &[]);
                    }
                }
                kind => {
                    kind.blocks().into_iter().for_each(|block| self.walk(spec, record, block, shape, when))
                }
            }
        }
    }

    /// Where several statements fill a slot, only the conditions that they share are told.
    fn add(&mut self, shape: ShapeId, slot: usize, text: &str, when: Vec<String>) {
        let entry =
            self.0.entry((shape, slot)).and_modify(|(_, before)| before.retain(|test| when.contains(test)));
        entry.or_insert_with(|| (format!("{}.", code(text)), when));
    }
}

/// The conditions of an `else`. A long chain is summed up, or each link would repeat all before it.
fn or_else(when: &[String], test: &str) -> Vec<String> {
    const MOST_TOLD: usize = 4;
    const SUMMED: &str = "unless an earlier branch is taken";
    let (outer, links) =
        when.split_at(when.iter().rposition(|each| !each.starts_with("unless")).map_or(0, |at| at + 1));
    if links.len() < MOST_TOLD && links != [SUMMED] {
        [when, &[format!("unless {test}")]].concat()
    } else {
        [outer, &[SUMMED.to_owned()]].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_stay_text() {
        assert_eq!(escaped("    ```rust"), r"\`\`\`rust");
        assert_eq!(escaped(">     <b>[x] `a[0]` num_a _b_"), r"\> \<b\>\[x\] `a[0]` num_a \_b_");
    }
}
