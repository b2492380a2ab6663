//! What a statement means, and what the writer does about it, in words.

use std::collections::HashSet;

use sniff_spec::functions::Transform;
use sniff_spec::ir::{
    Align, Amount, At, Block, CodecKind, Digits, Encoding, Endian, Expr, Field, IntEncoding, Length, Loop,
    LoopKind, Position, Record, Role, Spec, Spelling, Statement, StatementId, StatementKind, TableId, Wire,
    Within,
};

use super::catalog::{Catalog, TABLES, fields};
use super::condition::bare;
use super::model::{Inline, Text, code, joined, plain, words};
use super::private::unmentioned;

/// The type, name and explanation of one row.
#[derive(Default)]
pub struct Summary {
    pub ty: Text,
    pub name: String,
    pub note: Text,
}

pub struct Describer<'a> {
    pub catalog: &'a Catalog<'a>,
    pub record: &'a Record,
    /// The byte order that the introduction states.
    pub endian: Option<Endian>,
    /// The statements that have no row.
    pub hidden: HashSet<StatementId>,
}

impl<'a> Describer<'a> {
    pub fn new(catalog: &'a Catalog<'a>, record: &'a Record, endian: Option<Endian>) -> Self {
        let all = Self { catalog, record, endian, hidden: HashSet::new() };
        Self { hidden: unmentioned(&all), ..all }
    }

    pub fn statement(&self, id: StatementId) -> Summary {
        let (header, note) = match &self.record[id].kind {
            StatementKind::Field(Field { wire: Wire::Computed(_), text, .. })
                if text.starts_with("same(") =>
            {
                let note =
                    "Takes no bytes. Present only where this fails, since the file's copies differ: {}.";
                ("same".into(), words(note, [code(&text["same(".len()..text.len() - 1])]))
            }
            StatementKind::Field(field @ Field { wire: Wire::Computed(_), .. }) => {
                let call = field.text.strip_suffix(')').and_then(|text| text.split_once('('));
                let (header, value) = call.unwrap_or(("computed", &field.text));
                let note = [words("Takes no bytes, and stands for {}.", [code(value)]), self.field(field)];
                (header.into(), note[..if note[1].is_empty() { 1 } else { 2 }].join(&plain(" ")))
            }
            StatementKind::Field(field) => {
                let ty = self.catalog.field_type(self.record, field);
                return Summary { ty, name: field.name.clone(), note: self.field(field) };
            }
            StatementKind::Loop(repeat) => (repeat.text.clone(), passes(repeat)),
            StatementKind::Match(choice) if self.catalog.spec[choice.union].is_ref => (
                choice.text.clone(),
                words("A back-reference: only a key not seen before brings content.", []),
            ),
            StatementKind::Match(choice) if choice.is_try() => {
                ("try".into(), words("The first of the arms below that can be read.", []))
            }
            StatementKind::Match(choice) if choice.falls_back => (
                format!("try match {}", choice.text),
                words(
                    "One of the arms below, chosen by {}; the last, if that one cannot be read.",
                    [code(&choice.text)],
                ),
            ),
            StatementKind::Match(choice) => (
                format!("match {}", choice.text),
                words("One of the arms below, chosen by {}.", [code(&choice.text)]),
            ),
            StatementKind::Within(region) => within(self.record, region),
            StatementKind::At(placed) => at(placed),
            StatementKind::Bits(bits) => {
                let first = if bits.lsb { "lowest" } else { "top" };
                let (int, note) = match bits.container {
                    Some(int) => (format!(" u{}", int.bits), format!("One integer, from its {first} bit.")),
                    None => {
                        (String::new(), format!("Bits, each byte's {first} first, padded to a whole byte."))
                    }
                };
                (format!("bits{}{int}", if bits.lsb { " lsb" } else { "" }), vec![plain(note)])
            }
            StatementKind::Align { text, fill, .. } => {
                let fill = code(format!("{fill:#04x}"));
                let note = match text.strip_prefix("as_before(").and_then(|rest| rest.strip_suffix(')')) {
                    Some(choices) => words(
                        "Padding with {}, which keeps the end of the region at the largest multiple of {} that it was at.",
                        [fill, code(choices)],
                    ),
                    None => words("Padding with {} up to a multiple of {}.", [fill, code(text)]),
                };
                (format!("align {text}"), note)
            }
            StatementKind::Unread { text, is_pool: true, .. } => (
                text.clone(),
                words("Consists of what is placed in it. Equal entries and tails may share bytes.", []),
            ),
            StatementKind::Unread { text, .. } => {
                (text.clone(), words("Bytes that have no meaning here, and are kept as they are.", []))
            }
            StatementKind::Let { text, sets_order: true, .. } => {
                let note = words(
                    "The byte order from here on, also in the records used from here, is {}.",
                    [code(text)],
                );
                return Summary { ty: vec![code("endian")], name: String::new(), note };
            }
            StatementKind::Let { text, .. } => ("let".into(), words("Stands for {}.", [code(text)])),
            StatementKind::Remember { table, text, .. } => {
                ("let".into(), words("Sets {}, in {}.", [code(text), self.table(*table)]))
            }
            StatementKind::Mark(mark) => (
                format!("mark {}", mark.0),
                words("Offsets {} count from the first such place.", [code(format!("from {}", mark.0))]),
            ),
            StatementKind::Assert(condition) => {
                ("assert".into(), words("Requires {}.", [code(&condition.text)]))
            }
            StatementKind::Scope(tables, _) => {
                let names = joined(tables.iter().map(|&table| self.table(table)), " and ");
                ("scope".into(), [vec![plain("Starts ")], names, vec![plain(" afresh.")]].concat())
            }
            StatementKind::Shared(shared) => {
                let table = &self.catalog.spec[shared.table];
                let parts = [
                    code(&shared.key.text),
                    code(table.new.unwrap_or(0).to_string()),
                    self.table(shared.table),
                ];
                let note = words("Present if {} is {}. Otherwise it repeats that entry of {}.", parts);
                (format!("ref {}[{}]", table.name, shared.key.text), note)
            }
            StatementKind::ReadOnly(_) => ("if reading()".into(), Text::new()),
            StatementKind::If(branch) => (format!("if {}", branch.condition.text), Text::new()),
        };
        Summary { ty: vec![code(header)], name: self.name(id).unwrap_or_default(), note }
    }

    fn table(&self, id: TableId) -> Inline {
        Inline::Link(TABLES, vec![code(&self.catalog.spec[id].name)])
    }

    /// The name of what a statement itself stores or defines.
    pub fn name(&self, id: StatementId) -> Option<String> {
        let spec = self.catalog.spec;
        match &self.record[id].kind {
            StatementKind::Field(field) => Some(field.name.clone()),
            StatementKind::Let { cell, .. } => Some(self.record[*cell].name.clone()),
            StatementKind::Match(choice) => {
                let (shape, slot) = spec[choice.union].home;
                Some(spec[shape].slots[slot].name.clone())
            }
            StatementKind::Loop(repeat) => match spec[repeat.list?.item].origin {
                sniff_spec::ir::Origin::Item(shape, slot) => Some(spec[shape].slots[slot].name.clone()),
                _ => None,
            },
            _ => None,
        }
    }

    fn field(&self, field: &Field) -> Text {
        let value = || [code(field.value_text.as_deref().unwrap_or(&field.text))];
        let mut sentences = vec![match &field.role {
            Role::Discarded => words("A look ahead, which is not stored.", []),
            Role::Stored(_) if field.initial.is_some() => words("Initially {}.", value()),
            Role::Stored(_) => Text::new(),
            Role::Computed(Expr::Const(_)) if field.value_text.is_none() => words("Always these bytes.", []),
            Role::Computed(Expr::Const(_)) => words("Always {}.", value()),
            Role::Computed(expr) | Role::Deferred { value: expr, .. } if expr.as_usually().is_some() => {
                words("Computed as {}: any value reads, and stays until an edit changes that.", value())
            }
            Role::Computed(_) | Role::Deferred { slot: None, .. } => {
                words("Computed as {}, and verified on reading.", value())
            }
            Role::Default(..) | Role::Deferred { .. } => words("Computed as {} unless it is given.", value()),
            _ => self.derivation(field),
        }];
        if let Wire::Run { length: Length::Prefix(_), .. } | Wire::Array { length: Length::Prefix(_), .. } =
            field.wire
            && field.text.contains('[')
        {
            sentences.push(words("Its length comes first.", []));
        }
        if let Some(IntEncoding::Spelled(Spelling::Digits(digits), _)) =
            field.wire.leaf().int().map(|int| int.encoding)
        {
            sentences.push(spelling(digits));
        }
        if let Some((_, mark)) = field.text.rsplit_once(" from ").filter(|_| field.wire.relative().is_some())
        {
            sentences
                .push(words("An offset in the file, which moves with {}.", [code(format!("mark {mark}"))]));
        }
        let stated = field.text.split('[').next().is_some_and(|ty| ty.ends_with("be") || ty.ends_with("le"));
        if let Some(endian) = endian_of(&field.wire).filter(|&endian| Some(endian) != self.endian && !stated)
        {
            sentences.push(vec![plain(format!("Stored {}.", endian_name(endian)))]);
        }
        sentences.extend(field.uses.iter().map(|(id, _)| words("May hold keys of {}.", [self.table(*id)])));
        sentences.retain(|sentence| !sentence.is_empty());
        sentences.join(&plain(" "))
    }

    fn derivation(&self, field: &Field) -> Text {
        let mut uses: Vec<_> = field.derived_by.iter().filter_map(|&id| self.purpose(field, id)).collect();
        uses.dedup();
        if uses.is_empty() {
            return words("Derived by the record that holds this one.", []);
        }
        [vec![plain("Derived: ")], uses.join(&plain(", or ")), vec![plain(".")]].concat()
    }

    /// What the statement `user` takes a derived field for.
    fn purpose(&self, field: &Field, user: StatementId) -> Option<Text> {
        let name = || code(self.name(user).unwrap_or_default());
        let mentions = |amount: &&Amount| amount.text.contains(&field.name);
        let (amount, meaning) = match &self.record[user].kind {
            StatementKind::Field(Field { wire: Wire::Run { encoding, length, .. }, .. }) => {
                let unit = if matches!(encoding, Encoding::Utf16(_)) { "code units" } else { "bytes" };
                (exact(length), words(&format!("the length of {{}} in {unit}"), [name()]))
            }
            StatementKind::Field(Field { wire: Wire::Array { length, .. }, .. }) => {
                (exact(length), words("the number of items in {}", [name()]))
            }
            StatementKind::Loop(Loop { kind: LoopKind::Count { count, .. }, list: Some(_), .. }) => {
                (Some(count), words("the number of items in {}", [name()]))
            }
            StatementKind::Match(_) => (None, words("the tag of the arm in {}", [name()])),
            StatementKind::Within(region) => {
                let size = region.size.as_ref().and_then(exact);
                let decoded = region.codec.as_ref().and_then(|codec| codec.size.as_ref()).filter(mentions);
                let (amount, kind) = match (decoded, &region.codec) {
                    (Some(decoded), _) if size.filter(mentions).is_none_or(|s| s.text != field.name) => {
                        (Some(decoded), "the decoded size of ")
                    }
                    (_, Some(_)) => (size, "the encoded size of "),
                    (_, None) => (size, "the size of "),
                };
                (amount, [vec![plain(kind)], self.contents(&region.body)].concat())
            }
            StatementKind::At(placed) => {
                let amount =
                    if let Position::Offset(amount) = &placed.position { Some(amount) } else { None };
                (amount, [vec![plain("the offset of ")], self.contents(&placed.body)].concat())
            }
            StatementKind::Shared(shared) => {
                (None, words("the key of the entry in {}", [self.table(shared.table)]))
            }
            _ => return None,
        };
        let is_direct = |text: &str| {
            let picked = text
                .strip_prefix(&*field.name)
                .is_some_and(|rest| rest.starts_with('[') && !rest.contains(' '));
            text == field.name || picked || !text.contains(['+', '-', '*', '<'])
        };
        Some(match amount.filter(|amount| !is_direct(&amount.text)) {
            Some(amount) => [words("such that {} is ", [code(&amount.text)]), meaning].concat(),
            None => meaning,
        })
    }

    /// A block, by the first and the last name in it.
    fn contents(&self, block: &Block) -> Text {
        let mut names = Vec::new();
        self.names(block, &mut names);
        match &names[..] {
            [] => words("its region", []),
            [only] => vec![code(only)],
            [first, .., last] => words("{} to {}", [code(first), code(last)]),
        }
    }

    fn names(&self, block: &Block, names: &mut Vec<String>) {
        for &id in block {
            match (&self.record[id].kind, self.name(id)) {
                (StatementKind::Let { .. } | StatementKind::At(_), _) => {}
                (_, Some(name)) if !name.is_empty() => names.push(name),
                (kind, _) => kind.blocks().into_iter().for_each(|inner| self.names(inner, names)),
            }
        }
    }
}

fn spelling(digits: Digits) -> Text {
    let case = if digits.radix != 16 {
        ""
    } else if digits.upper {
        ", in upper case"
    } else {
        ", in lower case"
    };
    let fill = match digits.align {
        _ if digits.width == 0 => "",
        Align::Zeros => ", after leading zeros",
        Align::Left => ", and then spaces",
        Align::Right => ", after spaces",
    };
    let start = format!("ASCII digits in base {}{case}{fill}", digits.radix);
    match digits.ending() {
        [] => vec![plain(start + ".")],
        ending => words(&(start + ", ended by {}."), [code(format!("b\"{}\"", ending.escape_ascii()))]),
    }
}

fn exact(length: &Length) -> Option<&Amount> {
    if let Length::Exact(amount) = length { Some(amount) } else { None }
}

fn passes(repeat: &Loop) -> Text {
    match &repeat.kind {
        LoopKind::Count { count, .. } => words("Repeats {} times.", [code(&count.text)]),
        LoopKind::ToEnd => words("Repeats to the end of the region.", []),
        LoopKind::Until(_) => words("Repeats; the test follows each pass.", []),
        LoopKind::While(_) => words("Repeats; the test precedes each pass.", []),
    }
}

fn within(record: &Record, region: &Within) -> (String, Text) {
    let is_prefix = |size: &Amount| {
        fields(record).any(|field| field.name.is_empty() && *bare(&size.value) == Expr::Cell(field.cell))
    };
    let (header, extent) = match region.size.as_ref().map(exact) {
        Some(Some(size)) if is_prefix(size) => {
            (format!("within {} ", size.text), words("A region whose size comes just before it", []))
        }
        Some(Some(size)) => {
            (format!("within {} ", size.text), words("A region of {} bytes", [code(&size.text)]))
        }
        Some(None) => ("within .. ".into(), words("The rest of the region", [])),
        None => (String::new(), words("A stream that ends by itself", [])),
    };
    match &region.codec {
        Some(codec) if codec.is_piece() => {
            (codec.text.clone(), words("A piece of the content that is joined below.", []))
        }
        Some(codec) if codec.is_joined() => {
            (format!("through {}", codec.text), words("The pieces above, joined.", []))
        }
        Some(codec) => {
            let decoding = match codec.kind {
                CodecKind::Transform(Transform::Blocks, _) => {
                    words(": blocks that each follow their size, up to an empty one.", [])
                }
                CodecKind::Transform(Transform::Stuffed, _) => {
                    words(", in which the first of each pair of arguments is spelled as the second.", [])
                }
                _ => words(", decoded with {}.", [code(&codec.text)]),
            };
            (format!("{header}through {}", codec.text), [extent, decoding].concat())
        }
        None => (header, [extent, words(".", [])].concat()),
    }
}

fn at(placed: &At) -> (String, Text) {
    match &placed.position {
        Position::Offset(offset) if placed.length.is_some() => (
            format!("at {} until next", offset.text),
            words("Lies at that offset, up to the next higher one.", []),
        ),
        Position::Offset(offset) => {
            let mut note = words("Lies elsewhere, at that offset.", []);
            note.extend(
                placed.inside.iter().flat_map(|inside| words(" It is inside {}.", [code(&inside.text)])),
            );
            note.extend(
                placed
                    .align
                    .iter()
                    .flat_map(|(_, text)| words(" A writer makes it a multiple of {}.", [code(text)])),
            );
            note.extend(placed.is_apart.then(|| plain(" A writer gives it bytes of its own.")));
            (format!("at {}", offset.text), note)
        }
        Position::Last(needles) => {
            let needles: Vec<_> =
                needles.iter().map(|bytes| format!("b\"{}\"", bytes.escape_ascii())).collect();
            (format!("at last {}", needles.join(" or ")), words("Lies where those bytes last occur.", []))
        }
    }
}

/// The byte order of a field's own numbers, if it matters.
fn endian_of(wire: &Wire) -> Option<Endian> {
    match wire.leaf() {
        Wire::Int(int)
        | Wire::Bool(int)
        | Wire::Enum(_, int)
        | Wire::Run { length: Length::Prefix(int), .. } => match int.encoding {
            IntEncoding::Bytes(order) if int.bits > 8 => order.fixed(),
            _ => None,
        },
        Wire::Half(_, order) | Wire::Float(_, order) | Wire::Run { encoding: Encoding::Utf16(order), .. } => {
            order.fixed()
        }
        _ => None,
    }
}

/// The byte order of most numbers in a spec, unless a statement chooses one.
pub fn usual_endian(spec: &Spec) -> Option<Endian> {
    let statements = spec.records.iter().flat_map(|record| &record.statements);
    let is_chosen =
        |statement: &Statement| matches!(statement.kind, StatementKind::Let { sets_order: true, .. });
    if statements.clone().any(is_chosen) {
        return None;
    }
    let orders: Vec<_> = statements
        .filter_map(|statement| match &statement.kind {
            StatementKind::Field(field) => endian_of(&field.wire),
            StatementKind::Bits(bits) => endian_of(&Wire::Int(bits.container?)),
            _ => None,
        })
        .collect();
    let big = orders.iter().filter(|&&endian| endian == Endian::Big).count();
    (!orders.is_empty()).then_some(if big * 2 > orders.len() { Endian::Big } else { Endian::Little })
}

pub fn endian_name(endian: Endian) -> &'static str {
    if endian == Endian::Big { "big-endian" } else { "little-endian" }
}
