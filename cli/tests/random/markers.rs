//! Valid or refused: no edit leaks the bytes of what it removes, or parts hidden bytes from their owner.
//!
//! Each value and each run of hidden bytes gets a marker of its own. `engines` puts the same edits to generated code.

use std::ops::Range;
use std::sync::Arc;

use fastrand::Rng;
use serde_json::Value as Json;
use sniff_engine::{Document, Format, Interpreter, Kind, Node, Shorten, Site, Value, is_within};
use sniff_runtime::__private::gaps_of;
use sniff_spec::ir::{Fill, Spec, Wire};

use crate::generate;
use crate::laws::json;
use crate::tree::{Line, Notation};
use crate::trial::{Fault, Findings, check, fault, guarded, seeds};
use crate::values::{inputs, interpreter, is_faithful};

type Owner = (String, Site);

/// A shorter marker could be anywhere by chance.
const SHORTEST: usize = 4;

/// A run of hidden bytes in the file itself. A gap has no owner.
#[derive(Clone)]
struct Hidden {
    owner: Option<(String, Site)>,
    range: Range<usize>,
}

/// A file with markers, and what it reads as.
struct Marked {
    bytes: Vec<u8>,
    hidden: Vec<Hidden>,
    document: Document,
}

/// One edit of a marked file.
pub struct Edit {
    pub value: Value,
    file: Vec<u8>,
    /// The markers that must be gone.
    gone: Vec<Vec<u8>>,
    /// Those that must stay, each with its owner's new path.
    kept: Vec<(Option<Owner>, Vec<u8>)>,
    /// The path of a new item, which must have none of them.
    added: Option<String>,
}

fn flat<'n, 's>(nodes: &'n [Node<'s>]) -> Vec<&'n Node<'s>> {
    nodes.iter().flat_map(|node| [node].into_iter().chain(flat(&node.children))).collect()
}

fn hidden_in(engine: &Interpreter<'_>, bytes: &[u8]) -> Vec<Hidden> {
    let trace = engine.trace(bytes, &Shorten::default());
    let owned = flat(&trace.nodes).into_iter().filter(|node| node.space.is_none()).filter_map(|node| {
        let (start, end) = (node.range.start as usize, node.range.end as usize);
        let start = match (node.kind, node.wire()) {
            (Kind::Padding, _) => start,
            (_, Some(Wire::Run { fill: Some(Fill { until: true, .. }), length, encoding }))
                if length.constant().is_some() && encoding.is_raw() =>
            {
                end.min(start + node.value.as_bytes().len() + 1)
            }
            _ => return None,
        };
        Some(Hidden { owner: Some((node.path.clone(), node.site)), range: start..end })
    });
    let note = trace.result.as_ref().ok().and_then(|value| value.layout()?.file_note());
    let gaps = note.into_iter().flat_map(gaps_of);
    owned
        .chain(gaps.map(|(start, bytes)| Hidden { owner: None, range: start..start + bytes.len() }))
        .collect()
}

fn contains(bytes: &[u8], marker: &[u8]) -> bool {
    marker.is_empty() || bytes.windows(marker.len()).any(|window| window == marker)
}

fn without_layout(json: &mut Json) {
    match json {
        Json::Object(object) => {
            object.remove("$layout");
            object.values_mut().for_each(without_layout);
        }
        Json::Array(items) => items.iter_mut().for_each(without_layout),
        _ => {}
    }
}

struct Marker<'s> {
    engine: Interpreter<'s>,
    format: Format,
    dice: Rng,
}

impl Marker<'_> {
    fn text(&mut self, length: usize) -> Vec<u8> {
        (0..length).map(|_| self.dice.uppercase() as u8).collect()
    }

    fn open(&self, bytes: &[u8]) -> Option<Document> {
        Some(Document::new(&self.format, &self.engine, self.engine.read(bytes).ok()?))
    }

    /// The path and the value of each field and element.
    fn leaves(&self, bytes: &[u8]) -> Vec<(String, Value)> {
        let trace = self.engine.trace(bytes, &Shorten::default());
        flat(&trace.nodes).into_iter().map(|node| (node.path.clone(), node.value.clone())).collect()
    }

    /// Gives each value at or in `within` a marker, where it can still be written with one.
    fn mark_values(&mut self, document: &mut Document, leaves: &[(String, Value)], within: &str) {
        for (path, value) in leaves.iter().filter(|(path, _)| is_within(path, within)).take(40) {
            for length in [6, value.as_bytes().len()] {
                let mut edited = document.clone();
                let set = match value {
                    Value::Bytes(_) | Value::Text(_) => edited.set_bytes(path, self.text(length)),
                    Value::Int(_) if path.contains('[') => {
                        edited.set(path, &self.dice.u8(16..128).to_string())
                    }
                    _ => break,
                };
                if set.is_ok() && self.engine.write(edited.value()).is_ok() {
                    *document = edited;
                    break;
                }
            }
        }
    }

    fn mark(&mut self, bytes: &[u8]) -> Option<Marked> {
        let mut document = self.open(bytes)?;
        self.mark_values(&mut document, &self.leaves(bytes), "");
        let mut bytes = self.engine.write(document.value()).ok()?;
        // Where offsets lead to the regions, this makes a gap.
        let longer = [&bytes[..], &[0; 5]].concat();
        let value = self.engine.read(&bytes).ok()?;
        let reads_alike = |bytes: &[u8]| self.engine.read(bytes).is_ok_and(|again| again == value);
        if reads_alike(&longer) {
            bytes = longer;
        }
        let mut hidden = hidden_in(&self.engine, &bytes);
        let mut is_taken = vec![false; bytes.len()];
        hidden.retain(|Hidden { range, .. }| {
            let mut marked = bytes.clone();
            marked[range.clone()].fill_with(|| self.dice.u8(0x80..));
            let fits = !range.is_empty() && !is_taken[range.clone()].contains(&true) && reads_alike(&marked);
            if fits {
                bytes = marked;
                is_taken[range.clone()].fill(true);
            }
            fits
        });
        Some(Marked { document: self.open(&bytes)?, bytes, hidden })
    }

    /// Makes a text longer or shorter.
    fn resize(&mut self, file: &Marked) -> Option<Edit> {
        let texts = self.leaves(&file.bytes).into_iter().filter(|(_, value)| value.as_bytes().len() == 6);
        let (path, old) = self.dice.choice(texts.collect::<Vec<_>>())?;
        let (mut document, length) = (file.document.clone(), self.dice.choice([0, 4, 5, 7, 11])?);
        document.set_bytes(&path, self.text(length)).ok()?;
        Some(edit(file, &document, vec![old.as_bytes().to_vec()], &|path| Some(path.to_owned())))
    }

    /// Removes an item, adds one, or reorders them.
    fn rearrange(&mut self, file: &Marked) -> Option<Edit> {
        let leaves = self.leaves(&file.bytes);
        let lists = leaves.iter().filter_map(|(path, _)| path.strip_suffix("[0]"));
        let list = self.dice.choice(lists.collect::<Vec<_>>())?;
        let Json::Array(items) = serde_json::to_value(file.document.get(list)?).ok()? else { return None };
        let (mut order, at): (Vec<_>, _) =
            ((0..items.len()).map(Some).collect(), self.dice.usize(..items.len()));
        match self.dice.u8(..3) {
            0 => drop(order.remove(at)),
            1 => order.insert(at, None),
            _ => self.dice.shuffle(&mut order),
        }
        let mut bare = items.clone();
        bare.iter_mut().for_each(without_layout);
        let new: Vec<_> = order.iter().map(|old| old.map_or(&bare[at], |old| &items[old])).collect();
        let mut document = file.document.clone();
        document.set(list, &serde_json::to_string(&new).unwrap()).ok()?;
        let added = order.contains(&None).then(|| format!("{list}[{at}]"));
        if let Some(added) = &added {
            self.mark_values(&mut document, &leaves, added);
            bare.push(serde_json::to_value(document.get(added)?).ok()?);
        }
        // No one can tell equal items apart, or say what it means to swap them.
        if (1..bare.len()).any(|index| bare[..index].contains(&bare[index])) {
            return None;
        }
        let moved = |path: &str| {
            let Some((index, rest)) =
                path.strip_prefix(list).and_then(|rest| rest.strip_prefix('[')?.split_once(']'))
            else {
                return Some(path.to_owned());
            };
            let place = order.iter().position(|old| *old == index.parse().ok())?;
            Some(format!("{list}[{place}]{rest}"))
        };
        let removed = leaves.iter().filter(|(path, _)| moved(path).is_none());
        let gone = removed.map(|(_, value)| value.as_bytes().to_vec()).collect();
        Some(Edit { added, ..edit(file, &document, gone, &moved) })
    }
}

/// `moved` gives the new path of an old one, unless that has been removed.
fn edit(
    file: &Marked,
    edited: &Document,
    mut gone: Vec<Vec<u8>>,
    moved: &dyn Fn(&str) -> Option<String>,
) -> Edit {
    // Two fields may have read the same bytes, and the other may still hold them.
    let mut left = serde_json::to_value(edited.json()).unwrap();
    without_layout(&mut left);
    let left = left.to_string();
    gone.retain(|marker| {
        marker.iter().all(u8::is_ascii_uppercase)
            && !contains(left.as_bytes(), marker)
            && !left.contains(&hex::encode(marker))
    });
    let mut kept = Vec::new();
    for Hidden { owner, range } in &file.hidden {
        let marker = file.bytes[range.clone()].to_vec();
        match owner.as_ref().map(|(path, site)| Some((moved(path)?, *site))) {
            Some(None) => gone.push(marker),
            owner => kept.push((owner.flatten(), marker)),
        }
    }
    gone.retain(|marker| marker.len() >= SHORTEST);
    Edit { value: edited.value().clone(), file: file.bytes.clone(), gone, kept, added: None }
}

/// Edits of files of a spec, each with what it must and must not do.
pub fn edits(spec: &Spec) -> Vec<Edit> {
    let format = Format::of_spec(Arc::new(spec.clone()));
    let mut marker = Marker { engine: interpreter(spec), format, dice: Rng::with_seed(1) };
    let mut inputs = inputs(spec, 10);
    inputs.retain(|bytes| bytes.len() < 300 && marker.engine.read(bytes).is_ok());
    inputs.sort_by_key(|bytes| std::cmp::Reverse(bytes.len()));
    let mut edits = Vec::new();
    for bytes in inputs.iter().step_by(3).take(2) {
        let Some(file) = marker.mark(bytes) else { continue };
        edits.extend((0..2).filter_map(|_| marker.resize(&file)).collect::<Vec<_>>());
        edits.extend((0..6).filter_map(|_| marker.rearrange(&file)));
    }
    edits
}

/// How many markers were checked; none if the edit is refused.
fn judge(engine: &Interpreter<'_>, edit: &Edit) -> Result<Option<usize>, Fault> {
    let Ok(bytes) = engine.write(&edit.value) else { return Ok(None) };
    let about = |marker: &[u8]| {
        let [file, bytes, marker] = [&edit.file[..], &bytes, marker].map(hex::encode);
        format!("file {file}\nvalue {}\nbytes {bytes}\nmarker {marker}", json(engine, &edit.value))
    };
    let trace = engine.trace(&bytes, &Shorten::default());
    if !trace.result.is_ok_and(|read| is_faithful(engine.spec, &engine.ty(), &edit.value, &read)) {
        return fault("another value comes back", about(&[]));
    }
    let spaces = || trace.spaces.iter().map(|space| &space.bytes).chain([&bytes]);
    if let Some(marker) = edit.gone.iter().find(|marker| spaces().any(|bytes| contains(bytes, marker))) {
        return fault("removed bytes are left", about(marker));
    }
    let hidden = hidden_in(engine, &bytes);
    for (owner, marker) in &edit.kept {
        let mut runs =
            hidden.iter().filter(|run| run.owner == *owner).map(|run| &bytes[run.range.clone()]).peekable();
        // A value that grows takes up the front of its room.
        let has_it = |run: &[u8]| contains(run, &marker[marker.len().saturating_sub(run.len())..]);
        let is_kept = if owner.is_none() {
            contains(&bytes, marker)
        } else {
            runs.peek().is_none() || runs.any(has_it)
        };
        if !is_kept {
            return fault("hidden bytes leave their owner", about(marker));
        }
    }
    let is_new = |run: &&Hidden| {
        run.owner.as_ref().zip(edit.added.as_ref()).is_some_and(|((path, _), new)| is_within(path, new))
    };
    for run in hidden.iter().filter(is_new).map(|run| &bytes[run.range.clone()]) {
        if edit.kept.iter().any(|(_, marker)| marker.len() >= SHORTEST && contains(run, marker)) {
            return fault("a new item gets hidden bytes", about(run));
        }
    }
    Ok(Some(edit.gone.len() + edit.kept.len()))
}

fn try_spec(lines: &[Line]) -> Result<Vec<Option<usize>>, Fault> {
    let Some(spec) = check(lines, Notation::Indented)? else { return Ok(Vec::new()) };
    guarded("the interpreter", || edits(&spec).iter().map(|edit| judge(&interpreter(&spec), edit)).collect())
}

#[test]
fn stay_with_their_owners() {
    let (mut findings, mut all) = (Findings::default(), Vec::new());
    for seed in seeds(150) {
        match try_spec(&generate::spec(seed)) {
            Ok(verdicts) => all.extend(verdicts),
            Err(fault) => findings.add(seed, fault),
        }
    }
    let (written, markers) = (all.iter().flatten().count(), all.iter().flatten().sum::<usize>());
    println!("{written} of {} edits written, with {markers} markers checked", all.len());
    findings.conclude_with(|_, lines| try_spec(lines).map(drop));
    assert!(written * 2 > all.len() && markers > written, "too little was tried");
}
