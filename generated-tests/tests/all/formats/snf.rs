#[path = "../../../examples/snf/samples.rs"]
mod samples;
#[path = "../../../examples/snf/seek.rs"]
mod seek;
#[path = "../../../examples/snf/stream.rs"]
mod stream;

use std::io::{self, Cursor, Read, Seek, SeekFrom};

use generated_tests::snf::{
    BlockMapResource, BlockMapResourceContent, MapPart, MapPartContent, Snf, SnfBlock, lazy,
};
use samples::SECOND;
use sniff_runtime::lazy::Open;
use sniff_runtime::{ErrorKind, SniffBlock};

use super::format_of;

fn u64_at(bytes: &[u8], at: usize) -> u64 {
    u64::from_le_bytes(bytes[at..at + 8].try_into().unwrap())
}

#[test]
fn each_kind_is_built_from_nothing_and_reads_back() {
    let format = format_of!(snf::Snf);
    for (file, magic) in [(samples::map(), b"SNFM"), (samples::bot(), b"SNFB"), (samples::demo(), b"SNFD")] {
        let (bytes, count) = (file.to_bytes().unwrap(), file.blocks.len() as u64);
        assert_eq!(Snf::from_bytes(&bytes).unwrap(), file);
        assert!(bytes.starts_with(magic));
        assert_eq!([u64_at(&bytes, 32), u64_at(&bytes, 40)], [count, 40 + 8 * count]);
        assert_eq!(u64_at(&bytes, 8), u64_at(&bytes, 48), "priming ends where block 1 starts");
        format.dump(&bytes);
    }
}

#[test]
fn an_edit_moves_the_blocks_and_the_priming_bytes() {
    let bytes = samples::map().to_bytes().unwrap();
    let mut map = Snf::from_bytes(&bytes).unwrap();
    let SnfBlock::MapHeader(header) = &mut map.blocks[0] else { panic!("block 0 is the header") };
    header.parent_node.push(1);
    let written = map.to_bytes().unwrap();
    assert_eq!([8, 48, 56].map(|at| u64_at(&written, at)), [8, 48, 56].map(|at| u64_at(&bytes, at) + 8));
    let edit =
        |json: &mut serde_json::Value| json["blocks"][0]["map_header"]["parent_node"] = vec![0, 1].into();
    assert_eq!(format_of!(snf::Snf).edited(&bytes, edit), [written.clone(), written]);
}

#[test]
fn blocks_that_disagree_with_the_header_are_refused() {
    let mut bot = samples::bot();
    bot.blocks.pop();
    assert_eq!(bot.to_bytes().unwrap_err().path(), "blocks[0].bot_header.time");
    bot.blocks = samples::map().blocks;
    assert_eq!(bot.to_bytes().unwrap_err().path(), "blocks[0]");
}

#[test]
fn a_prefix_reads_only_if_it_ends_between_the_last_instructions() {
    let format = format_of!(snf::Snf);
    assert!(!format.prefixes(&samples::map().to_bytes().unwrap()).contains(&None));
    let failures = format.prefixes(&samples::demo().to_bytes().unwrap());
    assert_eq!(failures.iter().filter(|kind| kind.is_none()).count(), 11);
}

#[test]
fn a_map_is_streamed_after_priming() {
    let mut lines = Vec::new();
    stream::stream(Cursor::new(samples::map().to_bytes().unwrap()), |line| lines.push(line)).unwrap();
    let wanted = [
        "primed by 169 bytes; blocks in space: 1",
        "block 1, bytes 169..323: a resource",
        "block 2, bytes 323..357: a resource",
        "block 3, bytes 357..475: an object",
    ];
    assert_eq!(lines, wanted);
}

#[test]
fn a_bot_is_sought_by_time() {
    let bytes = samples::bot().to_bytes().unwrap();
    for tenths in [0, 7, 10, 25, 39] {
        let state = seek::seek(Cursor::new(&bytes), tenths * SECOND / 10).unwrap();
        assert_eq!((state.angles[0], state.controls), (tenths as i32, 1 << (tenths / 10)));
    }
    assert!(seek::seek(Cursor::new(&bytes), -1).is_err());
}

#[test]
fn a_lazy_error_has_its_place_in_the_file() {
    let mut bytes = samples::bot().to_bytes().unwrap();
    let tag = bytes.len() - 9;
    bytes[tag] = 99;
    let bot = lazy::Snf::open_bytes(&bytes).unwrap();
    let lazy::SnfBlock::BotSegment(segment) = bot.blocks[4].read_from(Cursor::new(&bytes)).unwrap() else {
        panic!("block 4 is a segment")
    };
    let mut items: Vec<_> = segment.instruction.iter().collect();
    let (error, eager) = (items.pop().unwrap().unwrap_err(), Snf::from_bytes(&bytes).unwrap_err());
    assert_eq!(
        (items.len(), error.offset(), error.path()),
        (10, eager.offset(), "instruction[10].instruction.action")
    );

    let cut = bot.blocks[2].decode(&[0; 5]).unwrap_err();
    let needed = bot.blocks[2].size().unwrap() - 5;
    assert_eq!((cut.kind(), cut.path()), (ErrorKind::Incomplete { needed }, "blocks[2]"));
}

/// A map of 2 GiB that exists only where it is read: a table, and then images whose bytes are their block's id.
struct HugeMap {
    table: Vec<u8>,
    position: u64,
    served: usize,
}

const BLOCKS: u64 = 8192;
const BLOCK_SIZE: u64 = 1 << 18;

impl HugeMap {
    fn new() -> Self {
        let first = 40 + 8 * BLOCKS;
        let numbers = [first, 0, 0, BLOCKS].into_iter().chain((0..BLOCKS).map(|id| first + id * BLOCK_SIZE));
        let table = b"SNFM\x01\0\0\0".iter().copied().chain(numbers.flat_map(u64::to_le_bytes)).collect();
        Self { table, position: 0, served: 0 }
    }

    fn size(&self) -> u64 {
        self.table.len() as u64 + BLOCKS * BLOCK_SIZE
    }
}

impl Read for HugeMap {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = buffer.iter_mut().zip(self.position..self.size()).map(|(byte, at)| {
            *byte = match at.checked_sub(self.table.len() as u64) {
                None => self.table[at as usize],
                Some(at) if at % BLOCK_SIZE < 2 => (at % BLOCK_SIZE) as u8,
                Some(at) => (at / BLOCK_SIZE) as u8,
            }
        });
        let count = count.count();
        (self.position, self.served) = (self.position + count as u64, self.served + count);
        Ok(count)
    }
}

impl Seek for HugeMap {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = match to {
            SeekFrom::Start(offset) => offset,
            SeekFrom::End(by) => self.size().saturating_add_signed(by),
            SeekFrom::Current(by) => self.position.saturating_add_signed(by),
        };
        Ok(self.position)
    }
}

#[test]
fn one_block_of_two_gigabytes_costs_under_a_megabyte() {
    for id in [5000, BLOCKS - 1] {
        let mut file = HugeMap::new();
        let block = lazy::Snf::open(&mut file).unwrap().blocks[id as usize].read_from(&mut file).unwrap();
        let content = BlockMapResourceContent::Image(vec![id as u8; BLOCK_SIZE as usize - 2].into());
        assert!(
            block
                == lazy::SnfBlock::MapPart(MapPart {
                    content: MapPartContent::Resource(BlockMapResource { content })
                })
        );
        assert!(file.served < 500_000, "{} bytes", file.served);
    }
}
