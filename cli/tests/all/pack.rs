//! `sniff pack`, and the JSON that it shares with `dump`.

use serde_json::json;

use crate::support::{Folder, bytes};

const SPEC: &str = "endian big
enum Mode: u8 { Race, Platform }
Mode mode
Item items[u8]
Item:
    i8 pair[2]
    u8 tag
    match tag as action:
        0 as idle {}
        1: byte key[1]
";

#[test]
fn keys_come_in_any_order_and_any_dress() {
    let text = "\u{FEFF}{\r\n\t\"items\": [{\"action\": {\"key\": \"AB\"}, \"pair\": [-1, 2]}], \"mode\": 1}";
    let outcome = Folder::with_spec(SPEC).sniff_fed("pack a.sniff - -o -", text).succeeds();
    assert_eq!(outcome.stdout, bytes("01 01 ff02 01 ab"));
}

#[test]
fn a_bad_value_is_refused_with_its_path() {
    let folder = Folder::with_spec(SPEC);
    let refuses = |text: &str, said: &[&str]| {
        folder.put("a.json", text).put("a.bin", "before");
        folder.sniff("pack a.sniff a.json -o a.bin").exits(1, said);
        assert_eq!(folder.get("a.bin"), b"before");
    };
    for (item, said) in [
        (r#""pair": [1, 128], "action": "idle""#, ["`items[0].pair[1]`", "128 does not fit `i8`"]),
        (r#""pair": [1, 1.5], "action": "idle""#, ["`items[0].pair[1]`", "1.5"]),
        (r#""pair": [1, "1"], "action": "idle""#, ["`items[0].pair[1]`", "string"]),
        (r#""pair": [1], "action": "idle""#, ["`items[0].pair`", "wanted 2 items, found 1"]),
        (r#""pair": null, "action": "idle""#, ["`items[0].pair`", "null"]),
        (r#""pair": [1, 2]"#, ["`items[0].action`", "missing"]),
        (r#""pair": [1, 2], "pair": [1, 2]"#, ["`items[0].pair`", "twice"]),
        (r#""pari": [1, 2]"#, ["`items[0]`", "`pari`; did you mean `pair`?"]),
        (r#""tag": 0"#, ["`items[0]`", "unknown key `tag`"]),
        (r#""action": "idel""#, ["`items[0].action`", "did you mean `idle`?"]),
        (r#""action": "key""#, ["`items[0].action`", "holds a value"]),
        (r#""action": {}"#, ["`items[0].action`", "one arm"]),
        (r#""action": {"key": "ab", "idle": null}"#, ["`items[0].action`", "one arm"]),
        (r#""action": {"key": "abcd"}"#, ["`items[0].action.key`", "found 2"]),
        (r#""action": {"key": "zz"}"#, ["`items[0].action.key`", "hex"]),
    ] {
        refuses(&format!(r#"{{"mode": "Race", "items": [{{{item}}}]}}"#), &said);
    }
    refuses(r#"{"mode": "Rase"}"#, &["`mode`", "did you mean `Race`?"]);
    refuses("{\"mode\": 0,\n \"items\": [],}", &["line 2", "comma"]);
    refuses(r#"{"mode": 0, "items": []} {}"#, &["trailing"]);
    refuses("", &["EOF"]);
    let many = json!({"mode": 0, "items": vec![json!({"pair": [0, 0], "action": "idle"}); 256]});
    refuses(&many.to_string(), &["`items`", "256", "a.sniff:4:1"]);
}

#[test]
fn every_kind_of_value_has_its_spelling() {
    let folder =
        Folder::with_spec("endian big\nu64 a\ni128 b\nu128 c\nbool d\nchar e[1]\nutf16 f[1]\nf32 g[6]");
    let data = bytes("ff*8 ff*16 ff*16 01 e9 00e9 3dcccccd 80000000 7f800000 ff800000 7fc00000 7fa00001");
    let wanted = json!({
        "a": u64::MAX, "b": "-1", "c": u128::MAX.to_string(), "d": true, "e": {"$hex": "e9"}, "f": "é",
        "g": [0.1, -0.0, "inf", "-inf", "NaN", {"$bits": "7fa00001"}],
    });
    assert_eq!(folder.sniff_fed("dump a.sniff - --json", &data).succeeds().json(), wanted);
    assert_eq!(folder.sniff_fed("pack a.sniff - -o -", wanted.to_string()).succeeds().stdout, data);
}

#[test]
fn floats_survive_exactly() {
    let scattered = (0..4000u64).map(|n| n.wrapping_mul(0x9E37_79B9_7F4A_7C15));
    let edges = [1, 0x15ae_43fd, 0x95ae_43fd, 0x7f7f_ffff, 0x7fef_ffff_ffff_ffff];
    let data: Vec<u8> = scattered.chain(edges).flat_map(u64::to_le_bytes).collect();
    for spec in ["f32le numbers[..]", "f64le numbers[..]"] {
        let folder = Folder::with_spec(spec);
        let dumped = folder.put("a.bin", &data).sniff("dump a.sniff a.bin --json").succeeds();
        let packed = folder.put("a.json", dumped.stdout).sniff("pack a.sniff a.json -o -").succeeds();
        assert!(packed.stdout == data, "{spec}");
    }
}

#[test]
fn an_output_that_cannot_be_written_is_named() {
    Folder::with_spec("u8 a").sniff_fed("pack a.sniff - -o no/a.bin", r#"{"a": 1}"#).exits(1, &["no/a.bin"]);
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_mode_and_its_symbolic_links() {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::with_spec("u8 a");
    fs::set_permissions(folder.put("a.bin", "old").path("a.bin"), fs::Permissions::from_mode(0o750)).unwrap();
    symlink("a.bin", folder.path("link")).unwrap();
    folder.sniff_fed("pack a.sniff - -o link", r#"{"a": 1}"#).succeeds();
    assert_eq!(folder.get("a.bin"), [1]);
    assert_eq!(fs::metadata(folder.path("a.bin")).unwrap().permissions().mode() & 0o777, 0o750);
    assert_eq!(fs::read_dir(folder.path(".")).unwrap().count(), 3);
}

#[test]
fn unexplained_bytes_move_only_with_a_warning() {
    let folder = Folder::with_spec("u8 offset\nat offset: cstring name\n");
    let pack = |file: &str, name: &str| {
        let mut value = folder.sniff_fed("dump a.sniff - --json", bytes(file)).succeeds().json();
        value["name"] = json!(name);
        folder.sniff_fed("pack a.sniff - -o -", value.to_string())
    };
    let pushed = pack("01 'a' 00 dead", "abc").exits(0, &["warning", "2 bytes", "from offset 0x3 to 0x5"]);
    assert_eq!(pushed.stdout, bytes("01 'abc' 00 dead"));
    for (file, name) in [("01 'a' 00 dead", ""), ("01 'a' 00 0000", "abc")] {
        assert_eq!(pack(file, name).succeeds().stderr, "");
    }
}
