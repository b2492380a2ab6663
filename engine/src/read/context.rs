//! What expressions and actions ask of the reader.

use sniff_runtime::__private::ops::Fault;
use sniff_runtime::__private::{Tables, functions};
use sniff_runtime::{Reader, Result};
use sniff_spec::ir::{Checksum, Lookahead, Note, StatementId};

use super::Reading;
use crate::Value;
use crate::eval::Engine;
use crate::frame::Frames;

impl<'s, 'a, 'b> Engine<'s, Reader<'a, 'b>> for Reading<'s> {
    #[inline]
    fn frames(&mut self) -> &mut Frames<'s> {
        &mut self.frames
    }

    #[inline]
    fn calc<T: Default>(r: &Reader<'a, 'b>, result: Result<T, Fault>) -> Result<T> {
        r.calc(result)
    }

    fn position(r: &Reader<'a, 'b>) -> u64 {
        r.position()
    }

    fn space(r: &Reader<'a, 'b>) -> Vec<u8> {
        r.space().to_vec()
    }

    fn tables<'r>(r: &'r mut Reader<'a, 'b>) -> &'r mut Tables {
        r.tables()
    }

    fn claim(r: &mut Reader<'a, 'b>, table: &str, key: i128) -> bool {
        r.claim(table, key)
    }

    fn new_key(r: &mut Reader<'a, 'b>, table: &str) -> i128 {
        r.new_key(table)
    }

    fn checksum(r: &Reader<'a, 'b>, start: u64, hole: Option<(u64, u64)>, kind: &Checksum) -> Option<Value> {
        r.checksum(start, hole, |bytes| crate::checksum(kind, bytes))
    }

    #[inline]
    fn resolve(&self, _: &Reader<'a, 'b>, value: Value) -> Value {
        value
    }

    fn look(&mut self, r: &mut Reader<'a, 'b>, look: Lookahead, note: Option<Note>) -> Result<i128> {
        let found = match look {
            Lookahead::Peek(wire, skip) => r.peek_past(skip.into(), self.frames.format(wire))?,
            Lookahead::Alignment(choices) => {
                functions::alignment(r.position() + r.remaining() as u64, choices)
            }
            Lookahead::Remaining => r.remaining() as i128,
        };
        self.frames.looks += 1;
        self.seed(note, found);
        Ok(found)
    }

    fn settle(&mut self, r: &mut Reader<'a, 'b>, field: StatementId) -> Result<()> {
        self.settle_field(r, field)
    }

    fn push(r: &mut Reader<'a, 'b>, list: &mut Vec<Value>, item: Value) -> Result<()> {
        r.push(list, item)
    }

    fn push_byte(r: &mut Reader<'a, 'b>, list: &mut Vec<u8>, byte: u8) -> Result<()> {
        r.push(list, byte)
    }
}
