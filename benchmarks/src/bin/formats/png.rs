//! PNG as its chunks, beside code that borrows each and checks it with `crc32fast`.

use sniff_runtime::SniffBlock;

use crate::Job;
use crate::timing::{self, Contender};

mod generated {
    sniff_runtime::spec!("../formats/png.sniff");
}

pub const JOB: Job = Job {
    name: "PNG",
    input,
    contenders: [
        contender!("by hand", read, write),
        contender!("sniff", generated::Png::from_bytes, generated::Png::to_bytes),
        editor!(generated::Png, |png| match &mut png.chunk[5] {
            generated::PngBody::ImageData(data) => data,
            _ => unreachable!(),
        }),
    ],
};

const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

/// A kind and its data.
type Chunk<'a> = (&'a [u8], &'a [u8]);

/// 1,500 chunks of 8 KiB, the size that libpng writes.
fn input() -> Vec<u8> {
    let pixels: Vec<_> = (0..8192).map(|index| (index * 7) as u8).collect();
    let mut chunks: Vec<Chunk<'_>> = vec![(b"IHDR", b"\0\0\0\x01\0\0\0\x01\x08\0\0\0\0")];
    chunks.extend([(&b"IDAT"[..], &pixels[..]); 1500]);
    chunks.push((b"IEND", b""));
    write(&chunks).unwrap()
}

fn read(bytes: &[u8]) -> Option<Vec<Chunk<'_>>> {
    let (mut rest, mut chunks) = (bytes.strip_prefix(SIGNATURE)?, Vec::new());
    while let Some((length, tail)) = rest.split_first_chunk() {
        let (body, tail) = tail.split_at_checked(u32::from_be_bytes(*length) as usize + 4)?;
        let (crc, tail) = tail.split_first_chunk()?;
        (crc32fast::hash(body) == u32::from_be_bytes(*crc)).then_some(())?;
        chunks.push(body.split_at(4));
        rest = tail;
    }
    Some(chunks)
}

fn write(chunks: &[Chunk<'_>]) -> Option<Vec<u8>> {
    let mut out = SIGNATURE.to_vec();
    for (kind, data) in chunks {
        out.extend(u32::try_from(data.len()).ok()?.to_be_bytes());
        let start = out.len();
        out.extend(*kind);
        out.extend(*data);
        out.extend(crc32fast::hash(&out[start..]).to_be_bytes());
    }
    Some(out)
}
