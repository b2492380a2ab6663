//! All the places of a name, and renaming them.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use lsp_server::ErrorCode;
use serde_json::{Value, json};
use sniff_spec::source::Span;

use super::{Answer, Query, Refusal, missing};
use crate::analysis::Analysis;

/// The definitions and uses of one name, in every spec that has one of those.
#[derive(Default)]
struct Places {
    analyses: Vec<Rc<Analysis>>,
    /// By the address of their file and their start: a spec that has it, its span there, and whether it defines.
    found: BTreeMap<(String, u32), (Rc<Analysis>, Span, bool)>,
}

/// The symbols that must keep one name with these: those that one use can mean, or that fill one slot.
fn alike(analysis: &Analysis, first: Vec<usize>) -> BTreeSet<usize> {
    let (symbols, mut all) = (&analysis.index.symbols, BTreeSet::from_iter(first));
    let slot = |place: usize| analysis.field(&symbols[place])?.slot;
    let name = all.first().map(|&place| &symbols[place].name);
    let mut by_slot = BTreeMap::<_, Vec<usize>>::new();
    for place in (0..symbols.len()).filter(|&place| Some(&symbols[place].name) == name) {
        slot(place).into_iter().for_each(|slot| by_slot.entry(slot).or_default().push(place));
    }
    let groups = analysis.index.references.iter().map(|reference| &reference.symbols).chain(by_slot.values());
    while let Some(group) = groups.clone().find(|group| {
        group.iter().any(|place| all.contains(place)) && !group.iter().all(|place| all.contains(place))
    }) {
        all.extend(group);
    }
    all
}

fn places(query: &mut Query) -> Result<Places, Refusal> {
    let (mut places, file) = (Places::default(), query.file());
    let mut waiting = vec![(file.source.path.clone(), file.identity.clone(), query.cursor()?)];
    while let Some((path, identity, offset)) = waiting.pop() {
        for analysis in query.workspace.analyses_of(&path, &|| false).unwrap_or_default() {
            let Some((_, symbols)) =
                analysis.number_of(&identity).and_then(|file| analysis.name_at(file, offset))
            else {
                continue;
            };
            let (symbols, index) = (alike(&analysis, symbols), &analysis.index);
            let uses = index
                .references
                .iter()
                .filter(|reference| reference.symbols.iter().any(|place| symbols.contains(place)));
            let mut files = BTreeSet::new();
            for (span, defines) in symbols
                .iter()
                .map(|&place| (index.symbols[place].span, true))
                .chain(uses.map(|reference| (reference.span, false)))
            {
                let file = analysis.file(span);
                let is_new = places
                    .found
                    .insert((file.uri.clone(), span.start), (analysis.clone(), span, defines))
                    .is_none();
                // Other specs may import that file, and use the name too.
                if is_new && files.insert(span.file) {
                    waiting.push((file.source.path.clone(), file.identity.clone(), span.start as usize));
                }
            }
            if !places.analyses.iter().any(|known| Rc::ptr_eq(known, &analysis)) {
                places.analyses.push(analysis);
            }
        }
    }
    Ok(places)
}

pub(super) fn references(query: &mut Query) -> Answer {
    let with_definitions = query.params["context"]["includeDeclaration"] != false;
    let found = places(query)?.found.into_values().filter(|(.., defines)| with_definitions || !defines);
    Ok(found.map(|(analysis, span, _)| analysis.location(span)).collect())
}

pub(super) fn prepare(query: &mut Query) -> Answer {
    let name = query.analysis.name_at(query.number, query.cursor()?);
    Ok(name.map_or(Value::Null, |(span, _)| query.file().range(span.range())))
}

pub(super) fn rename(query: &mut Query) -> Answer {
    let name = query.params["newName"].as_str().ok_or_else(|| missing("newName"))?;
    let refuse = |message: String| Err(Refusal(ErrorCode::RequestFailed, message));
    if !name.starts_with(|c: char| !c.is_ascii_digit())
        || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    {
        return refuse(format!(
            "`{name}` is no name: one has only letters, digits and `_`, and starts with no digit"
        ));
    }
    let places = places(query)?;
    if places.found.is_empty() {
        return refuse("there is no name here that the spec defines".to_owned());
    }
    let (mut changes, mut texts) = (BTreeMap::<_, Vec<Value>>::new(), BTreeMap::new());
    for (analysis, span, _) in places.found.values().rev() {
        let file = analysis.file(*span);
        changes.entry(&file.uri).or_default().insert(0, file.edit(span.range(), name));
        texts
            .entry(&file.source.path)
            .or_insert_with(|| file.source.text.clone())
            .replace_range(span.range(), name);
    }
    // Names also work by convention, as the count of a `for each` does, and a new one may hide another.
    let files = texts.into_iter().fold(query.workspace.files(), |files, (path, text)| files.with(path, text));
    for before in &places.analyses {
        let after = query.workspace.analyze(&files, &before.files[0].source.path, &|| false);
        let errors = |analysis: &Analysis| {
            analysis.diagnostics.iter().filter(|found| found.is_error()).cloned().collect::<Vec<_>>()
        };
        let (old, new) = (errors(before), errors(&after));
        if new.len() > old.len() {
            let mistake =
                new.iter().find(|new| old.iter().all(|old| old.message != new.message)).unwrap_or(&new[0]);
            return refuse(format!(
                "with the name `{name}`, the spec would have a new mistake: {}",
                mistake.message
            ));
        }
        let meanings = |analysis: &Analysis| {
            analysis.index.references.iter().map(|reference| reference.symbols.clone()).collect::<Vec<_>>()
        };
        if new.len() == old.len() && meanings(before) != meanings(&after) {
            return refuse(format!("`{name}` is in use, so some names would come to mean something else"));
        }
    }
    Ok(json!({"changes": changes}))
}
