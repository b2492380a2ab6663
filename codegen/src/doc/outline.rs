//! The chapters and sections of a document.

use sniff_spec::ir::{Enum, EnumId, Input, Record, RecordId, Spec, StatementKind, Type};

use super::catalog::{self, ALIASES, CONSTANTS, Catalog, EXTERNS, NUMBERS, TABLES};
use super::comment;
use super::describe::{Describer, endian_name, usual_endian};
use super::model::{
    Block, Column, Document, Inline, Key, Level, Row, Section, Table, Text, cell, code, joined, plain, words,
};
use super::part::size_in_words;
use super::sample::Sample;

const LEGEND: &str = "\
- **Offsets** and **sizes** are in bytes. An offset counts from the start of its record or arm; with a `+`, from the start \
of the pass, the placed block or the decoded bytes. It is left out where it varies.
- A field is present only if its **condition** holds. An indented row lies inside the row above it.
- **Since** and **until** are the first and the last version that have a field.
- A **derived** or **computed** field is in the file, but a writer works it out from the rest.
- In `T[n]`, `n` is a count, or the type of a count that comes first. `T[..]` fills its region, and `T[until 0]` ends at a zero.";

pub fn build(spec: &Spec, sample: Option<&Sample>) -> Document {
    let catalog = Catalog::new(spec);
    let mut sections = records(&catalog);
    if !spec.enums.is_empty() {
        sections.push(chapter(Key::Chapter("Enums"), Vec::new()));
        sections
            .extend(spec.enums.iter().enumerate().map(|(id, item)| enumeration(&catalog, EnumId(id), item)));
    }
    sections.extend(lists(&catalog));
    sections.extend(sample.map(|sample| chapter(Key::Chapter("Example"), sample.blocks(&catalog))));
    sections.push(chapter(Key::Chapter("Reading the tables"), comment::parse(LEGEND)));

    let mut intro = spec.files.first().map(|(_, doc)| comment::parse(doc)).unwrap_or_default();
    let facts = [
        ("A file is", spec.root.map(|root| catalog.link(root, &spec[root].name)).into_iter().collect()),
        ("Byte order", usual_endian(spec).map(|endian| plain(endian_name(endian))).into_iter().collect()),
    ];
    intro.extend(stated(facts));
    Document::new(spec.name.clone(), intro, sections)
}

fn chapter(key: Key, blocks: Vec<Block>) -> Section {
    let title = if let Key::Chapter(title) = key { title } else { "Records" };
    Section { key, level: Level::Chapter, title: title.into(), blocks }
}

/// The facts that have something to say.
fn stated(facts: impl IntoIterator<Item = (&'static str, Text)>) -> Option<Block> {
    let facts: Vec<_> = facts.into_iter().filter(|(_, text)| !text.is_empty()).collect();
    (!facts.is_empty()).then_some(Block::Facts(facts))
}

/// A chapter for each file.
fn records(catalog: &Catalog) -> Vec<Section> {
    let spec = catalog.spec;
    let endian = usual_endian(spec);
    let file_of = |id: RecordId| if Some(id) == spec.root { 0 } else { spec[id].span.file };
    let mut sections = Vec::new();
    for ids in catalog.records().chunk_by(|&a, &b| file_of(a) == file_of(b)) {
        let file = file_of(ids[0]);
        let mut heading = chapter(Key::File(file), Vec::new());
        if let Some((stem, doc)) = spec.files.get(file as usize).filter(|_| file > 0) {
            (heading.title, heading.blocks) = (format!("Records in {stem}"), comment::parse(doc));
        }
        sections.push(heading);
        for &id in ids {
            let record = &spec[id];
            let part = Describer::new(catalog, record, endian).part(&record.name, &record.body);
            // A file's root has the file's comments, which stand above already.
            let is_said = spec.files.get(file as usize).is_some_and(|(_, doc)| *doc == record.doc);
            let mut blocks = if is_said { Vec::new() } else { comment::parse(&record.doc) };
            blocks.extend(stated([
                ("Size", vec![plain(size_in_words(part.size))]),
                ("Parameters", inputs(catalog, record, true)),
                ("Context", inputs(catalog, record, false)),
                ("Used as", instances(catalog, id)),
                ("Used by", joined(catalog.users(Key::Record(id)), ", ")),
            ]));
            blocks.extend(part.blocks);
            sections.push(Section {
                key: Key::Record(id),
                level: Level::Type,
                title: catalog::title(record),
                blocks,
            });
            sections.extend(part.arms);
        }
    }
    sections
}

fn inputs(catalog: &Catalog, record: &Record, declared: bool) -> Text {
    let spelled = |input: &Input| match (input.names, &record[input.cell].ty) {
        (Some(id), _) => code(format!("{} {}", catalog.spec[id].name, input.name)),
        (_, Type::Int(prim)) if declared => code(format!("{prim} {}", input.name)),
        (_, Type::Bool) if declared => code(format!("bool {}", input.name)),
        _ => code(&input.name),
    };
    joined(record.inputs.iter().filter(|input| input.declared == declared).map(spelled), ", ")
}

fn instances(catalog: &Catalog, id: RecordId) -> Text {
    let mut names: Vec<_> =
        catalog.instances(id).map(|record| (record.full_name(), record.size.fixed())).collect();
    names.dedup();
    let texts = names.into_iter().map(|(name, size)| {
        let size = size.map(|size| plain(format!(" ({})", super::model::counted(size, "byte"))));
        catalog.type_text(&name).into_iter().chain(size).collect::<Text>()
    });
    texts.collect::<Vec<_>>().join(&plain(", "))
}

fn enumeration(catalog: &Catalog, id: EnumId, item: &Enum) -> Section {
    let hex = item.is_flags
        || item.members.iter().all(|m| m.value >= 0) && item.members.iter().any(|m| m.value > 0xFFFF);
    let digits = usize::from(item.base.bits / 4);
    let rows = item.members.iter().map(|member| {
        let value = if hex { format!("0x{:0digits$X}", member.value) } else { member.value.to_string() };
        Row::new(vec![cell(vec![code(value)]), cell(vec![code(&member.name)]), comment::parse(&member.doc)])
    });
    let base = code(format!("{}{}", if item.base.signed { 'i' } else { 'u' }, item.base.bits));
    let mut blocks = comment::parse(&item.doc);
    blocks.extend(stated([
        (
            "Stored as",
            words(
                if item.is_flags {
                    "{}, as a set of bits; others may be set too"
                } else {
                    "{}; other values are allowed"
                },
                [base],
            ),
        ),
        ("Used by", joined(catalog.users(Key::Enum(id)), ", ")),
    ]));
    blocks.push(Block::Table(Table::new(
        Text::new(),
        &[Column::Value, Column::Name, Column::Description],
        rows.collect(),
    )));
    Section { key: Key::Enum(id), level: Level::Type, title: item.name.clone(), blocks }
}

/// The chapters that are one table each.
fn lists(catalog: &Catalog) -> impl Iterator<Item = Section> {
    let spec = catalog.spec;
    let row = |name: &str, ty: Text, text: Vec<Block>| Row::new(vec![cell(vec![code(name)]), cell(ty), text]);
    let aliases =
        spec.aliases.iter().map(|a| row(&a.name, catalog.type_text(&a.text), comment::parse(&a.doc)));
    let constants =
        spec.constants.iter().map(|item| row(&item.name, vec![code(&item.text)], comment::parse(&item.doc)));
    let numbers = spec.numbers.iter().flat_map(|number| {
        let forms = number.forms.iter().map(move |form| {
            let holds = plain(format!("A form, for {} to {}.", form.range.min, form.range.max));
            row(&number.name, vec![code(&form.text)], [cell(vec![holds]), comment::parse(&form.doc)].concat())
        });
        let rule =
            cell(vec![Inline::Aside(words("An integer, in the first of these forms that matches.", []))]);
        [row(&number.name, Text::new(), [comment::parse(&number.doc), rule].concat())]
            .into_iter()
            .chain(forms)
    });
    let externs = spec.externs.iter().map(|item| row(&item.name, Text::new(), comment::parse(&item.doc)));
    let tables = spec.tables.iter().enumerate().map(|(id, table)| {
        let any = |fits: &dyn Fn(&StatementKind) -> bool| {
            spec.records.iter().flat_map(|record| &record.statements).any(|statement| fits(&statement.kind))
        };
        let fact = format!("same({}.", table.name);
        let keys = match table.new {
            Some(new) => format!("Entries count from {}, and the key {new} brings a new one.", table.first),
            None if any(&|kind| matches!(kind, StatementKind::Remember { table, .. } if table.0 == id)) => {
                "Keeps an integer under each key, which is 0 until it is set.".into()
            }
            None if any(
                &|kind| matches!(kind, StatementKind::Field(field) if field.text.starts_with(&fact)),
            ) =>
            {
                "Names facts that the file states in several places.".into()
            }
            None => "The file gives the keys, and one not seen before brings a new entry.".into(),
        };
        row(
            &table.name,
            Text::new(),
            [comment::parse(&table.doc), cell(vec![Inline::Aside(vec![plain(keys)])])].concat(),
        )
    });
    let lists: Vec<(_, Vec<_>)> = vec![
        (CONSTANTS, constants.collect()),
        (NUMBERS, numbers.collect()),
        (ALIASES, aliases.collect()),
        (TABLES, tables.collect()),
        (EXTERNS, externs.collect()),
    ];
    lists.into_iter().filter(|(_, rows)| !rows.is_empty()).map(|(key, rows)| {
        let second = if key == CONSTANTS { Column::Value } else { Column::Type };
        let table = Table::new(Text::new(), &[Column::Name, second, Column::Description], rows);
        chapter(key, vec![Block::Table(table)])
    })
}
