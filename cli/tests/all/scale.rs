//! What the commands write stays in proportion to the spec. `benches/hostile.py` measures their times.

use crate::support::Folder;

/// `#` in a link is its number.
fn chain(head: &str, link: &str, count: usize) -> String {
    let links: Vec<_> = (0..count).map(|n| link.replace('#', &n.to_string())).collect();
    let heads: String = (0..count).map(|n| head.replace('#', &n.to_string())).collect();
    format!("u8 tag\n{heads}Links links\nLinks {{\n{}\n}}\n", links.join("\nelse "))
}

#[test]
fn the_code_document_and_export_of_an_else_if_chain_are_in_proportion() {
    for (head, link) in [
        ("", "if tag == # { u8 a# }"),
        ("bool has#\n", "if has# { u8 a#; u8 shared }"),
        ("", "if peek(u8) == # { u8 n; byte a#[n]; u8 shared }"),
    ] {
        let sizes = |count| {
            let folder = Folder::with_spec(&chain(head, link, count));
            folder.sniff("gen a.sniff -o .").succeeds();
            let exported = folder.sniff("export a.sniff").succeeds().stdout;
            [folder.get("a.rs").len(), folder.get("a.md").len(), exported.len()]
        };
        let (few, many) = (sizes(30), sizes(150));
        // Five times the links, whose names and numbers grow longer too.
        assert!(few.iter().zip(many).all(|(few, many)| many <= 7 * few), "`{link}`: {few:?} to {many:?}");
    }
}

#[test]
fn conforming_takes_one_way_through_a_chain() {
    let spec = "u8 tag\nif tag == 0 { u8 a; u8 both }\nelse if tag == 1: u8 b\nelse if tag == 2 { u8 both }\nelse: u8 c\n";
    let folder = Folder::with_spec(spec);
    folder.put("a.bin", [0, 7, 8]);
    for (tag, bytes) in [(0, &[0, 7, 8][..]), (1, &[1, 0]), (2, &[2, 8]), (9, &[9, 0])] {
        folder.sniff(&format!("set a.sniff a.bin tag={tag} --conform -o b.bin")).succeeds();
        assert_eq!(folder.get("b.bin"), bytes);
    }
}

/// Each item has a new name, and bytes that may hold keys.
fn named_items(count: usize) -> (Folder, serde_json::Value) {
    let spec =
        "table t from 1 new 0\nloop as items { u8 key; ref t[key]: utf8 name[u8]; byte rest[1] uses t }";
    let folder = Folder::with_spec(spec);
    folder.put("a.bin", (0..count).map(|n| format!("\0\x04{n:04}x")).collect::<String>());
    let json = folder.sniff("dump a.sniff a.bin --json").succeeds().json();
    (folder, json)
}

#[test]
fn the_layout_of_uses_is_in_proportion() {
    let [few, many] = [100, 1000].map(|count| named_items(count).1.to_string().len());
    assert!(many <= 11 * few, "{few} to {many}");
}

#[test]
fn late_uses_still_tell_a_new_value_from_a_new_number() {
    let (folder, json) = named_items(40);
    let pack = |edit: &dyn Fn(&mut serde_json::Value)| {
        let mut json = json.clone();
        edit(&mut json["items"]);
        folder.put("a.json", json.to_string()).sniff("pack a.sniff a.json -o -")
    };
    let forget = |items: &mut serde_json::Value| {
        (0..30).for_each(|n| _ = items[n].as_object_mut().unwrap().remove("$layout"));
    };
    let swap = |items: &mut serde_json::Value, a: usize, b: usize| {
        (items[a]["name"], items[b]["name"]) = (items[b]["name"].clone(), items[a]["name"].clone());
    };
    assert_eq!(pack(&|_| {}).succeeds().stdout, folder.get("a.bin"));
    assert_eq!(pack(&forget).succeeds().stdout, folder.get("a.bin"));
    pack(&|items| (items[1]["name"], items[35]["name"]) = ("a".into(), "b".into())).succeeds();
    pack(&|items| swap(items, 1, 35)).exits(1, &["items[35].rest", "renumbers"]);
    pack(&|items| items[35]["name"] = "0001".into()).exits(1, &["items[35].rest", "renumbers"]);
    pack(&|items| _ = (forget(items), swap(items, 1, 2))).exits(1, &["items[30].rest", "renumbers"]);
}
