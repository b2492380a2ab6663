//! Derived types as the text of a spec.
//!
//! Each derive leaves its own record as text, with holes for what only the compiler knows.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::any::type_name;

use crate::SniffBlock;

/// A hole is a letter and its argument, between two of these.
const HOLE: char = '\u{1}';

/// The spec of a derived type, and of all the derived types in it, as `.sniff` text.
///
/// Doc comments become its comments. A type that is held to a spec is imported from there, and any other that
/// is not derived is `extern`.
///
/// ```
/// #[derive(sniff_runtime::SniffBlock)]
/// struct Point {
///     x: i16,
/// }
///
/// assert!(sniff_runtime::spec_of::<Point>().ends_with("Point:\n    i16 x\n"));
/// ```
pub fn spec_of<'a, T: SniffBlock<'a>>() -> String {
    let mut text = SpecText::default();
    let root = T::describe(&mut text);
    let order = if text.big == Some(true) { "big" } else { "little" };
    let mut whole = format!("format {root}\nendian {order}\n");
    whole.extend(text.lines.iter().map(|line| format!("{line}\n")));
    for record in &text.records {
        let is_kept =
            |field: &str| text.kept.iter().any(|(name, kept)| *name == record.name && kept == field);
        whole.push('\n');
        whole += &fill(&record.text, |letter, field| {
            // Under an `endian` statement, only a suffix keeps an order.
            let is_usual = !text.is_chosen && text.big == Some(letter == 'b');
            match letter {
                'b' | 'l' if !is_usual => format!("{letter}e"),
                'k' if is_kept(field) => " keep".into(),
                _ => String::new(),
            }
        });
    }
    whole
}

/// A spec while it is put together. Each method gives the name by which it knows a type.
#[derive(Default)]
pub struct SpecText {
    /// The byte order of the outermost type, which is the file's.
    big: Option<bool>,
    /// Whether any type lets the file choose its order.
    is_chosen: bool,
    /// The order where the type that is being declared is used.
    in_force: Under,
    /// The imports and the `extern` declarations.
    lines: Vec<String>,
    records: Vec<Record>,
    /// The records and their fields that another record uses as amounts, and that Rust keeps all the same.
    kept: Vec<(String, String)>,
}

struct Record {
    rust_name: &'static str,
    /// The order that it inherits, if it does. It is declared once for each.
    order: Option<Under>,
    name: String,
    text: String,
}

/// The byte order that something is under.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Under {
    /// Little-endian.
    #[default]
    Little,
    /// Big-endian.
    Big,
    /// What an `endian` statement has chosen.
    Chosen,
    /// That of the type around it, which inherits its own.
    Inherited,
}

/// One derived type.
pub struct Template<'t> {
    /// Its declaration, with holes.
    pub text: &'t str,
    /// Its own order.
    pub order: Under,
    /// Whether it has an `endian` statement.
    pub chooses: bool,
    /// What names each type in it.
    pub types: &'t [fn(&mut SpecText) -> String],
    /// The order that each of those is under.
    pub orders: &'t [Under],
    /// The values of the constants in it.
    pub numbers: &'t [i128],
    /// The declarations of the user's codecs and checksums.
    pub lines: &'t [&'t str],
}

impl SpecText {
    /// Declares a derived type.
    pub fn record<T>(&mut self, template: &Template<'_>) -> String {
        self.declare(type_name::<T>(), template)
    }

    /// Declares a type whose layout is not known.
    pub fn foreign<T>(&mut self) -> String {
        let name = spec_name(type_name::<T>());
        self.line(format!("extern {name}"));
        name
    }

    /// Imports the block that a type is held to.
    #[inline]
    pub fn held(&mut self, path: &str, block: &str) -> String {
        self.line(format!("import {path:?}"));
        block.into()
    }

    /// A number.
    #[inline]
    pub(crate) fn number(&self, name: &str, size: usize) -> String {
        format!("{name}{}", if size > 1 { self.suffix() } else { "" })
    }

    #[inline]
    fn suffix(&self) -> &'static str {
        match self.in_force {
            Under::Little => "\u{1}l\u{1}",
            Under::Big => "\u{1}b\u{1}",
            Under::Chosen | Under::Inherited => "",
        }
    }

    #[inline]
    fn line(&mut self, line: String) {
        if !self.lines.contains(&line) {
            self.lines.push(line);
        }
    }

    #[inline]
    fn declare(&mut self, rust_name: &'static str, template: &Template<'_>) -> String {
        let (own, order) = (self.in_force, (template.order == Under::Inherited).then_some(self.in_force));
        if let Some(known) =
            self.records.iter().find(|record| (record.rust_name, record.order) == (rust_name, order))
        {
            return known.name.clone();
        }
        let (base, index) = (spec_name(rust_name), self.records.len());
        let mut names = (1..).map(|n| if n == 1 { base.clone() } else { format!("{base}_{n}") });
        let name =
            names.find(|name| self.records.iter().all(|record| record.name != *name)).unwrap_or_default();
        self.big.get_or_insert(template.order == Under::Big);
        self.is_chosen |= template.chooses;
        self.records.push(Record { rust_name, order, name: name.clone(), text: String::new() });
        template.lines.iter().for_each(|&line| self.line(line.into()));
        let types = template.types.iter().zip(template.orders).map(|(describe, &order)| {
            self.in_force = if order == Under::Inherited { own } else { order };
            describe(self)
        });
        let types: Vec<String> = types.collect();
        self.in_force = own;
        self.records[index].text = fill(template.text, |letter, argument| {
            let (place, field) = argument.split_once('.').unwrap_or((argument, ""));
            let place = place.parse().unwrap_or(0_usize);
            match letter {
                's' => name.clone(),
                't' => types[place].clone(),
                'n' => template.numbers[place].to_string(),
                'i' => self.suffix().into(),
                'g' => match self.records.iter().find(|record| record.name == types[place]) {
                    // A wrapper's number is its one field.
                    Some(record) if !record.text.contains("match ") && !record.text.is_empty() => {
                        alloc::format!(".{}", record.text.split_whitespace().next_back().unwrap_or_default())
                    }
                    Some(_) => ".tag".into(),
                    None => String::new(),
                },
                'u' => {
                    self.kept.push((types[place].clone(), field.into()));
                    String::new()
                }
                _ => format!("{HOLE}{letter}{argument}{HOLE}"),
            }
        });
        name
    }
}

fn fill(text: &str, mut hole: impl FnMut(char, &str) -> String) -> String {
    let parts = text.split(HOLE).enumerate().map(|(index, part)| match part.chars().next() {
        Some(letter) if index % 2 == 1 => hole(letter, &part[1..]),
        _ => part.into(),
    });
    parts.collect()
}

/// A type's name without the paths in it.
#[inline]
pub(super) fn short_name(name: &str) -> String {
    let parts = name.split_inclusive(|c: char| !c.is_alphanumeric() && !"_:{}".contains(c));
    parts.map(|part| part.rsplit("::").next().unwrap_or(part)).collect()
}

/// `Timed_u8` for `game::Timed<'_, u8>`.
#[inline]
fn spec_name(name: &str) -> String {
    let name = short_name(name).replace("'_", "");
    let words = name.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_")
}
