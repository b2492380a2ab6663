//! `sniff export`. `.ci/checks/export` has Kaitai's own compiler judge the result.

use crate::support::Folder;

#[test]
fn sniff_reads_its_own_export_alike() {
    let spec = "endian big\nb\"AB\"\nu8 version\nif version >= 2: u32 cost = 0xFACADE01\nLap laps[u8]
Lap { cstring driver; if version >= 2 { i16 time } }";
    let folder = Folder::with_spec(spec);
    folder.put("x.bin", b"AB\x02\xfa\xca\xde\x01\x01Ada\0\xff\xfe");
    assert_eq!(folder.sniff("export a.sniff -o a.ksy").succeeds().stderr, "");
    for (path, value) in [("laps[0].driver", "\"Ada\""), ("laps[0].time", "-2")] {
        assert_eq!(folder.sniff(&format!("dump a.ksy x.bin {path} --json")).succeeds().text().trim(), value);
    }
}

#[test]
fn what_is_left_out_is_named_at_its_line() {
    let folder = Folder::with_spec("u8 before\nwithin u8 through zstd: cstring text\nu8 after");
    let outcome = folder.sniff("export a.sniff").exits(0, &["W004", "`zstd`", "a.sniff:2:"]);
    assert!(outcome.text().contains("id: text_bytes") && outcome.text().contains("id: after"));
}

#[test]
fn a_ksy_file_is_its_own_export() {
    let ksy = "meta: { id: a } # kept\nseq: [{ id: size, type: u1 }]\n";
    assert_eq!(Folder::new().put("a.ksy", ksy).sniff("export a.ksy").succeeds().text(), ksy);
}
