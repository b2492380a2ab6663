//! Random `.ksy` files, with one attribute to a line.

use std::path::Path;

use fastrand::Rng;
use sniff_engine::Memory;

use crate::tree::{Line, Notation, header, line, print};

const TEXTS: [&str; 4] = ["strz", "strz", "str, terminator: 2", "strz, encoding: utf-16le"];
const ENDINGS: [&str; 6] = ["", "", "", ", include: true", ", consume: false", ", eos-error: false"];
const FILLINGS: [&str; 9] = [
    "pad-right: 0",
    "pad-right: 2, terminator: 0",
    "terminator: 1",
    "terminator: 1, include: true",
    "process: xor(1)",
    "process: rol(1)",
    "process: zlib",
    "type: str",
    "type: str, encoding: utf-8",
];

/// What an expression can name, as seen from one type.
#[derive(Clone, Default)]
struct Names {
    ints: Vec<String>,
    /// Each is an integer in an item, with `[]` for the index.
    lists: Vec<String>,
    streams: Vec<String>,
}

struct Maker {
    dice: Rng,
    /// What each finished type offers. A type holds only earlier ones.
    types: Vec<(Names, bool)>,
    count: usize,
    /// Whether only the root can hold the current type.
    is_last_type: bool,
}

pub fn ksy(seed: u64) -> Vec<Line> {
    let mut maker = Maker { dice: Rng::with_seed(seed), types: Vec::new(), count: 0, is_last_type: false };
    let (count, mut types) = (maker.dice.usize(..3), Vec::new());
    for number in 0..count {
        maker.is_last_type = number + 1 == count;
        types.push(header(format!("t{number}"), maker.ty(false)));
    }
    maker.is_last_type = false;
    let mut lines = vec![line("meta: {id: random, endian: le, encoding: ascii}")];
    lines.extend(maker.ty(true));
    lines.extend((!types.is_empty()).then(|| header("types", types)));
    lines
}

/// What `sniff import` makes of one, which has constructs that no other random spec has.
pub fn imported(seed: u64) -> Vec<Line> {
    let path = Path::new("random.ksy");
    let files = Memory::default().with(path, print(&ksy(seed), Notation::Indented));
    let text = sniff_import::import(&files, path, &Default::default()).spec.map(|(text, _)| text);
    text.unwrap_or_default().lines().map(line).collect()
}

impl Maker {
    fn one_in(&mut self, count: u8) -> bool {
        self.dice.u8(..count) == 0
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.dice.usize(..choices.len())]
    }

    fn ty(&mut self, is_root: bool) -> Vec<Line> {
        let (mut names, mut seq, mut instances) = (Names::default(), Vec::new(), Vec::new());
        let has_param = !is_root && self.one_in(4);
        if is_root {
            seq.push(line("- {id: head, type: u1}"));
        }
        names
            .ints
            .extend(is_root.then(|| "head".into()).into_iter().chain(has_param.then(|| "given".into())));
        for _ in 0..self.dice.usize(usize::from(!is_root)..4) {
            let name = self.name();
            seq.push(line(format!("- {{id: {name}, {}}}", self.attribute(&name, &mut names))));
        }
        // Any type may name this, before it is read or after.
        match self.dice.u8(..3) {
            _ if !is_root => {}
            0 => seq.insert(1, line("- {id: late, type: u1}")),
            1 => instances.push(line("late: {value: head + 1}")),
            _ => instances.push(line(format!("late: {{pos: {}, type: u1}}", self.dice.u8(..8)))),
        }
        for _ in 0..self.dice.usize(..4) {
            let name = self.name();
            instances.push(line(format!("{name}: {{{}}}", self.instance(&name, &mut names))));
        }
        self.types.push((names, has_param));
        let params = Vec::from_iter(has_param.then(|| line("- {id: given, type: u1}")));
        let parts = [("params", params), ("seq", seq), ("instances", instances)];
        parts
            .into_iter()
            .filter(|(_, block)| !block.is_empty())
            .map(|(key, block)| header(key, block))
            .collect()
    }

    fn name(&mut self) -> String {
        self.count += 1;
        format!("f{}", self.count)
    }

    fn int(&mut self, names: &Names) -> String {
        let name = self.dice.choice(&names.ints).map_or("_root.head", String::as_str);
        match (self.dice.u8(..20), self.dice.choice(&names.lists)) {
            (0..3, _) => self.dice.u8(..5).to_string(),
            (3 | 4, _) => format!("{name} + {}", self.dice.u8(1..4)),
            (5, _) => format!("{name} * 2"),
            (6, _) => format!("{name} + {}", self.int(names)),
            (7, _) => "_root.head".into(),
            (8, Some(list)) => list.replace("[]", "[0]"),
            (9, Some(list)) => format!("{}.size", &list[..list.find('[').unwrap()]),
            (11, _) => format!("({} ? {name} : 1)", self.condition(names)),
            (12, Some(list)) => list.replace("[]", ".last"),
            (13, _) => "_root.late".into(),
            (14, _) if self.is_last_type => "_parent.head".into(),
            (10, _) => self.pick(&["_io.pos", "_io.size - 2", "_io.size - _io.pos"]).into(),
            _ => name.into(),
        }
    }

    fn condition(&mut self, names: &Names) -> String {
        match self.pick(&["> 0", "== 1", "!= 2", "< 2", ""]) {
            "" => "not _io.eof".into(),
            test => format!("{} {test}", self.int(names)),
        }
    }

    /// A type of the file's own, with its argument, and what it offers.
    fn own_type(&mut self, names: &Names) -> Option<(String, Names)> {
        let number = self.dice.choice(0..self.types.len())?;
        let (inner, has_param) = self.types[number].clone();
        let argument = if has_param { format!("({})", self.int(names)) } else { String::new() };
        Some((format!("'t{number}{argument}'"), inner))
    }

    fn instance(&mut self, name: &str, names: &mut Names) -> String {
        if self.one_in(5) {
            let value = self.int(names);
            names.ints.push(name.into());
            return format!("value: '{value}'");
        }
        let stream = self.dice.choice(&names.streams).map_or("_root._io", String::as_str);
        let io = if self.one_in(4) { format!("io: {stream}, ") } else { String::new() };
        let place = if self.one_in(3) { self.dice.u8(..12).to_string() } else { self.int(names) };
        format!("{io}pos: '{place}', {}", self.attribute(name, names))
    }

    fn attribute(&mut self, name: &str, names: &mut Names) -> String {
        let (repeats, kind) = (self.one_in(4), self.dice.u8(..20));
        let size = match self.dice.choice(&names.lists) {
            Some(list) if repeats && self.one_in(2) => format!("size: '{}'", list.replace("[]", "[_index]")),
            _ if !repeats && self.one_in(10) => "size-eos: true".into(),
            _ => format!("size: '{}'", self.int(names)),
        };
        let (own, is_sized, mut offered) = (self.own_type(names), self.one_in(2), Names::default());
        let sized = if is_sized { format!(", {size}") } else { String::new() };
        let mut text = match (kind, own) {
            (0..7, _) => {
                offered.ints.push(name.into());
                let ty = self.pick(&["u1", "u1", "u1", "u1", "u2", "s1", "b4", "b3", "b5le", "b12"]);
                format!("type: {ty}{}", if self.one_in(12) { ", valid: {max: 3}" } else { "" })
            }
            (7, _) => "contents: [1]".into(),
            (8, _) => format!("type: {}{sized}{}", self.pick(&TEXTS), self.pick(&ENDINGS)),
            (9, _) => format!("{size}, {}", self.pick(&FILLINGS)),
            (10 | 11, own) => {
                let second = own.filter(|_| self.one_in(2)).map_or("u2".into(), |(ty, _)| ty);
                let other = self.pick(&["", "", ", _: u1"]);
                format!(
                    "type: {{switch-on: '{}', cases: {{1: u1, 2: {second}{other}}}}}{sized}",
                    self.int(names)
                )
            }
            (12..17, Some((ty, inner))) => {
                let within = |parts: Vec<String>| parts.iter().map(|part| format!("{name}.{part}")).collect();
                let streams = Vec::from_iter(is_sized.then(|| format!("{name}._io")));
                offered = Names { ints: within(inner.ints), lists: within(inner.lists), streams };
                let filling = if is_sized {
                    self.pick(&["", "", "", ", process: xor(1)", ", terminator: 4"])
                } else {
                    ""
                };
                format!("type: {ty}{sized}{filling}")
            }
            _ => size,
        };
        if self.one_in(6) {
            text += &format!(", if: '{}'", self.condition(names));
        }
        if repeats {
            text += &match self.dice.u8(..5) {
                0 => ", repeat: eos".into(),
                1 if !offered.ints.is_empty() => {
                    format!(
                        ", repeat: until, repeat-until: '{} == 0'",
                        offered.ints[0].replacen(name, "_", 1)
                    )
                }
                _ => format!(", repeat: expr, repeat-expr: '{}'", self.int(names)),
            };
            let lists = offered.ints.iter().map(|int| int.replacen(name, &format!("{name}[]"), 1)).collect();
            offered = Names { lists, ..Names::default() };
        }
        names.ints.extend(offered.ints);
        names.lists.extend(offered.lists);
        names.streams.extend(offered.streams);
        text
    }
}
