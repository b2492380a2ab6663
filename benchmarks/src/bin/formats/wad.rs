//! WAD, beside code that borrows each lump, and keeps nothing of where it was.

use sniff_runtime::SniffBlock;

use crate::timing::{self, Contender};
use crate::{ENTRIES, Job};

mod generated {
    sniff_runtime::spec!("../formats/wad.sniff");
}

pub const JOB: Job = Job {
    name: "WAD",
    input,
    contenders: [
        contender!("by hand", read, write),
        contender!("sniff", generated::Wad::from_bytes, generated::Wad::to_bytes),
        editor!(generated::Wad, |wad| wad.lumps[5].data),
    ],
};

/// A name and its data.
type Lump<'a> = (&'a [u8], &'a [u8]);

fn input() -> Vec<u8> {
    let files: Vec<_> = (0..ENTRIES).map(|entry| (crate::name(entry), crate::content(entry))).collect();
    write(&files.iter().map(|(name, data)| (name.as_bytes(), &data[..])).collect::<Vec<_>>()).unwrap()
}

fn read(bytes: &[u8]) -> Option<Vec<Lump<'_>>> {
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let lump = |at| Some((bytes.get(at + 8..at + 16)?, bytes.get(word(at)?..word(at)? + word(at + 4)?)?));
    let directory = word(8)?;
    (0..word(4)?).map(|index| lump(directory + 16 * index)).collect()
}

fn write(lumps: &[Lump<'_>]) -> Option<Vec<u8>> {
    let word = |number: usize| u32::try_from(number).ok().map(u32::to_le_bytes);
    let (mut out, mut directory) = (b"PWAD\0\0\0\0\0\0\0\0".to_vec(), Vec::new());
    for (name, data) in lumps {
        directory.extend(word(out.len())?);
        directory.extend(word(data.len())?);
        directory.extend(*name);
        out.extend(*data);
    }
    let header = [word(lumps.len())?, word(out.len())?];
    out[4..12].copy_from_slice(header.as_flattened());
    out.extend(directory);
    Some(out)
}
