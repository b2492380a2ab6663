//! Reading `piece` and `through joined`.

use alloc::vec::Vec;

use super::Reader;
use crate::Result;
use crate::budget::STEP_COST;
use crate::layout::NoteSink;

/// A piece that waits to be joined.
pub(super) struct Piece {
    bytes: Vec<u8>,
    /// Its offset in the file.
    at: u64,
    is_first: bool,
}

impl Reader<'_, '_> {
    /// Sets bytes aside. Unless their content has `started`, they are its first.
    pub(super) fn piece(&mut self, size: usize, started: bool) -> Result<()> {
        let (at, bytes) = (self.packed_at.unwrap_or(self.position()), self.take(size)?);
        self.charge(size + 4 * STEP_COST)?;
        self.state.rare().pieces.push(Piece { bytes: bytes.to_vec(), at, is_first: !started });
        Ok(())
    }

    /// The content of the latest pieces, and where it starts in the file. Their sizes are kept.
    pub(super) fn join(&mut self, started: bool, sink: NoteSink<'_>) -> (Vec<u8>, u64) {
        let all = &mut self.state.rare().pieces;
        let first = all.iter().rposition(|piece| piece.is_first).filter(|_| started).unwrap_or(all.len());
        let pieces = all.split_off(first);
        let sizes: Vec<_> = pieces.iter().map(|piece| piece.bytes.len()).collect();
        sink.keep(&sizes.iter().map(|&size| size as i128).collect::<Vec<_>>(), &[]);
        let mut content = Vec::with_capacity(sizes.iter().sum());
        pieces.iter().for_each(|piece| content.extend_from_slice(&piece.bytes));
        let here = self.packed_at.unwrap_or(self.position());
        (content, pieces.first().map_or(here, |piece| piece.at))
    }
}
