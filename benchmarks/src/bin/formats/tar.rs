//! tar, beside the `tar` crate. Both check each header's sum, parse its fields and borrow the data.

use std::io::{Cursor, Result};
use std::path::PathBuf;

use sniff_runtime::SniffBlock;
use tar::{Archive, Builder, EntryType, Header};

use crate::timing::{self, Contender};
use crate::{ENTRIES, Job};

mod generated {
    sniff_runtime::spec!("../formats/tar.sniff");
}

pub const JOB: Job = Job {
    name: "tar",
    input,
    contenders: [
        contender!("`tar`", read, write),
        contender!("sniff", generated::Tar::from_bytes, generated::Tar::to_bytes),
        editor!(generated::Tar, |tar| tar.members[5].data),
    ],
};

struct Member<'a> {
    path: PathBuf,
    kind: EntryType,
    mode: u32,
    /// The user, the group and the time.
    numbers: [u64; 3],
    data: &'a [u8],
}

fn input() -> Vec<u8> {
    let contents: Vec<_> = (0..ENTRIES).map(crate::content).collect();
    let members = contents.iter().enumerate().map(|(entry, data)| Member {
        path: crate::name(entry).into(),
        kind: EntryType::Regular,
        mode: 0o644,
        numbers: [1000, 1000, 1_700_000_000],
        data,
    });
    write(&members.collect::<Vec<_>>()).unwrap()
}

fn read(bytes: &[u8]) -> Result<Vec<Member<'_>>> {
    let mut archive = Archive::new(Cursor::new(bytes));
    let members = archive.entries_with_seek()?.map(|entry| {
        let entry = entry?;
        let header = entry.header();
        Ok(Member {
            path: entry.path()?.into_owned(),
            kind: header.entry_type(),
            mode: header.mode()?,
            numbers: [header.uid()?, header.gid()?, header.mtime()?],
            data: &bytes[entry.raw_file_position() as usize..][..entry.size() as usize],
        })
    });
    members.collect()
}

fn write(members: &[Member<'_>]) -> Result<Vec<u8>> {
    let mut builder = Builder::new(Vec::new());
    for &Member { ref path, kind, mode, numbers: [user, group, time], data } in members {
        let mut header = Header::new_ustar();
        header.set_entry_type(kind);
        header.set_mode(mode);
        header.set_uid(user);
        header.set_gid(group);
        header.set_mtime(time);
        header.set_size(data.len() as u64);
        builder.append_data(&mut header, path, data)?;
    }
    builder.into_inner()
}
