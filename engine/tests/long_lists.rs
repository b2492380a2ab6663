//! Long lists, whose items are read again when they are wanted.

use sniff_engine::{Document, Format, Limits, Paging};

/// The most bytes that `work` has allocated at one time.
fn peak(work: impl FnOnce()) -> usize {
    allocation_counter::measure(work).bytes_max as usize
}

/// With pages so small that a debug build soon has many.
fn format(spec: &str) -> Format {
    Format::parse("a.sniff", &format!("endian little\n{spec}"))
        .unwrap()
        .paging(Paging { from: 0, page: 16 << 10 })
}

fn counted(count: usize, items: impl IntoIterator<Item = u8>) -> Vec<u8> {
    (count as u32).to_le_bytes().into_iter().chain(items).collect()
}

fn at(document: &Document, path: &str) -> String {
    document.get(path).unwrap().to_string()
}

#[test]
fn small_items_cost_neither_budget_nor_memory() {
    const SIZE: usize = 30_000;
    for (spec, for_a_byte, path, last) in [
        ("u32 n\nbits { bool items[n] }", 8, "", "false"),
        ("u32 n\nbits { for i in 0..n as items { u3 a; u1 b } }", 2, "", r#"{"a":5,"b":0}"#),
        ("u32 n\nloop as items { bits u8 { bool a; bool b; bool c; bool d; u4 e } }", 1, ".e", "10"),
        ("u32 n\nItem items[n]\nItem { Empty a; Empty b; Empty c; u8 d }\nEmpty {}", 1, ".d", "90"),
        ("u32 n\nuleb128 items[n]", 1, "", "90"),
        ("u32 n\nbits { bool items[n] }\nassert items[1] and not items[n - 1]", 8, "", "false"),
    ] {
        let (format, file) =
            (format(spec).limits(Limits::default().memory(0)), counted(SIZE * for_a_byte, [0x5a; SIZE]));
        let used = peak(|| {
            let document = format.read(&*file).unwrap();
            assert_eq!(at(&document, &format!("items[{}]{path}", SIZE * for_a_byte - 1)), last, "{spec}");
            assert!(document.to_bytes().unwrap() == file);
        });
        assert!(used < 15 * SIZE, "{used} bytes for {spec}");
    }
}

#[test]
fn items_that_must_be_held_earn_their_budget() {
    let spec = "table names from 1 new 0\nloop as items { u8 key; ref names[key] { utf8 name[u8] }; bits u8 { u1 a; u1 b; u1 c; u1 d; u4 e } }";
    let file = [&b"\0\x01A\0"[..], &[1; 20_000]].concat();
    let document = format(spec).limits(Limits::default().memory(0)).read(file).unwrap();
    assert_eq!(at(&document, "items[10000].name"), r#""A""#);
}

#[test]
fn a_value_and_an_outline_take_less_than_the_file() {
    let format =
        format("u32 n\nfor i in 0..n as items { u32 id; i64 place[4]; utf8 name[u8]; byte data[u8] }");
    let item = |id: u32| [&id.to_le_bytes()[..], &[7; 32], b"\x04name\x14", &[9; 20]].concat();
    let file = counted(40_000, (0..40_000).flat_map(item)).into();
    let interpreter = format.interpreter().unwrap();
    let used = peak(|| {
        let outline = interpreter.outline(&file);
        let entry = outline.entry(outline.find("items[31234].id")[0]);
        assert_eq!((entry.value.as_int(), entry.range.start), (31_234, 4 + 62 * 31_234));
    });
    assert!(used < file.len() / 2, "{used} bytes");
}

#[test]
fn a_list_that_two_loops_fill_is_not_held() {
    let format = format("u32 n\nfor i in 0..n as items { i32 a }\nfor i in 0..n { if a[i] != 7 { u32 b } }");
    let numbers = (0..50_000).map(|a: i32| if a < 49_999 { 2 * a + 8 } else { -1 });
    let file = counted(50_000, numbers.chain(0..50_000).flat_map(i32::to_le_bytes));
    let used = peak(|| {
        let document = format.read(&*file).unwrap();
        assert_eq!(at(&document, "items[40000]"), r#"{"a":80008,"b":40000}"#);
        assert!(document.to_bytes().unwrap() == file);
    });
    assert!(used < 6 * file.len(), "{used} bytes");
}

#[test]
fn edits_hold_only_their_pages_and_give_the_same_file() {
    for (spec, last, new) in [
        ("u32 n\nfor i in 0..n as items { u32 a; u32 b }", "items[49999].a", r#"{"a": 1, "b": 2}"#),
        ("u64 items[u32]", "items[49999]", "1"),
    ] {
        let file = counted(50_000, (0..50_000_u64).flat_map(u64::to_le_bytes));
        let edit = |document: &mut Document| {
            document.set(last, "5").unwrap();
            document.insert("items[50000]", new).unwrap();
            document.remove("items[0]").unwrap();
            document.move_item("items[20000]", 7).unwrap();
            document.duplicate("items[20001]").unwrap();
            assert!(document.conform().unwrap().is_empty());
        };
        let mut paged = format(spec).read(&*file).unwrap();
        let before = paged.clone();
        let used = peak(|| edit(&mut paged));
        assert!(used < 2 * file.len(), "{used} bytes for {spec}");
        let mut held = format(spec).from_json(&before.json().to_string()).unwrap();
        edit(&mut held);
        assert!(paged.to_bytes().unwrap() == held.to_bytes().unwrap());
        assert!(before.to_bytes().unwrap() == file);
    }
}

#[test]
fn lookups_out_of_order_do_not_each_read_a_page() {
    let format = format("u32 n\nbool marks[n]\nfor i in 0..n as items { u16 index; assert marks[index] }");
    let indexes = (0..20_000_u32).flat_map(|n| ((n * 7919 % 20_000) as u16).to_le_bytes());
    let file = counted(20_000, [1; 20_000].into_iter().chain(indexes));
    let allocated = allocation_counter::measure(|| drop(format.read(file).unwrap())).bytes_total;
    assert!(allocated < 50 << 20, "{allocated} bytes");
}

#[test]
fn a_fault_in_a_late_item_has_its_path() {
    let file = counted(9_000, (0..9_000).map(|index| u8::from(index == 8_765) * 2));
    let error = format("bool items[u32]").read(file).unwrap_err().to_string();
    assert!(error.contains("`items[8765]`"), "{error}");
}
