//! A file of a shipped format. What reads is written back identically, and both engines agree.
#![no_main]

use serde::Serialize;
use sniff_fuzz::{FORMAT, SUBJECT, interpreter, is_limit, limits, lossless};
use sniff_runtime::{ErrorKind, SniffBlock};

fn compare<'a, T: SniffBlock<'a, Context = ()> + Serialize>(bytes: &'a [u8]) {
    let interpreter = interpreter(&FORMAT).unwrap();
    match (lossless(&interpreter, bytes), T::from_bytes_with(bytes, &(), limits())) {
        // Their values differ in size, so they reach the budget at different places.
        (Err(failure), _) if is_limit(&failure) => {}
        (_, Err(error)) if error.kind() == ErrorKind::Limit => {}
        (Ok(interpreted), Ok(generated)) => {
            let json = serde_json::to_string(&interpreter.to_json(&interpreted)).unwrap();
            assert_eq!(serde_json::to_string(&generated).unwrap(), json);
            assert!(generated.to_bytes().unwrap() == bytes, "the bytes differ");
        }
        (interpreted, generated) => assert_eq!(
            interpreted.err().map(|failure| failure.to_string()),
            generated.err().map(|error| error.to_string())
        ),
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match SUBJECT.as_str() {
    "abx" => compare::<generated_tests::abx::Abx>(bytes),
    "ar" => compare::<generated_tests::ar::Ar>(bytes),
    "cpio" => compare::<generated_tests::cpio::Cpio>(bytes),
    "elf" => compare::<generated_tests::elf::Elf>(bytes),
    "gbx" => compare::<generated_tests::gbx::Gbx>(bytes),
    "gif" => compare::<generated_tests::gif::Gif>(bytes),
    "git_index" => compare::<generated_tests::git_index::GitIndex>(bytes),
    "git_pack" => compare::<generated_tests::git_pack::GitPack>(bytes),
    "glb" => compare::<generated_tests::glb::Glb>(bytes),
    "java_class" => compare::<generated_tests::java_class::JavaClass>(bytes),
    "midi" => compare::<generated_tests::midi::Midi>(bytes),
    "mp4" => compare::<generated_tests::mp4::Mp4>(bytes),
    "ogg" => compare::<generated_tests::ogg::Ogg>(bytes),
    "pcap" => compare::<generated_tests::pcap::Pcap>(bytes),
    "png" => compare::<generated_tests::png::Png>(bytes),
    "snf" => compare::<generated_tests::snf::Snf>(bytes),
    "tar" => compare::<generated_tests::tar::Tar>(bytes),
    "tiff" => compare::<generated_tests::tiff::Tiff>(bytes),
    "ttf" => compare::<generated_tests::ttf::Ttf>(bytes),
    "wad" => compare::<generated_tests::wad::Wad>(bytes),
    "wav" => compare::<generated_tests::wav::Wav>(bytes),
    "zip" => compare::<generated_tests::zip::Zip>(bytes),
    other => panic!("`{other}` is not listed here"),
});
