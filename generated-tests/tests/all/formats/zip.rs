use std::io::{Cursor, Read, Write};

use generated_tests::zip::{Entry, Method, Zip};
use sniff_runtime::checksum::crc32;
use sniff_runtime::{ErrorKind, SniffBlock};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::format_of;

type Files = Vec<(String, Vec<u8>)>;

fn files() -> Files {
    vec![
        ("notes.txt".into(), b"a line of text\n".repeat(20)),
        ("dir/raw".into(), vec![1, 2, 3]),
        ("empty".into(), vec![]),
    ]
}

/// The files with the first renamed and grown.
fn edited_files() -> Files {
    let mut files = files();
    files[0] = ("a much longer name.txt".into(), (0..=255).collect());
    files
}

/// Archives of the `zip` crate: plain and ZIP64, each written with seeking and as a stream.
fn archives() -> Vec<Vec<u8>> {
    fn fill<W: Write + std::io::Seek>(mut writer: ZipWriter<W>, large: bool) -> W {
        writer.set_comment("a comment").unwrap();
        let methods = [CompressionMethod::Deflated, CompressionMethod::Stored, CompressionMethod::Deflated];
        for ((name, content), method) in files().into_iter().zip(methods) {
            writer
                .start_file(name, SimpleFileOptions::default().compression_method(method).large_file(large))
                .unwrap();
            writer.write_all(&content).unwrap();
        }
        writer.finish().unwrap()
    }
    let both = |large| {
        let seeking = fill(ZipWriter::new(Cursor::new(Vec::new())), large).into_inner();
        [seeking, fill(ZipWriter::new_stream(Vec::new()), large).into_inner()]
    };
    [both(false), both(true)].concat()
}

/// What the `zip` crate finds, which verifies each checksum.
fn unzip(bytes: &[u8]) -> Files {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).unwrap();
    let file = |index| {
        let (mut file, mut content) = (archive.by_index(index).unwrap(), Vec::new());
        file.read_to_end(&mut content).unwrap();
        (String::from_utf8(file.name_raw().into()).unwrap(), content)
    };
    (0..ZipArchive::new(Cursor::new(bytes)).unwrap().len()).map(file).collect()
}

fn entry((name, content): (String, Vec<u8>)) -> Entry<'static> {
    Entry {
        name: name.into_bytes().into(),
        data: content.into(),
        method: Method::Deflated,
        date: 0x21,
        ..Entry::default()
    }
}

#[test]
fn an_entry_is_renamed_and_grown_in_rust() {
    for bytes in archives() {
        let mut archive = Zip::from_bytes(&bytes).unwrap();
        let Entry { name, data, .. } = entry(edited_files().remove(0));
        (archive.entries[0].name, archive.entries[0].data) = (name, data);
        assert_eq!(unzip(&archive.to_bytes().unwrap()), edited_files());
    }
}

#[test]
fn an_entry_is_renamed_and_grown_in_json() {
    let (format, (name, content)) = (format_of!(zip::Zip), edited_files().remove(0));
    for bytes in archives() {
        let edited = format.edited(&bytes, |json| {
            assert_eq!(
                (&json["comment"], &json["entries"][0]["name"]),
                (&"a comment".into(), &"notes.txt".into())
            );
            json["entries"][0]["name"] = name.as_str().into();
            json["entries"][0]["data"] = hex::encode(&content).into();
        });
        edited.iter().for_each(|bytes| assert_eq!(unzip(bytes), edited_files()));
    }
}

#[test]
fn a_new_entry_goes_before_the_directory() {
    let bytes = archives().remove(0);
    let (mut archive, mut wanted) = (Zip::from_bytes(&bytes).unwrap(), files());
    wanted.push(("new".into(), b"new".into()));
    archive.entries.push(entry(wanted[3].clone()));
    let written = archive.to_bytes().unwrap();
    assert_eq!(unzip(&written), wanted);
    let directory = ZipArchive::new(Cursor::new(&bytes)).unwrap().central_directory_start() as usize;
    assert_eq!(written[..directory + 4], [&bytes[..directory], b"PK\x03\x04"].concat());
}

#[test]
fn an_archive_is_built_from_nothing() {
    let format = format_of!(zip::Zip);
    for (zip64, wanted) in [(false, vec![]), (false, files()), (true, files())] {
        let mut archive = Zip { entries: wanted.iter().cloned().map(entry).collect(), ..Zip::default() };
        if zip64 {
            archive.zip64 = Some(1);
            archive.directory_offset32 = Some(u32::MAX);
            (archive.entries[1].offset32, archive.entries[2].size32) = (Some(u32::MAX), Some(u32::MAX));
        }
        let bytes = archive.to_bytes().unwrap();
        assert_eq!(unzip(&bytes), wanted);
        assert_eq!(Zip::from_bytes(&bytes).unwrap(), archive);
        format.dump(&bytes);
    }
}

/// An archive of one file, put together from the APPNOTE's records, with its `data` as it is.
#[derive(Default)]
struct Records<'a> {
    method: u8,
    data: &'a [u8],
    descriptor: Vec<u8>,
    /// Whether the central directory has the sizes in a ZIP64 field.
    zip64: bool,
    signature: &'a [u8],
}

/// Numbers in little-endian order, each with its size.
fn numbers(fields: &[(u64, usize)]) -> Vec<u8> {
    fields.iter().flat_map(|&(value, size)| u128::from(value).to_le_bytes().into_iter().take(size)).collect()
}

impl Records<'_> {
    /// The archive's JSON, once both engines have read it and written it back.
    #[track_caller]
    fn read(&self) -> serde_json::Value {
        let (size, streamed) = (self.data.len() as u64, !self.descriptor.is_empty());
        let common =
            numbers(&[(45, 2), (8 * u64::from(streamed), 2), (self.method.into(), 2), (0, 2), (0x21, 2)]);
        let sums = |size| numbers(&[(crc32(self.data), 4), (size, 4), (size, 4)]);
        let local_sums = if streamed { vec![0; 12] } else { sums(size) };
        let local =
            [b"PK\x03\x04", &common[..], &local_sums, b"\x01\0\0\0a", self.data, &self.descriptor].concat();
        let (size32, extra) = match self.zip64 {
            true => (u64::MAX, numbers(&[(1, 2), (16, 2), (size, 8), (size, 8)])),
            false => (size, Vec::new()),
        };
        let lengths = numbers(&[(1, 2), (extra.len() as u64, 2), (0, 14)]);
        let central =
            [b"PK\x01\x02\x2d\0", &common[..], &sums(size32), &lengths, b"a", &extra, self.signature]
                .concat();
        let end =
            numbers(&[(0, 4), (1, 2), (1, 2), (central.len() as u64, 4), (local.len() as u64, 4), (0, 2)]);
        let json = format_of!(zip::Zip).dump(&[&local[..], &central, b"PK\x05\x06", &end].concat());
        assert_eq!(json["entries"][0]["data"], hex::encode(self.data));
        json
    }
}

#[test]
fn the_directory_may_end_in_a_signature() {
    let json = Records { signature: b"PK\x05\x05\x02\0hi", ..Records::default() }.read();
    assert_eq!(json["signature"]["data"], "6869");
}

#[test]
fn an_empty_file_needs_no_stream_until_it_is_filled() {
    let mut json = Records { method: 8, ..Records::default() }.read();
    json["entries"][0]["data"] = "6869".into();
    assert_eq!(unzip(&format_of!(zip::Zip).pack(&json).unwrap()), [("a".into(), b"hi".into())]);
}

#[test]
fn each_form_of_descriptor_is_read() {
    const SIGNATURE: u64 = 0x0807_4b50;
    let ambiguous = b"\xac\x0a\x7a\xd5";
    assert_eq!(crc32(ambiguous), SIGNATURE);
    for data in [b"four", ambiguous] {
        for signature_size in [4, 0] {
            for (zip64, width) in [(false, 4), (true, 4), (true, 8)] {
                let descriptor =
                    numbers(&[(SIGNATURE, signature_size), (crc32(data), 4), (4, width), (4, width)]);
                let json = Records { data, descriptor, zip64, ..Records::default() }.read();
                let archive: Zip = serde_json::from_value(json).unwrap();
                let note = archive._layout.file_note().unwrap();
                assert_eq!(sniff_runtime::__private::gaps_of(note), [], "all of the descriptor is read");
            }
        }
    }
}

#[test]
fn a_large_entry_has_both_local_sizes_in_its_zip64_field() {
    let format = format_of!(zip::Zip);
    let small = Zip { entries: vec![entry(files().remove(1))], ..Zip::default() }.to_bytes().unwrap();
    let edited = format.edited(&small, |json| {
        let changes = serde_json::json!({
            "method": "Xz", "opaque_crc": 0, "size32": u32::MAX, "size": 5_u64 << 30,
        });
        json["entries"][0].as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    });
    for bytes in edited {
        assert_eq!(bytes[18..26], [0xff; 8]);
        assert_eq!(bytes[37..49], numbers(&[(1, 2), (16, 2), (5 << 30, 8)]));
    }
}

#[test]
fn a_name_outside_ascii_is_marked_as_utf8() {
    let bytes = archives().remove(0);
    let mut archive = Zip::from_bytes(&bytes).unwrap();
    archive.entries[0].name = "é.txt".into();
    let edited = archive.to_bytes().unwrap();
    assert_eq!((bytes[7] & 8, edited[7] & 8), (0, 8));
    assert!(ZipArchive::new(Cursor::new(edited)).unwrap().by_name("é.txt").is_ok());
}

#[test]
fn a_copied_entry_gets_its_own_bytes() {
    let bytes = archives().remove(0);
    let mut archive = Zip::from_bytes(&bytes).unwrap();
    archive.entries.push(archive.entries[1].clone());
    assert_eq!(archive.to_bytes().unwrap().windows(4).filter(|window| window == b"PK\x03\x04").count(), 4);
}

#[test]
fn zip64_records_that_are_new_follow_the_directory() {
    let bytes = archives().remove(0);
    let archive = Zip { zip64: Some(1), ..Zip::from_bytes(&bytes).unwrap() };
    let (written, directory_end) =
        (archive.to_bytes().unwrap(), bytes.windows(4).rposition(|w| w == b"PK\x05\x06"));
    assert!(written[directory_end.unwrap()..].starts_with(b"PK\x06\x06"));
    assert_eq!((written.len(), unzip(&written)), (bytes.len() + 76, files()));
}

#[test]
fn offsets_go_on_counting_from_the_end_of_a_stub() {
    for plain in archives() {
        let bytes = [b"JM\x01\0", &plain[..]].concat();
        let [mut with, mut without] = [&bytes, &plain].map(|bytes| Zip::from_bytes(bytes).unwrap());
        assert_eq!(with.stub.as_deref(), Some(&bytes[..4]));
        for archive in [&mut with, &mut without] {
            archive.entries[0].data.to_mut().extend(0..=255);
            archive.entries.remove(1);
        }
        assert_eq!(with.to_bytes().unwrap(), [&bytes[..4], &without.to_bytes().unwrap()].concat());
    }
}

#[test]
fn a_damaged_entry_is_refused() {
    let mut bytes = archives().remove(0);
    let raw = bytes.windows(3).position(|window| window == [1, 2, 3]).unwrap();
    bytes[raw] = 0;
    let error = Zip::from_bytes(&bytes).unwrap_err();
    assert_eq!((error.kind(), error.path()), (ErrorKind::Invalid, "entries[1].crc"));
}

#[test]
fn a_prefix_fails_unless_it_lacks_only_some_of_the_comment() {
    let bytes = archives().remove(3);
    let reads = format_of!(zip::Zip).prefixes(&bytes).into_iter().map(|failure| failure.is_none());
    assert!(reads.eq((0..bytes.len()).map(|end| end >= bytes.len() - "a comment".len())));
}
