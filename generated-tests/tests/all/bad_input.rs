//! No input makes a generated reader panic, hang, overflow the stack or run out of memory.

use generated_tests::hostile::*;
use sniff_runtime::{Error, ErrorKind, IntoOwned, Limits, SniffBlock};

/// Checks an error's kind, and that its text has these words.
#[track_caller]
fn refused<T>(result: Result<T, Error>, kind: ErrorKind, words: &str) {
    let Err(error) = result else { panic!("it is accepted") };
    assert!(error.kind() == kind && error.to_string().contains(words), "{error}");
}

fn chain(depth: usize) -> Vec<u8> {
    [vec![1; depth - 1], vec![0]].concat()
}

#[test]
fn a_huge_count_or_size() {
    let bytes = [&(1_u64 << 50).to_le_bytes()[..], b"abc\0abc\0a"].concat();
    refused(HugeCount::from_bytes(&bytes), ErrorKind::Incomplete { needed: 3 }, "points[1].x");
    refused(HugeList::from_bytes(&bytes), ErrorKind::Incomplete { needed: 1 }, "items[2].name");
    refused(HugeSize::from_bytes(&bytes), ErrorKind::Incomplete { needed: (1 << 50) - 9 }, "data");
}

#[test]
fn a_product_that_overflows() {
    refused(Product::from_bytes(&[0xFF; 24]), ErrorKind::Arithmetic, "overflows");
}

#[test]
fn nesting_a_million_deep() {
    refused(Chain::from_bytes(&chain(1_000_000)), ErrorKind::Limit, "Limits::depth");
    refused(Folder::from_bytes(&chain(1_000_000)), ErrorKind::Limit, "Limits::depth");
    let unbounded = Limits::default().depth(usize::MAX);
    refused(Chain::from_bytes_with(&chain(1_000_000), &(), unbounded), ErrorKind::Limit, "Limits::stack");
}

#[test]
fn the_depth_limit_binds_the_writer_and_can_be_raised() {
    let (bytes, limits) = (chain(300), Limits::default().depth(300));
    let value = Chain::from_bytes_with(&bytes, &(), limits).unwrap();
    refused(value.to_bytes(), ErrorKind::Limit, "Limits::depth");
    assert_eq!(value.to_bytes_with(&(), limits).unwrap(), bytes);
}

#[test]
fn a_value_at_the_depth_limit_is_safe_on_a_small_stack() {
    let work = || {
        let (bytes, depth) = (chain(Limits::default().depth), Limits::default().depth);
        let value = Folder::from_bytes(&bytes).unwrap();
        assert_eq!(value.clone().into_owned(), value);
        assert_eq!(format!("{value:?}").matches("Folder").count(), depth);
        assert_eq!(serde_json::to_string(&value).unwrap().matches("children").count(), depth);
        assert_eq!(value.to_bytes().unwrap(), bytes);
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
}

#[test]
fn elements_of_no_size() {
    refused(Nothing::from_bytes(&[&[0xFF; 8][..], &[0]].concat()), ErrorKind::NoProgress, "rows[0]");
    refused(Endless::from_bytes(&[0, 1]), ErrorKind::NoProgress, "rows[0]");
}

#[test]
fn a_pointer_cycle() {
    refused(Cycle::from_bytes(&[1, 1]), ErrorKind::Limit, "Limits::depth");
}

#[test]
fn pointers_that_fan_out() {
    let bytes: Vec<u8> = (1..100).flat_map(|node| [2 * node; 2]).chain([0, 0]).collect();
    refused(FanOut::from_bytes(&bytes), ErrorKind::Limit, "Limits::memory");
}

#[test]
fn small_records_that_are_large_in_memory() {
    let tree = (0..19).fold(vec![0], |child, _| [&[3], &child[..], &child[..]].concat());
    refused(Heavy::from_bytes(&tree), ErrorKind::Limit, "Limits::memory");
}

#[test]
fn a_small_stream_that_claims_gigabytes() {
    refused(Claim::from_bytes(&[0xFF, 0xFF, 0xFF, 0xFF, 0x10, 0]), ErrorKind::Limit, "Limits::memory");
}

#[test]
fn a_small_stream_that_yields_gigabytes() {
    // A frame with a window of 128 KiB, then blocks that each repeat one byte to fill it.
    let bytes =
        [&[0x28, 0xB5, 0x2F, 0xFD, 0x00, 0x38][..], &[0x02, 0x00, 0x10, 0x00].repeat(32_768)].concat();
    refused(Bomb::from_bytes(&bytes), ErrorKind::Limit, "Limits::memory");
}

#[test]
fn a_cut_last_record() {
    refused(Records::from_bytes(&[0; 22]), ErrorKind::Incomplete { needed: 2 }, "`point[2].y` at offset 20");
}

#[test]
#[cfg(target_os = "linux")]
fn all_within_512_mb() {
    let script = r#"ulimit -v 524288 && exec "$0" bad_input:: --skip all_within --test-threads 1"#;
    let mut command = std::process::Command::new("sh");
    let output = command.args(["-c", script]).arg(std::env::current_exe().unwrap()).output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && report.contains("pointers_that_fan_out ... ok"), "{output:?}");
}
