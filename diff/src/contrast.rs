//! Whether the two specs read one input differently, by running the interpreter on both.
//!
//! Names and nesting are not part of a reading: a field may be renamed, moved into a record of its own, or cease
//! to be stored. A name that both specs have must keep its value, and each value must come from the same bytes.

use std::collections::{BTreeMap, HashMap};

use sniff_engine::{Interpreter, Kind, Node, Shorten, Value};
use sniff_runtime::ErrorKind;
use sniff_spec::ir::{Encoding, Form, Role, ShapeId, Type, Wire};

use super::moves::{Moves, without_indexes};
use super::pairing::Pairing;
use super::{NEW, OLD};

/// The most characters of a value that a message shows.
const SHOWN: usize = 40;

/// How two readers take one input.
pub enum Contrast {
    /// Both read it alike.
    Same,
    /// Both refuse it.
    Refused,
    /// One needs Rust code that only the user has, or meets a limit.
    Unknown(String),
    /// They differ, in these words.
    Differs(String),
}

pub fn contrast(pairing: &Pairing<'_>, readers: [&Interpreter<'_>; 2], bytes: &[u8]) -> Contrast {
    let values = match readers.map(|reader| reader.read(bytes)) {
        [Err(failure), _] | [_, Err(failure)]
            if failure.needs_rust || failure.error.kind() == ErrorKind::Limit =>
        {
            return Contrast::Unknown(failure.to_string());
        }
        [Err(_), Err(_)] => return Contrast::Refused,
        [Err(failure), _] => {
            return Contrast::Differs(format!("only the new spec reads it; the old one says: {failure}"));
        }
        [_, Err(failure)] => {
            return Contrast::Differs(format!("only the old spec reads it; the new one says: {failure}"));
        }
        [Ok(old), Ok(new)] => [old, new],
    };
    let types = readers.map(Interpreter::ty);
    let by_name = Named(pairing).values(types.each_ref(), values.each_ref());
    let by_name = by_name.map(|(path, text)| format!("`{}` {text}", path.trim_start_matches('.')));
    by_name.or_else(|| by_place(readers, bytes)).map_or(Contrast::Same, Contrast::Differs)
}

/// Whether an input that both read alike is laid out differently when it is written afresh.
pub fn contrast_rewritten(readers: [&Interpreter<'_>; 2], bytes: &[u8]) -> Option<String> {
    let [old, new] = readers.map(|reader| reader.write(&reader.read(bytes).ok()?.without_layout()).ok());
    let (old, new) = (old?, new?);
    let at = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    (old != new).then(|| format!("both read it alike, but written afresh it differs from byte {at} on"))
}

/// A path from the values that were compared, and what differs there.
type Found = Option<(String, String)>;

fn under(step: impl FnOnce() -> String, found: Found) -> Found {
    found.map(|(path, text)| (step() + &path, text))
}

fn changed(old: impl std::fmt::Display, new: impl std::fmt::Display) -> Found {
    Some((String::new(), format!("was {old} and is now {new}")))
}

/// Compares what both specs have a name for.
struct Named<'a>(&'a Pairing<'a>);

impl Named<'_> {
    fn values(&self, types: [&Type; 2], [old, new]: [&Value; 2]) -> Found {
        match (types, old, new) {
            _ if old.is_absent() != new.is_absent() => changed(shown(old), shown(new)),
            ([Type::Struct(a), Type::Struct(b)], Value::Struct(_), _) => self.shapes([*a, *b], [old, new]),
            ([Type::Union(a), Type::Union(b)], Value::Variant(i, _), Value::Variant(j, _)) => {
                let (unions, taken) = ([*a, *b], [*i as usize, *j as usize]);
                let variants = [OLD, NEW].map(|side| &self.0.specs[side][unions[side]].variants);
                let label = |side: usize, variant| self.0.side(side).variant(unions[side], variant);
                let labels = [OLD, NEW].map(|side| label(side, taken[side]));
                let other_has =
                    |side: usize| (0..variants[1 - side].len()).any(|n| label(1 - side, n) == labels[side]);
                if labels[OLD] != labels[NEW] && (other_has(OLD) || other_has(NEW)) {
                    return changed(
                        format_args!("`{}`", variants[OLD][taken[OLD]].label),
                        format_args!("`{}`", labels[NEW]),
                    );
                }
                let shapes = [OLD, NEW].map(|side| variants[side][taken[side]].shape);
                under(|| format!(".{}", labels[NEW]), self.shapes(shapes, [old, new]))
            }
            ([Type::Enum(a), Type::Enum(b)], ..)
                if old == new && self.0.renumbered(*a, *b).contains(&old.as_int()) =>
            {
                let name = |side: usize, id: sniff_spec::ir::EnumId| {
                    let member =
                        self.0.specs[side][id].members.iter().find(|member| member.value == old.as_int());
                    member.map_or_else(|| shown(old), |member| format!("`{}`", member.name))
                };
                changed(name(OLD, *a), name(NEW, *b))
            }
            (_, a, b) if a.is_list() && b.is_list() && a.count() == b.count() => {
                let elements = [types[OLD].element()?, types[NEW].element()?];
                let mut items = a.elements().zip(b.elements()).enumerate();
                items.find_map(|(n, (a, b))| {
                    under(|| format!("[{n}]"), self.values(elements.each_ref(), [&a, &b]))
                })
            }
            (_, Value::Struct(_) | Value::Variant(..), _) => None,
            (_, Value::Int(_) | Value::Bool(_), Value::Int(_) | Value::Bool(_)) => {
                changed(shown(old), shown(new)).filter(|_| old.as_int() != new.as_int())
            }
            _ if old != new && std::mem::discriminant(old) == std::mem::discriminant(new) => {
                changed(shown(old), shown(new))
            }
            _ => None,
        }
    }

    fn shapes(&self, ids: [ShapeId; 2], values: [&Value; 2]) -> Found {
        let [old, new] = [OLD, NEW].map(|side| &self.0.specs[side][ids[side]]);
        let compare = |i: usize, j: usize| {
            self.values(
                [&old.slots[i].ty, &new.slots[j].ty],
                [&values[OLD].slots()[i], &values[NEW].slots()[j]],
            )
        };
        if old.form == Form::Value && new.form == Form::Value {
            return compare(0, 0);
        }
        let places: HashMap<_, _> = new.slots.iter().map(|slot| &*slot.name).zip(0..).collect();
        (0..old.slots.len()).find_map(|i| {
            let name = self.0.side(OLD).slot(ids[OLD], i);
            under(|| format!(".{name}"), compare(i, *places.get(name)?))
        })
    }
}

/// Finds a stored value that the other spec does not read from the same bytes.
fn by_place(readers: [&Interpreter<'_>; 2], bytes: &[u8]) -> Option<String> {
    let traces = readers.map(|reader| reader.trace(bytes, &Shorten::default()));
    let leaves = traces.each_ref().map(|trace| {
        let mut leaves = Vec::new();
        collect_leaves(&trace.nodes, true, &mut leaves);
        leaves
    });
    if let Some(moved) = by_moved_name(&leaves) {
        return Some(moved);
    }
    [(OLD, "old"), (NEW, "new")].into_iter().find_map(|(side, name)| {
        // A count prefix is part of one spec's field and not of the other's, so fields are known by their ends.
        let mut theirs: HashMap<_, Vec<&Value>> = HashMap::new();
        leaves[1 - side]
            .iter()
            .for_each(|(node, _)| theirs.entry((node.space, node.range.end)).or_default().push(&node.value));
        let is_shared = |node: &Node<'_>| {
            theirs.get(&(node.space, node.range.end)).is_some_and(|all| all.contains(&&node.value))
        };
        let (node, _) = leaves[side]
            .iter()
            .find(|(node, is_stored)| *is_stored && !is_plain(node) && !is_shared(node))?;
        Some(format!(
            "only the {name} spec reads {} at byte {}, as `{}`",
            shown(&node.value),
            node.range.start,
            node.path
        ))
    })
}

/// Finds a name that has moved, and has another value in its new place.
fn by_moved_name(leaves: &[Vec<(&Node<'_>, bool)>; 2]) -> Option<String> {
    let stored = leaves.each_ref().map(|leaves| {
        let mut by_path: BTreeMap<String, Vec<&Node<'_>>> = BTreeMap::new();
        for (node, _) in leaves.iter().filter(|(_, is_stored)| *is_stored) {
            by_path.entry(without_indexes(&node.path)).or_default().push(node);
        }
        by_path
    });
    let moves = Moves::new(stored.each_ref().map(BTreeMap::keys));
    let mut paths = [OLD, NEW].into_iter().flat_map(|side| stored[side].iter().map(move |path| (side, path)));
    paths.find_map(|(side, (path, own))| {
        let heirs = moves.heirs(side, path);
        let theirs: Vec<_> = heirs.iter().map(|heir| &stored[1 - side][*heir]).collect();
        let first_change = |nodes: &[&Node<'_>]| own.iter().zip(nodes).position(|(a, b)| a.value != b.value);
        let changes: Vec<usize> = theirs.iter().map(|nodes| first_change(nodes)).collect::<Option<_>>()?;
        let mut pair = [own[*changes.first()?], theirs[0][changes[0]]];
        pair.swap(OLD, side);
        let [old, new] = pair.map(|node| (&node.path, shown(&node.value)));
        Some(format!("`{}` was {}, and `{}` is now {}", old.0, old.1, new.0, new.1))
    })
}

/// Lists the fields and elements with nothing in them, each with whether it is stored.
fn collect_leaves<'t, 's>(nodes: &'t [Node<'s>], is_stored: bool, leaves: &mut Vec<(&'t Node<'s>, bool)>) {
    for node in nodes {
        let is_stored = match node.kind {
            Kind::Field(field) => matches!(field.role, Role::Stored(_)),
            _ => is_stored,
        };
        match node.wire() {
            None | Some(Wire::Record(..) | Wire::Array { .. }) => {
                collect_leaves(&node.children, is_stored, leaves)
            }
            Some(_) => leaves.push((node, is_stored)),
        }
    }
}

/// Whether a value is just its bytes, however they are grouped.
fn is_plain(node: &Node<'_>) -> bool {
    match node.wire() {
        Some(Wire::Run { encoding: Encoding::Bytes | Encoding::Char, fill: None, .. }) => true,
        Some(Wire::Int(int) | Wire::Enum(_, int)) => !int.signed && int.size().fixed() == Some(1),
        _ => false,
    }
}

fn shown(value: &Value) -> String {
    let text = match value {
        Value::Absent => "absent".into(),
        Value::Bool(value) => value.to_string(),
        Value::Int(_) => value.as_int().to_string(),
        Value::Huge(_) => (value.as_int() as u128).to_string(),
        Value::Float(_) => format!("{:?}", value.as_float()),
        Value::Bytes(bytes) if bytes.is_empty() => "empty".into(),
        Value::Bytes(bytes) => hex::encode(&bytes[..bytes.len().min(SHOWN)]),
        Value::Text(text) => format!("{text:?}"),
        _ if value.is_list() => format!("a list of {}", value.count()),
        _ => "present".into(),
    };
    text.char_indices().nth(SHOWN).map_or_else(|| text.clone(), |(end, _)| format!("{}...", &text[..end]))
}
