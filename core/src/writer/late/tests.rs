//! How guesses settle, and in how many attempts.

use alloc::vec::Vec;

use crate::int::{IntFormat, Order};
use crate::layout::note::Content;
use crate::writer::Test;
use crate::{ErrorKind, Limits, Result, Writer};

const BYTE: IntFormat = IntFormat::unsigned(8, Order::Little);

fn run(write: impl Fn(&mut Writer) -> Result<()>) -> (Result<Vec<u8>>, usize) {
    let mut attempts = 0;
    let result = Writer::run(Limits::default(), None, &mut |writer| {
        attempts += 1;
        write(writer)
    });
    (result, attempts)
}

#[test]
fn a_guess_that_nothing_used_is_patched_in_one_pass() {
    let (bytes, attempts) = run(|writer| {
        let size = writer.reserve(BYTE, None, None)?;
        writer.put(b"abcdef");
        writer.solve(size, 6, 2, 0, "size * 2")
    });
    assert_eq!((bytes.unwrap(), attempts), (b"\x03abcdef".to_vec(), 1));
}

#[test]
fn a_wrong_guess_that_was_used_takes_another_pass_which_a_seed_saves() {
    for (seed, wanted) in [(None, 2), (Some(Content::Number(5)), 1)] {
        let (bytes, attempts) = run(|writer| {
            let size = writer.reserve(BYTE, seed.as_ref().map(Content::note), None)?;
            writer.assert(writer.value(size) > 0, "size > 0")?;
            writer.put(&[writer.value(size) as u8]);
            writer.solve(size, 5, 1, 0, "size")
        });
        assert_eq!((bytes.unwrap(), attempts), ([5, 5].into(), wanted));
    }
}

#[test]
fn a_checksum_sees_the_final_value() {
    let (bytes, _) = run(|writer| {
        let size = writer.reserve(BYTE, None, None)?;
        let sum = writer.checksum(0, None, |bytes| bytes[0]);
        writer.put(&[sum]);
        writer.solve(size, 7, 1, 0, "size")
    });
    assert_eq!(bytes.unwrap(), [7, 7]);
}

#[test]
fn a_doubt_that_outlasts_the_guesses_is_the_error() {
    let (result, _) = run(|writer| {
        let size = writer.reserve(BYTE, None, None)?;
        writer.assert(writer.value(size) > 5, "size > 5")?;
        writer.solve(size, 5, 1, 0, "size")
    });
    assert_eq!(result.unwrap_err().kind(), ErrorKind::Assert);
}

#[test]
fn guesses_that_never_settle_are_refused() {
    let (result, attempts) = run(|writer| {
        let size = writer.reserve(BYTE, None, None)?;
        writer.solve(size, 1 - writer.value(size), 1, 0, "size")
    });
    assert_eq!(result.unwrap_err().kind(), ErrorKind::Inconsistent);
    assert!(attempts < 60);
}

#[test]
fn a_condition_on_later_bytes_takes_one_attempt_if_it_comes_out_as_the_value_asks() {
    // `while remaining() != 0 and peek(u8) != 9`
    let goes_on = [Test::new(None, (0, 0), [1, 3]), Test::new(Some((BYTE, 0)), (9, 9), [2, 3])];
    let list = |items: &'static [u8]| {
        run(move |writer| {
            for &item in items {
                writer.check_ending(!writer.foresee(&goes_on, true)?, false, "while")?;
                writer.put(&[item]);
            }
            writer.check_ending(!writer.foresee(&goes_on, false)?, true, "while")
        })
    };
    assert!(matches!(list(&[1, 2]), (Ok(bytes), 1) if bytes == [1, 2]));
    let error = list(&[1, 9, 2]).0.unwrap_err();
    assert_eq!((error.kind(), error.offset()), (ErrorKind::Inconsistent, 1));
}
