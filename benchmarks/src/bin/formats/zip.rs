//! ZIP, beside the `zip` crate. Both decode each entry and check its CRC.

use std::io::{Cursor, Read, Write};

use sniff_runtime::SniffBlock;
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::timing::{self, Contender};
use crate::{ENTRIES, Job};

mod generated {
    sniff_runtime::spec!("../formats/zip.sniff");
}

const SNIFF: Contender = contender!("sniff", generated::Zip::from_bytes, generated::Zip::to_bytes);
const EDITOR: Contender = editor!(generated::Zip, |zip| zip.entries[5].data);

pub const STORED: Job = Job {
    name: "stored ZIP",
    input: || input(CompressionMethod::Stored),
    contenders: [
        contender!("`zip`", read, |files: &Files| write(files, CompressionMethod::Stored)),
        SNIFF,
        EDITOR,
    ],
};

pub const DEFLATED: Job = Job {
    name: "deflated ZIP",
    input: || input(CompressionMethod::Deflated),
    contenders: [
        Contender {
            name: "`zip`, copying raw",
            run: |input| {
                [timing::timed(|| read(input).unwrap()).1, timing::timed(|| copy(input).unwrap()).1].map(Some)
            },
        },
        SNIFF,
        EDITOR,
    ],
};

type Files = Vec<(String, Vec<u8>)>;

fn input(method: CompressionMethod) -> Vec<u8> {
    write(&(0..ENTRIES).map(|entry| (crate::name(entry), crate::content(entry))).collect(), method).unwrap()
}

fn read(bytes: &[u8]) -> ZipResult<Files> {
    let mut archive = ZipArchive::new(Cursor::new(bytes))?;
    let entries = (0..archive.len()).map(|index| {
        let (mut file, mut data) = (archive.by_index(index)?, Vec::new());
        file.read_to_end(&mut data)?;
        Ok((file.name()?.into_owned(), data))
    });
    entries.collect()
}

fn write(files: &Files, method: CompressionMethod) -> ZipResult<Vec<u8>> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, data) in files {
        writer.start_file(name, SimpleFileOptions::default().compression_method(method))?;
        writer.write_all(data)?;
    }
    Ok(writer.finish()?.into_inner())
}

fn copy(bytes: &[u8]) -> ZipResult<Vec<u8>> {
    let (mut archive, mut writer) =
        (ZipArchive::new(Cursor::new(bytes))?, ZipWriter::new(Cursor::new(Vec::new())));
    for index in 0..archive.len() {
        writer.raw_copy_file(archive.by_index_raw(index)?)?;
    }
    Ok(writer.finish()?.into_inner())
}
