//! A trace as lines of offset, size, name and value.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use sniff_engine::{Kind, Node, Trace, Value, is_within};
use sniff_spec::ir::{Field, Role, Spec, Type, Wire};

use crate::report::{self, DIM, WRONG, counted, spaced_hex};

const NAME: Style = AnsiColor::Cyan.on_default();

/// The bytes in a row of `--hex`.
const HEX_ROW: usize = 8;
/// How much is shown of a list of numbers on one line.
const MOST_NUMBERS: usize = 16;
/// Deeper levels are not indented further, or the output would grow with the square of the depth.
const MOST_INDENT: usize = 64;

pub struct Tree<'t, 's> {
    pub spec: &'s Spec,
    pub trace: &'t Trace<'s>,
    pub file: &'t [u8],
    pub hex: bool,
    pub all: bool,
}

/// The outermost nodes at or below a path.
pub fn select<'t, 's>(nodes: &'t [Node<'s>], path: &str) -> Vec<&'t Node<'s>> {
    let is_wanted = |node: &Node| {
        // A region or padding only borrows the path of a neighbour.
        path.is_empty()
            || is_within(&node.path, path)
                && !matches!(node.kind, Kind::Decoded(_) | Kind::Padding | Kind::Gap)
    };
    nodes
        .iter()
        .flat_map(|node| if is_wanted(node) { vec![node] } else { select(&node.children, path) })
        .collect()
}

impl Tree<'_, '_> {
    pub fn print(&self, nodes: &[&Node], out: &mut impl Write) -> io::Result<()> {
        if !nodes.is_empty() {
            self.row(out, DIM, ["offset", "size", "bytes"], 0, "field")?;
        }
        nodes.iter().try_for_each(|node| self.node(out, node, 0))?;
        if self.trace.cut_short { self.row(out, DIM, [""; 3], 0, "… the rest is left out") } else { Ok(()) }
    }

    fn row(
        &self,
        out: &mut impl Write,
        style: Style,
        columns: [&str; 3],
        depth: usize,
        text: &str,
    ) -> io::Result<()> {
        let ([offset, size, bytes], indent) = (columns, 2 * depth.min(MOST_INDENT));
        let bytes = if self.hex { format!("{bytes:0$}  ", 3 * HEX_ROW) } else { String::new() };
        let line = format!("{offset:>8} {size:>8}  {bytes}{:indent$}{text}", "");
        writeln!(out, "{style}{}{style:#}", crate::terminal::styled(line.trim_end()))
    }

    fn node(&self, out: &mut impl Write, node: &Node, depth: usize) -> io::Result<()> {
        if matches!(node.kind, Kind::Padding) && node.complete && node.range.is_empty() {
            return Ok(());
        }
        let name = self.name(node);
        let node = lone_field(node).unwrap_or(node);
        let numbers = self.numbers(node);
        let is_one_line = numbers.is_some();
        let is_leaf = node.children.is_empty() || is_one_line;
        let value = numbers.unwrap_or_else(|| self.summary(node));
        let colon = if value.is_empty() { "" } else { ": " };
        let (style, text) = match remark(node) {
            _ if is_leaf && !node.complete => (WRONG, format!("{name}{colon}{value} (reading stops here)")),
            Some(remark) => (DIM, format!("{name}{colon}{value} ({remark})")),
            None => (Style::new(), format!("{NAME}{name}{NAME:#}{colon}{value}")),
        };
        self.line(out, node, is_leaf, style, depth, &text)?;
        if is_one_line { Ok(()) } else { self.children(out, node, depth + 1) }
    }

    /// The row of a node, and those that the rest of its bytes need.
    fn line(
        &self,
        out: &mut impl Write,
        node: &Node,
        is_leaf: bool,
        style: Style,
        depth: usize,
        text: &str,
    ) -> io::Result<()> {
        let (start, end) = (node.range.start, node.range.end);
        let space = node.space.map_or(self.file, |space| &self.trace.spaces[space].bytes);
        let bytes =
            space.get(start as usize..end as usize).filter(|_| self.hex && is_leaf).unwrap_or_default();
        let mut rows = bytes.chunks(HEX_ROW).map(spaced_hex);
        let more = if bytes.len() > HEX_ROW && !self.all { "…" } else { "" };
        let size = if node.complete { end.saturating_sub(start).to_string() } else { String::new() };
        let first = rows.next().unwrap_or_default() + more;
        self.row(out, style, [&format!("{start:#x}"), &size, &first], depth, text)?;
        rows.take_while(|_| self.all).try_for_each(|row| self.row(out, style, ["", "", &row], 0, ""))
    }

    /// The children, with a line for each run of items that the trace leaves out.
    fn children(&self, out: &mut impl Write, node: &Node, depth: usize) -> io::Result<()> {
        let mut next = 0;
        for child in &node.children {
            if let Kind::Iteration(index) | Kind::Element(index, _) = child.kind {
                self.omitted(out, index - next, depth)?;
                next = index + 1;
            }
            self.node(out, child, depth)?;
        }
        self.omitted(out, node.items.saturating_sub(next), depth)
    }

    fn omitted(&self, out: &mut impl Write, count: usize, depth: usize) -> io::Result<()> {
        if count == 0 { Ok(()) } else { self.row(out, DIM, [""; 3], depth, &format!("… {count} more")) }
    }

    fn name(&self, node: &Node) -> String {
        let last_name = || node.path.rsplit('.').next().unwrap_or_default().to_owned();
        match node.kind {
            Kind::Field(Field { role: Role::Stored(_), name, .. })
                if last_name().starts_with(&format!("{name}_")) =>
            {
                last_name()
            }
            Kind::Field(field) if field.name.is_empty() => "literal".to_owned(),
            Kind::Field(field) => field.name.clone(),
            Kind::Element(index, _) | Kind::Iteration(index) => format!("[{index}]"),
            Kind::Loop(repeat) if repeat.list.is_none() => repeat.text.clone(),
            Kind::Loop(_) => last_name(),
            Kind::Match(choice, _) => {
                let (shape, slot) = self.spec[choice.union].home;
                self.spec[shape].slots[slot].name.clone()
            }
            Kind::Missed(name) => format!("not `{name}`"),
            Kind::Decoded(codec) => format!("through {}", codec.text),
            Kind::Padding => "padding".to_owned(),
            Kind::Gap => "gap".to_owned(),
        }
    }

    /// An array of numbers, on one line.
    fn numbers(&self, node: &Node) -> Option<String> {
        let Some(Wire::Array { element, .. }) = node.wire() else { return None };
        let is_number = element.int().is_some() || matches!(**element, Wire::Bool(_) | Wire::Float(..));
        if !is_number || !node.complete || self.all && node.items > MOST_NUMBERS {
            return None;
        }
        let shown: Vec<_> =
            node.value.elements().take(MOST_NUMBERS).map(|item| self.value(element, &item)).collect();
        let more = Some(node.items.saturating_sub(shown.len())).filter(|&more| more > 0);
        Some(format!(
            "[{}{}]",
            shown.join(", "),
            more.map(|more| format!(", … {more} more")).unwrap_or_default()
        ))
    }

    fn summary(&self, node: &Node) -> String {
        match (node.kind, node.wire()) {
            (Kind::Missed(_), _) => report::printable(&String::from_utf8_lossy(node.value.as_bytes())),
            (Kind::Match(_, variant), _) => variant.label.clone(),
            (_, Some(Wire::Record(id, _))) => self.spec[*id].full_name(),
            _ if !node.complete => String::new(),
            (Kind::Loop(_), _) | (_, Some(Wire::Array { .. })) => counted(node.items, "item"),
            (Kind::Field(field), Some(wire @ Wire::Computed(_))) => {
                let slots = &self.spec[self.spec[node.site.record].shape].slots;
                match slots.iter().find(|slot| slot.name == field.name).map(|slot| &slot.ty) {
                    Some(&Type::Enum(id)) => self.value(&Wire::Enum(id, self.spec[id].base), &node.value),
                    _ => self.value(wire, &node.value),
                }
            }
            (_, Some(wire)) => self.value(wire, &node.value),
            _ => String::new(),
        }
    }

    fn value(&self, wire: &Wire, value: &Value) -> String {
        report::value(self.spec, wire, value, self.all)
    }
}

/// The field of a pass that has nothing else, and that stands for it.
fn lone_field<'t, 's>(node: &'t Node<'s>) -> Option<&'t Node<'s>> {
    match (node.kind, &node.children[..]) {
        (Kind::Iteration(_), [only]) if only.path == node.path && matches!(only.kind, Kind::Field(_)) => {
            Some(only)
        }
        _ => None,
    }
}

/// Why a node is not in the value.
fn remark(node: &Node) -> Option<&'static str> {
    match node.kind {
        Kind::Field(field) => field.role.slot().is_none().then_some("derived"),
        Kind::Decoded(_) => Some("offsets inside count decoded bytes"),
        Kind::Padding => Some("layout"),
        Kind::Gap => Some("nothing reads these bytes"),
        _ => None,
    }
}
