//! Recognises a field in one line of a listing.

use super::nest::{Node, is_header};
use super::phrase::{self, Declared, Element, Phrase};
use super::table::doubt;
use crate::names;

/// A line that declares one field or several.
pub struct Listed<'a> {
    /// None for a word that is no known type.
    pub phrase: Option<Phrase>,
    pub ty: &'a str,
    /// Each with its brackets. A field may have no name.
    pub names: Vec<String>,
    pub value: &'a str,
    pub about: String,
}

pub fn listed<'a>(code: &'a str, declared: &Declared) -> Option<Listed<'a>> {
    // `Number of faces (u16): description`
    if let Some((_, [label, ty, about])) = regex!(r"^([\w /'-]+?)\s+\(([^()]+)\)(?:\s*[-–—:]\s*|$)(.*)")
        .captures(code)
        .map(|found| found.extract())
        && let Some(phrase) = phrase::parse(ty, declared)
            .filter(|phrase| phrase.lengths != [""] && !matches!(phrase.element, Element::Vague(_, None)))
        && label.split(' ').next().is_some_and(|first| {
            phrase::parse(first, declared)
                .is_none_or(|first| first.element.size().is_none() || first.lengths == [""])
        })
        && !is_header(label)
        && !doubt(label)
    {
        return Some(Listed {
            phrase: Some(phrase),
            ty,
            names: vec![names::field(label)],
            value: "",
            about: about.to_owned(),
        });
    }
    let parts = regex!(
        r#"^(?P<head>(?:[^:(=\[]|\[[^\]]*\])+?)\s*(?P<value>=\s*(?:b?"[^"]*"|-?\w+))?(?:\s*(?:\s\((?P<remark>.*)\)|(?::|\s[-–—]\s)(?P<about>.*)))?$"#
    )
    .captures(code)?;
    let part = |name| parts.name(name).map_or("", |part| part.as_str().trim());
    let (head, value, about) = (part("head"), part("value"), [part("remark"), part("about")].concat());
    let is_name = |name: &str| regex!(r"^(?:[A-Za-z_]\w*\s*(?:\[[^\]]*\])*)$").is_match(name);
    let field = |ty, names, about| Listed { phrase: phrase::parse(ty, declared), ty, names, value, about };
    let typed = |ty: &str| {
        phrase::parse(ty, declared).is_some_and(|phrase| phrase.lengths != [""] || ty.contains('['))
    };
    // `size: u32`
    let (after, more) = regex!(r"\s+[-–—]\s+|\s+\(|[,:.]\s")
        .splitn(part("about"), 2)
        .fold(("", ""), |(ty, _), next| if ty.is_empty() { (next, "") } else { (ty, next) });
    if is_name(head)
        && !matches!(phrase::parse(head, declared), Some(Phrase { element: Element::Number(_), ref lengths, .. }) if lengths.is_empty())
        && !after.is_empty()
        && typed(after)
    {
        return Some(field(after, vec![head.to_owned()], more.trim_end_matches(')').to_owned()));
    }
    if typed(head) && !regex!(r"\w\s+x\s*\d*$").is_match(head) {
        // What follows `u32 -` is most often a name.
        let name = if part("about").is_empty() { String::new() } else { names::field(part("about")) };
        return Some(field(head, vec![name], about));
    }
    // The type is the longest run of words that is one, or else the first word.
    let gaps: Vec<_> = regex!(r"\[[^\]]*\]|(\s+)")
        .captures_iter(head)
        .filter_map(|found| Some(found.get(1)?.start()))
        .take(4)
        .collect();
    let is_type = |&at: &usize| typed(&head[..at]) && !regex!(r"\w\s+x\s*\d*$").is_match(&head[..at]);
    let (ty, rest) =
        head.split_at(gaps.iter().copied().rfind(is_type).or(gaps.first().copied()).unwrap_or(head.len()));
    let names: Vec<_> = rest.split(',').map(|name| name.trim().to_owned()).collect();
    let is_phrase = regex!(r"^[A-Za-z][A-Za-z ]*$").is_match(rest.trim())
        && !regex!(r"(?i)\b(?:if|each|per|times|or|and|x|when|array|list)\b").is_match(rest);
    match () {
        () if !is_name(ty) && !typed(ty) => None,
        () if rest.is_empty() || names.iter().all(|name| is_name(name)) => Some(field(ty, names, about)),
        () if is_phrase && typed(ty) => {
            Some(field(ty, vec![names::field(rest)], format!("{} {about}", rest.trim())))
        }
        () => None,
    }
}

/// How many lines have a built-in type, how many others could be statements, and how many there are.
pub fn census(nodes: &[Node]) -> [usize; 3] {
    let count = |node: &Node| {
        let field = listed(&node.code, &Declared::new()).filter(|_| !is_header(&node.code));
        let is_typed = field.as_ref().is_some_and(|field| {
            field.phrase.as_ref().is_some_and(|phrase| phrase.element.size().is_some() || field.names != [""])
                && !regex!(r"^(?:Data|Text|Padding|Reserved|Flags|Binary)$").is_match(field.ty)
        });
        let is_other =
            !is_typed && (!node.children.is_empty() || field.is_some_and(|field| field.names != [""]));
        let below = if is_typed { [0; 3] } else { census(&node.children) };
        [
            below[0] + usize::from(is_typed),
            below[1] + usize::from(is_other),
            below[2] + usize::from(!node.code.is_empty()),
        ]
    };
    nodes.iter().map(count).fold([0; 3], |all, one| [0, 1, 2].map(|at| all[at] + one[at]))
}

/// Whether at least `least` lines are plainly fields, and most could be.
pub fn is_listing(nodes: &[Node], least: usize) -> bool {
    let [typed, others, all] = census(nodes);
    typed >= least && 2 * (typed + others) >= all && 4 * typed >= all.min(12)
}
