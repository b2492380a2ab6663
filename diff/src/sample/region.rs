//! Where the bytes go: regions, placed blocks, bit fields and padding.

use std::mem;

use sniff_runtime::__private::Order;
use sniff_spec::ir::{At, Bits, Block, CodecKind, Expr, Length, Position, Within};

use super::eval::{Datum, Known, solve};
use super::{Key, Urgency, Walk};

/// No block is placed further out than this.
const FARTHEST: i128 = 1 << 20;

/// The bytes in a pool whose size is free, which is enough for a few short entries.
const POOL_SIZE: usize = 48;

/// A file or a decoded region, as far as it is made.
#[derive(Default)]
pub struct Space {
    /// The offset of `bytes`.
    base: usize,
    /// The run that is being made: the main one, or a placed block.
    pub bytes: Vec<u8>,
    /// Where the innermost region must end, if that is settled.
    end: Option<usize>,
    /// The open `bits` statement: whether the lowest bits come first, and its bits so far.
    pub bits: (bool, Vec<bool>),
    /// What a `peek` saw, and where.
    pub peeked: (usize, Vec<u8>),
    placed: Vec<Placed>,
}

struct Placed {
    key: Key,
    /// None for a block that is found by its content.
    offset: Option<Known>,
    bytes: Vec<u8>,
    runs_to_next: bool,
    /// The offset of what it must lie in.
    inside: Option<usize>,
}

impl Space {
    pub fn position(&self) -> usize {
        self.base + self.bytes.len()
    }

    /// The bytes left in a region whose size is settled.
    pub fn room(&self) -> Option<usize> {
        self.end.map(|end| end.saturating_sub(self.position()))
    }

    /// The bytes from an offset on, with zeros in a hole.
    pub fn since(&self, start: i128, (hole, width): (i128, i128)) -> Vec<u8> {
        let bytes = self.bytes.iter().zip(self.base as i128..).filter(|(_, at)| *at >= start);
        bytes.map(|(&byte, at)| if (hole..hole + width).contains(&at) { 0 } else { byte }).collect()
    }
}

impl Walk<'_> {
    /// What `remaining()` is taken to be.
    pub(super) fn remaining(&self) -> i128 {
        self.space.room().unwrap_or_else(|| self.free_length(0) * 8) as i128
    }

    pub(super) fn within(&mut self, within: &Within) -> Option<()> {
        let size = match &within.size {
            Some(Length::Exact(size)) => Some(self.eval(&size.value)),
            Some(Length::Prefix(wire)) => Some(self.prefix(*wire)),
            _ => None,
        };
        let start = self.space.position();
        match &within.codec {
            None => {
                let end =
                    size.as_ref().map_or(self.space.end, |size| self.fixed(size).map(|size| start + size));
                let outer = mem::replace(&mut self.space.end, end);
                self.block(&within.body)?;
                self.space.end = outer;
            }
            Some(codec) if codec.is_piece() => return self.piece(size),
            Some(codec) if codec.is_joined() => self.join(&within.body)?,
            Some(codec) => {
                let plain_size = codec.size.as_ref().map(|size| self.eval(&size.value));
                let end = plain_size.as_ref().and_then(|size| self.fixed(size));
                let outer = mem::replace(&mut self.space, Space { end, ..Space::default() });
                self.block(&within.body)?;
                let plain = self.finish_space()?;
                self.space = outer;
                let packed = self.encode(&codec.kind, &plain)?;
                self.space.bytes.extend(packed);
                if let Some(size) = plain_size {
                    self.wish(&size, Datum::Int(plain.len() as i128), Urgency::Exact);
                }
            }
        }
        if let Some(size) = size {
            self.wish(&size, Datum::Int((self.space.position() - start) as i128), Urgency::Exact);
        }
        Some(())
    }

    fn encode(&mut self, codec: &CodecKind, plain: &[u8]) -> Option<Vec<u8>> {
        match codec {
            CodecKind::Builtin(name) => {
                let encode = || sniff_runtime::codec::by_name(name)?.encode(plain).ok();
                self.packed.entry((name, plain.to_vec())).or_insert_with(encode).clone()
            }
            CodecKind::Transform(signature, arguments) => {
                let constant = |argument: &Expr| {
                    if let Expr::Const(value) = argument { Some(value.into()) } else { None }
                };
                let arguments: Vec<_> = arguments.iter().map(constant).collect::<Option<_>>()?;
                sniff_runtime::codec::Codec::encode(&sniff_engine::codec(*signature, &arguments)?, plain).ok()
            }
            CodecKind::Extern(..) => None,
        }
    }

    /// Leaves room for a piece.
    fn piece(&mut self, size: Option<Known>) -> Option<()> {
        let length = match &size {
            Some(size) => self.count(size, 0)?,
            None => self.space.room().unwrap_or_else(|| self.free_length(0)),
        };
        self.step(length / 8)?;
        let start = self.space.bytes.len();
        self.space.bytes.resize(start + length, 0);
        self.pieces.push((start..start + length, size));
        Some(())
    }

    /// Makes the content of the pieces, and wishes the first to make up for any difference in size.
    fn join(&mut self, body: &Block) -> Option<()> {
        let pieces = mem::take(&mut self.pieces);
        let room: usize = pieces.iter().map(|(range, _)| range.len()).sum();
        let outer = mem::replace(&mut self.space, Space { end: Some(room), ..Space::default() });
        self.block(body)?;
        let content = self.finish_space()?;
        self.space = outer;
        if let Some((first, Some(size))) = pieces.first().filter(|_| content.len() != room) {
            self.wish(
                size,
                Datum::Int((first.len() + content.len()).saturating_sub(room) as i128),
                Urgency::Exact,
            );
        }
        for (index, byte) in pieces.into_iter().flat_map(|(range, _)| range).zip(content) {
            *self.space.bytes.get_mut(index)? = byte;
        }
        Some(())
    }

    /// A size that the content must follow, since it cannot follow the content.
    fn fixed(&self, size: &Known) -> Option<usize> {
        let follows =
            self.may_wish(size, Urgency::Exact) && size.source.is_some_and(|source| source.scale.abs() == 1);
        (!follows).then(|| size.int().clamp(0, FARTHEST) as usize)
    }

    pub(super) fn at(&mut self, at: &At) -> Option<()> {
        let offset = match &at.position {
            Position::Offset(offset) => Some(self.eval(&offset.value)),
            Position::Last(_) => None,
        };
        let base = offset.as_ref().map_or(0, |offset| offset.int().clamp(0, FARTHEST) as usize);
        let outer = (
            mem::replace(&mut self.space.base, base),
            mem::take(&mut self.space.bytes),
            self.space.end.take(),
        );
        let inside =
            at.inside.as_ref().map(|inside| self.eval(&inside.bounds[0]).int().clamp(0, FARTHEST) as usize);
        let slot = self.space.placed.len();
        self.block(&at.body)?;
        let bytes = mem::take(&mut self.space.bytes);
        (self.space.base, self.space.bytes, self.space.end) = outer;
        self.space
            .placed
            .insert(slot, Placed { key: self.key, offset, bytes, runs_to_next: at.length.is_some(), inside });
        Some(())
    }

    /// Lays the placed blocks out behind the rest, in any order and with gaps, and returns all the bytes.
    pub(super) fn finish_space(&mut self) -> Option<Vec<u8>> {
        let (mut file, mut placed) = (mem::take(&mut self.space.bytes), mem::take(&mut self.space.placed));
        let (main, outer, mut dice) = (file.len(), self.key, self.dice("layout"));
        let is_untidy = self.recipe.most > 0 && dice.bool();
        if is_untidy {
            placed.sort_by_key(|block| block.key);
        }
        placed.sort_by_key(|block| (block.inside, block.offset.is_none(), block.runs_to_next));
        let mut filled = (None, 0);
        for block in &placed {
            self.key = block.key;
            let gap = if is_untidy && !block.runs_to_next { self.dice("gap").usize(..3) } else { 0 };
            let free = block
                .inside
                .map_or(file.len(), |start| if filled.0 == block.inside { filled.1 } else { start });
            let start = block.offset.as_ref().map_or(Some(free), |offset| self.place(offset, free + gap))?;
            filled = (block.inside, start + block.bytes.len());
            let filler = || if is_untidy { dice.u8(..) } else { 0 };
            file.resize_with(file.len().max(start + block.bytes.len()), filler);
            let overlap = if block.inside.is_some() { 0 } else { main.saturating_sub(start) };
            block
                .bytes
                .iter()
                .enumerate()
                .skip(overlap)
                .for_each(|(index, &byte)| file[start + index] = byte);
        }
        self.key = outer;
        Some(file)
    }

    /// Wishes an offset to the first place from `free` on that it can name.
    fn place(&mut self, offset: &Known, free: usize) -> Option<usize> {
        let reachable =
            |&at: &usize| offset.source.and_then(|source| solve(source, offset.int(), at as i128)).is_some();
        let start = (free..free + 64)
            .find(reachable)
            .filter(|&at| self.wish(offset, Datum::Int(at as i128), Urgency::Exact));
        start.or_else(|| (0..FARTHEST).contains(&offset.int()).then(|| offset.int() as usize))
    }

    pub(super) fn bits(&mut self, bits: &Bits) -> Option<()> {
        self.space.bits = (bits.lsb, Vec::new());
        self.block(&bits.body)?;
        let (mut stream, mut dice) = (mem::take(&mut self.space.bits.1), self.dice("padding"));
        let is_untidy = self.recipe.most > 0 && dice.bool();
        stream.resize_with(stream.len().next_multiple_of(8), || is_untidy && dice.bool());
        let byte = |chunk: &[bool]| chunk.iter().fold(0u8, |byte, &bit| byte << 1 | u8::from(bit));
        let mut bytes: Vec<u8> =
            stream.chunks(8).map(byte).map(|b| if bits.lsb { b.reverse_bits() } else { b }).collect();
        if bits.container.is_some_and(|container| self.format(container).order == Order::of(bits.lsb)) {
            bytes.reverse();
        }
        self.space.bytes.extend(bytes);
        Some(())
    }

    pub(super) fn pool(&mut self) {
        self.space.bytes.resize(self.space.bytes.len() + self.space.room().unwrap_or(POOL_SIZE), 0);
    }

    pub(super) fn unread(&mut self, count: Option<&Expr>) -> Option<()> {
        let count = count.map(|count| self.eval(count)).unwrap_or_default();
        let count = self.count(&count, 0)?;
        self.step(count / 8)?;
        self.space.bytes.extend(std::iter::repeat_n(0, count));
        Some(())
    }

    pub(super) fn align(&mut self, to: &Expr, fill: u8) -> Option<()> {
        let to = self.eval(to);
        let (to, position) = (self.count(&to, 1)?, self.space.position());
        let padding = position.checked_next_multiple_of(to)? - position;
        self.step(padding / 8)?;
        let mut dice = self.dice("padding");
        let is_untidy = self.recipe.most > 0 && dice.u8(..3) == 0;
        self.space.bytes.extend((0..padding).map(|_| if is_untidy { dice.u8(..) } else { fill }));
        Some(())
    }
}
