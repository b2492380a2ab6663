//! The tables of one record or one arm: its fields, versions, bit layouts and arms.

use sniff_spec::ir::{self, Bits, Match, Size, StatementId, StatementKind};

use super::describe::{Describer, Summary};
use super::layout::{Line, Place};
use super::model::{
    BitRun, Block, Column, Inline, Key, Level, Row, Section, Table, Text, cell, code, counted, plain, words,
};
use super::versions::{Versions, number};
use super::{comment, condition};

pub struct Part {
    pub size: Size,
    pub blocks: Vec<Block>,
    /// The arms that need tables of their own, at any depth.
    pub arms: Vec<Section>,
}

impl Describer<'_> {
    pub fn part(&self, title: &str, block: &ir::Block) -> Part {
        let layout = self.lay_out(block, None);
        let lines = &layout.lines;
        let mut part = Part { size: layout.size, blocks: Vec::new(), arms: Vec::new() };
        part.blocks.push(match Versions::find(self, block, lines) {
            _ if lines.is_empty() => Block::Paragraph(words("It has no fields.", [])),
            None => Block::Table(self.fields(Text::new(), lines, None)),
            Some(versions) => self.versions(lines, &versions),
        });
        for (index, line) in lines.iter().enumerate() {
            match &self.record[line.id].kind {
                StatementKind::Bits(bits) => part.blocks.extend(self.bits(bits, line, &lines[index + 1..])),
                StatementKind::Match(choice) => self.arms(title, line.id, choice, &mut part),
                _ => {}
            }
        }
        part
    }

    fn versions(&self, lines: &[Line], versions: &Versions) -> Block {
        let layouts = versions.ranges.iter().map(|(range, layout)| {
            let label = versions.label(*range);
            let caption =
                words("{} {}: {}", [code(&versions.name), plain(&label), plain(size_in_words(layout.size))]);
            (label, self.fields(caption, &layout.lines, None))
        });
        let all = self.fields(Text::new(), lines, Some(versions));
        Block::Versions { name: versions.name.clone(), all, layouts: layouts.collect() }
    }

    fn fields(&self, caption: Text, lines: &[Line], versions: Option<&Versions>) -> Table {
        use Column::{Condition, Description, Name, Offset, Since, Size, Type, Until};
        let rows = lines.iter().map(|line| {
            let statement = &self.record[line.id];
            let Summary { ty, name, note } = self.statement(line.id);
            let lifetime = versions.map_or([None; 2], |versions| versions.lifetime(line.id));
            let [since, until] = lifetime.map(|version| text_cell(version.map(number)));
            let guards = condition::text(self.record, &line.guards);
            let takes_room = line.size != ir::Size::exactly(0);
            let cells = vec![
                text_cell(offset(line.place).filter(|_| takes_room)),
                text_cell(size(line).filter(|_| takes_room)),
                cell(ty),
                cell(vec![code(name)]),
                since,
                until,
                cell(vec![code(guards)]),
                description(&self.comments(line), note),
            ];
            Row { depth: line.depth, group: !matches!(statement.kind, StatementKind::Field(_)), cells }
        });
        Table::new(caption, &[Offset, Size, Type, Name, Since, Until, Condition, Description], rows.collect())
    }

    /// A line's comments. An `if` has no line, so its comments go to the first one in it.
    fn comments(&self, line: &Line) -> String {
        let mut first = line.id;
        let mut comments = vec![&*self.record[first].doc];
        // Statements are numbered in the order of the text.
        while let Some(before) = first.0.checked_sub(1).map(StatementId)
            && matches!(&self.record[before].kind, StatementKind::If(branch) if branch.then.first() == Some(&first))
        {
            comments.insert(0, &self.record[before].doc);
            first = before;
        }
        comments.join("\n\n")
    }

    /// The layout of bit fields whose places are all fixed.
    fn bits(&self, bits: &Bits, line: &Line, following: &[Line]) -> Option<Block> {
        let total =
            line.size.fixed().filter(|&bytes| bytes <= 8 && (bits.container.is_some() || bytes == 1))? * 8;
        let mut runs = Vec::new();
        for inner in following.iter().take_while(|inner| inner.depth > line.depth) {
            let (start, width) =
                (inner.place.bit?.fixed()?, inner.size.fixed().filter(|_| inner.guards.is_empty())?);
            let from_top = total.checked_sub(start + width)?;
            let name = self.name(inner.id).unwrap_or_default();
            runs.extend((width > 0).then_some(BitRun {
                name,
                low: if bits.lsb { start } else { from_top },
                width,
            }));
        }
        runs.sort_by_key(|run| std::cmp::Reverse(run.low));
        let digits = total as usize / 4;
        let rows = runs.iter().map(|BitRun { name, low, width }| {
            let span = if *width == 1 { low.to_string() } else { format!("{}–{low}", low + width - 1) };
            let mask = format!("0x{:0digits$X}", ((1u128 << width) - 1) << low);
            Row::new(vec![text_cell(Some(span)), cell(vec![code(mask)]), cell(vec![code(name)])])
        });
        let place = offset(line.place).map(|offset| format!(" at offset {offset}")).unwrap_or_default();
        let caption = words("Bits of the {}{}", [code(format!("u{total}")), plain(place)]);
        let table = Table::new(caption, &[Column::Bits, Column::Mask, Column::Name], rows.collect());
        Some(Block::Bits(runs, table))
    }

    fn arms(&self, title: &str, id: StatementId, choice: &Match, part: &mut Part) {
        let (spec, record) = (self.catalog.spec, self.record);
        let mut rows = Vec::new();
        for (arm, variant) in choice.arms.iter().zip(&spec[choice.union].variants) {
            let layout = self.lay_out(&arm.body, None);
            let mut name = code(&variant.label);
            let (ty, text) = match &layout.lines[..] {
                [] => (words("nothing", []), comment::parse(&variant.doc)),
                [line]
                    if line.guards.is_empty() && matches!(record[line.id].kind, StatementKind::Field(_)) =>
                {
                    let Summary { mut ty, name: field, note } = self.statement(line.id);
                    if !field.is_empty() && field != variant.label {
                        ty.extend([plain(" "), code(field)]);
                    }
                    let mut comments = vec![&*variant.doc, &record[line.id].doc];
                    comments.dedup();
                    (ty, description(&comments.join("\n\n"), note))
                }
                lines => {
                    let (key, title) = (Key::Arm(variant.shape), format!("{title}.{}", variant.label));
                    let inner = self.part(&title, &arm.body);
                    let tag = words("{} is {}", [code(&choice.text), code(&arm.text)]);
                    let tag = match arm.patterns {
                        ir::Patterns::Else if choice.falls_back => {
                            words("no other arm matches and can be read", [])
                        }
                        ir::Patterns::Else => words("no other arm matches", []),
                        ir::Patterns::Readable => words("it can be read, and no earlier arm can", []),
                        _ => tag,
                    };
                    let facts = vec![("When", tag), ("Size", vec![plain(size_in_words(inner.size))])];
                    let mut comments = comment::parse(&variant.doc);
                    let blocks = [comments.clone(), vec![Block::Facts(facts)], inner.blocks].concat();
                    part.arms.push(Section { key, level: Level::Arm, title, blocks });
                    part.arms.extend(inner.arms);
                    name = Inline::Link(key, vec![name]);
                    comments.truncate(1);
                    let fields =
                        lines.iter().filter(|line| matches!(record[line.id].kind, StatementKind::Field(_)));
                    (vec![Inline::Link(key, vec![plain(counted(fields.count() as u64, "field"))])], comments)
                }
            };
            let size = text_cell(layout.size.fixed().map(|size| size.to_string()));
            rows.push(Row::new(vec![cell(vec![code(&arm.text)]), cell(vec![name]), size, cell(ty), text]));
        }
        let name = code(self.name(id).unwrap_or_default());
        if choice.is_try() {
            rows.iter_mut().for_each(|row| drop(row.cells.remove(0)));
            let caption = words("Arms of {}, in the order in which they are tried", [name]);
            let columns = [Column::Name, Column::Size, Column::Type, Column::Description];
            return part.blocks.push(Block::Table(Table::new(caption, &columns, rows)));
        }
        let caption = words("Arms of {}, by {}", [name, code(&choice.text)]);
        let columns = [Column::Tag, Column::Name, Column::Size, Column::Type, Column::Description];
        part.blocks.push(Block::Table(Table::new(caption, &columns, rows)));
    }
}

fn text_cell(text: Option<String>) -> Vec<Block> {
    cell(text.into_iter().map(plain).collect())
}

fn description(comments: &str, note: Text) -> Vec<Block> {
    let mut blocks = comment::parse(comments);
    blocks.extend((!note.is_empty()).then(|| Block::Paragraph(vec![Inline::Aside(note)])));
    blocks
}

fn offset(place: Place) -> Option<String> {
    let offset = place.offset.fixed().filter(|_| place.bit.is_none())?;
    Some(format!("{}{offset}", if place.relative { "+" } else { "" }))
}

fn size(line: &Line) -> Option<String> {
    match line.size {
        Size { min, exact: true } if line.place.bit.is_some() => Some(counted(min, "bit")),
        Size { min, exact: true } => Some(min.to_string()),
        Size { min: 1.., .. } if line.place.bit.is_none() => Some(format!("≥ {}", line.size.min)),
        _ => Some("varies".into()),
    }
}

pub fn size_in_words(size: Size) -> String {
    match size {
        Size { min, exact: true } => counted(min, "byte"),
        Size { min: 0, .. } => "varies".into(),
        Size { min, .. } => format!("at least {}", counted(min, "byte")),
    }
}
