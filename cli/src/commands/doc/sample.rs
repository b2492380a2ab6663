//! From the trace of a file to the worked example of a document.

use std::ops::Range;

use sniff_codegen::doc::{Sample, SampleField};
use sniff_engine::{Interpreter, Kind, Node, Shorten, Trace};
use sniff_spec::ir::{Encoding, Field, Length, Role, Spec, Wire};

use crate::report;

/// How many items of each list the example chooses from.
const ITEMS: usize = 200;
/// How many decoded regions get an example of their own.
const REGIONS: usize = 3;

pub fn trace<'s>(interpreter: &Interpreter<'s>, bytes: &[u8]) -> Trace<'s> {
    interpreter.trace(bytes, &Shorten { items: Some(ITEMS), paths: Vec::new() })
}

pub fn of<'t>(spec: &Spec, trace: &'t Trace, name: &str, bytes: &'t [u8]) -> Sample<'t> {
    let empty = |name: &str, bytes| Sample { name: name.into(), bytes, fields: vec![], decoded: vec![] };
    let regions = trace.spaces.iter().take(REGIONS).map(|space| empty("", &space.bytes));
    let mut collector = Collector { spec, file: Sample { decoded: regions.collect(), ..empty(name, bytes) } };
    trace.nodes.iter().for_each(|node| collector.node(node, ""));
    collector.file.decoded.retain(|region| !region.fields.is_empty());
    collector.file
}

struct Collector<'a, 't> {
    spec: &'a Spec,
    file: Sample<'t>,
}

impl<'t> Collector<'_, 't> {
    fn sample(&mut self, space: Option<usize>) -> Option<&mut Sample<'t>> {
        match space {
            Some(space) => self.file.decoded.get_mut(space),
            None => Some(&mut self.file),
        }
    }

    /// `outer` is the path of the node around it.
    fn node(&mut self, node: &Node, outer: &str) {
        let (path, range) = (label(node, outer), node.range.clone());
        match (node.kind, node.wire()) {
            (Kind::Decoded(codec), _) => {
                let inner = node.children.first().filter(|inner| inner.space != node.space);
                if let Some(region) = inner.and_then(|inner| self.sample(inner.space)) {
                    region.name.clone_from(&path);
                }
                self.add(node, path, range, format!("through {}", codec.text));
            }
            (Kind::Padding | Kind::Gap, _) if !range.is_empty() => self.add(node, path, range, String::new()),
            (_, Some(Wire::Array { length: Length::Prefix(_), .. })) => {
                let end = node.children.first().map_or(range.end, |first| first.range.start);
                self.add(node, format!("len({path})"), range.start..end, node.items.to_string());
            }
            (_, None | Some(Wire::Array { .. } | Wire::Record(..))) => {}
            (_, Some(Wire::Run { encoding: Encoding::Bytes, .. })) => {
                self.add(node, path, range, String::new())
            }
            (_, Some(wire)) => {
                self.add(node, path, range, report::value(self.spec, wire, &node.value, false))
            }
        }
        node.children.iter().for_each(|child| self.node(child, &node.path));
        if let Some(sample) = self.sample(node.space).filter(|_| node.items > node.children.len()) {
            sample.fields.push(None);
        }
    }

    fn add(&mut self, node: &Node, path: String, range: Range<u64>, value: String) {
        let range = range.start as usize..range.end as usize;
        if let Some(sample) = self.sample(node.space) {
            sample.fields.push(Some(SampleField { path, record: node.site.record, range, value }));
        }
    }
}

/// What is not stored has the path of a neighbour, so it is named here by its own line.
fn label(node: &Node, outer: &str) -> String {
    let own = match node.kind {
        Kind::Field(Field { role: Role::Stored(_), .. }) => return node.path.clone(),
        Kind::Field(field) if field.name.is_empty() => field.value_text.as_deref().unwrap_or("(size)"),
        Kind::Field(field) => &field.name,
        Kind::Padding => "padding",
        Kind::Gap => "gap",
        _ => return node.path.clone(),
    };
    if outer.is_empty() { own.to_owned() } else { format!("{outer}.{own}") }
}
