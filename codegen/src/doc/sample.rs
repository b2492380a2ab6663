//! The worked example: the bytes of one file beside their fields.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use sniff_spec::ir::RecordId;

use super::catalog::Catalog;
use super::model::{Block, Column, DumpLine, Inline, Row, Table, Text, cell, code, counted, plain, words};

/// A file with no more fields than this is shown in full.
const SHORT_FILE: usize = 100;
/// Of a longer file's lists, this many items are shown, and then only those with a new kind of field.
const FIRST_ITEMS: usize = 3;
const MAX_ROWS: usize = 400;
/// How much of one field is shown in its row, in the hex dump and as a value.
const ROW_BYTES: usize = 8;
const DUMP_BYTES: usize = 32;
const VALUE_CHARACTERS: usize = 60;

/// A file that has been read with the spec, or a decoded region in one.
#[derive(Clone, Debug)]
pub struct Sample<'a> {
    /// The file's name without folders, or the region's path.
    pub name: String,
    /// Its content.
    pub bytes: &'a [u8],
    /// The fields that hold no other, in the order in which they were read. `None` stands for any number.
    pub fields: Vec<Option<SampleField>>,
    /// The file's decoded regions.
    pub decoded: Vec<Sample<'a>>,
}

/// One field of a [`Sample`].
#[derive(Clone, Debug)]
pub struct SampleField {
    /// Such as `frames[2].riff`.
    pub path: String,
    /// The record that declares it.
    pub record: RecordId,
    /// Its bytes in the file. Bit fields share theirs.
    pub range: Range<usize>,
    /// Its value in words; empty if the bytes say it all.
    pub value: String,
}

impl Sample<'_> {
    pub(super) fn blocks(&self, catalog: &Catalog) -> Vec<Block> {
        let mut blocks = self.example(catalog, "The file {} has {}. Offsets here are in hex.").to_vec();
        let intro = "The region at {} decodes to {}, in which these offsets count.";
        blocks.extend(self.decoded.iter().flat_map(|region| region.example(catalog, intro)));
        blocks
    }

    fn example(&self, catalog: &Catalog, intro: &str) -> [Block; 2] {
        let mut rows = Vec::new();
        let mut owners: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for run in self.shown().chunk_by(|a, b| a.is_none() && b.is_none()) {
            let [Some(field)] = run else {
                let note = cell(vec![Inline::Aside(vec![plain("⋯ more fields")])]);
                rows.push(Row { group: true, ..Row::new(vec![vec![], vec![], vec![], note, vec![]]) });
                continue;
            };
            for at in field.range.clone().take(DUMP_BYTES) {
                owners.entry(at).or_default().push(rows.len());
            }
            rows.push(self.row(catalog, field));
        }
        let columns = [Column::Offset, Column::Size, Column::Bytes, Column::Field, Column::Value];
        let size = plain(counted(self.bytes.len() as u64, "byte"));
        [
            Block::Paragraph(words(intro, [code(&self.name), size])),
            Block::Sample(self.dump(owners), Table::new(Text::new(), &columns, rows)),
        ]
    }

    fn row(&self, catalog: &Catalog, field: &SampleField) -> Row {
        let bytes = self.bytes.get(field.range.clone()).unwrap_or_default();
        let mut hex: Vec<_> = bytes.iter().take(ROW_BYTES).map(|byte| format!("{byte:02x}")).collect();
        hex.extend((bytes.len() > ROW_BYTES).then(|| "…".into()));
        let mut value: String = field.value.chars().take(VALUE_CHARACTERS).collect();
        value.extend((value.len() < field.value.len()).then_some('…'));
        let cells = [
            code(format!("{:04x}", field.range.start)),
            plain(bytes.len().to_string()),
            code(hex.join(" ")),
            catalog.link(field.record, &field.path),
            code(value),
        ];
        Row::new(cells.into_iter().map(|part| cell(vec![part])).collect())
    }

    /// The fields, with `None` for each that gets no row.
    fn shown(&self) -> Vec<Option<&SampleField>> {
        let fields = self.fields.iter().map(Option::as_ref);
        if self.fields.len() <= SHORT_FILE {
            return fields.collect();
        }
        let mut kinds = HashSet::new();
        let is_new =
            |field: &&SampleField| kinds.insert(field.path.split(['[', ']']).step_by(2).collect::<String>());
        let news = fields.clone().flatten().filter(is_new);
        let with_news: HashSet<_> = news.flat_map(|field| items(&field.path)).map(|(item, _)| item).collect();
        let mut room = MAX_ROWS;
        let mut is_shown = |field: &&SampleField| {
            let shown = room > 0
                && items(&field.path).all(|(item, index)| index < FIRST_ITEMS || with_news.contains(item));
            room -= usize::from(shown);
            shown
        };
        fields.map(|field| field.filter(&mut is_shown)).collect()
    }

    /// The lines that hold a byte of a row.
    fn dump(&self, mut owners: BTreeMap<usize, Vec<usize>>) -> Vec<DumpLine> {
        let mut starts: Vec<_> = owners.keys().map(|at| at - at % DumpLine::WIDTH).collect();
        starts.dedup();
        let line = |offset: usize| {
            let bytes = self.bytes.iter().enumerate().skip(offset).take(DumpLine::WIDTH);
            DumpLine {
                offset,
                bytes: bytes.map(|(at, &byte)| (byte, owners.remove(&at).unwrap_or_default())).collect(),
            }
        };
        starts.into_iter().map(line).collect()
    }
}

/// The list items on a path, each as its own path and its index.
fn items(path: &str) -> impl Iterator<Item = (&str, usize)> {
    path.match_indices(']').filter_map(|(end, _)| {
        let (_, index) = path[..end].rsplit_once('[')?;
        Some((&path[..end], index.parse().ok()?))
    })
}
