//! Streams a map as a client would: first the priming bytes, and then each block by its range.

use std::error::Error;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use generated_tests::snf::{MapPartContent, lazy};
use sniff_runtime::lazy::Open;

/// Stands in for an HTTP request for a range.
fn fetch(server: &mut (impl Read + Seek), range: Range<u64>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    server.seek(SeekFrom::Start(range.start))?;
    server.take(range.end - range.start).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Tells `report` of each block as it arrives.
pub fn stream(mut server: impl Read + Seek, mut report: impl FnMut(String)) -> Result<(), Box<dyn Error>> {
    // The server knows these two, and sends the priming bytes unasked.
    let priming_bytes = lazy::Snf::open(&mut server)?.priming_bytes;
    let file_size = server.seek(SeekFrom::End(0))?;
    let priming = fetch(&mut server, 0..priming_bytes)?;

    let map = lazy::Snf::open_bytes(&priming)?;
    let (first, later) = map.blocks.split_first().ok_or("the file has no blocks")?;
    let in_priming = priming.get(usize::try_from(first.offset())?..).unwrap_or_default();
    let lazy::SnfBlock::MapHeader(header) = first.decode(in_priming)? else {
        return Err("the file is not a map".into());
    };
    report(format!("primed by {priming_bytes} bytes; blocks in space: {}", header.spacial_blocks.len()));

    for (id, block) in (1..).zip(later) {
        let range = block.range(file_size);
        let bytes = fetch(&mut server, range.clone())?;
        let lazy::SnfBlock::MapPart(part) = block.decode(&bytes)? else {
            return Err(format!("block {id} is not a part of a map").into());
        };
        let what = match part.content {
            MapPartContent::Resource(_) => "a resource",
            MapPartContent::Object(_) => "an object",
        };
        report(format!("block {id}, bytes {range:?}: {what}"));
    }
    Ok(())
}
