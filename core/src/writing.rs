//! Writing a whole value: to a `Vec`, or into a buffer.

use alloc::vec::Vec;

use crate::{Error, ErrorKind, Limits, Reader, Result, SniffBlock, Writer};

/// Writes after what `out` has, or leaves that as it was.
pub(crate) fn append<'a, T: SniffBlock<'a>>(
    value: &T,
    out: &mut Vec<u8>,
    context: &T::Context,
    limits: Limits,
) -> Result<()> {
    let (start, mut arms) = (out.len(), None);
    Writer::append(out, limits, value.gaps(), &mut |writer| {
        value.write(writer, context)?;
        arms = writer.arms_to_check(T::REREADS);
        Ok(())
    })?;
    let Some(arms) = arms else { return Ok(()) };
    reread(value, &out[start..], arms, context, limits).inspect_err(|_| out.truncate(start))
}

/// The value's size. If `buffer` has room for it, it is written there.
pub(crate) fn fill<'a, T: SniffBlock<'a>>(
    value: &T,
    buffer: &mut [u8],
    context: &T::Context,
    limits: Limits,
) -> Result<usize> {
    let mut needs_reading = false;
    let size = Writer::fill_buffer(buffer, limits, value.gaps(), &mut |writer| {
        value.write(writer, context)?;
        needs_reading = writer.arms_to_check(T::REREADS).is_some();
        Ok(())
    });
    size.filter(|_| !needs_reading).unwrap_or_else(|| {
        let bytes = value.to_bytes_with(context, limits)?;
        if let Some(room) = buffer.get_mut(..bytes.len()) {
            room.copy_from_slice(&bytes);
        }
        Ok(bytes.len())
    })
}

#[cold]
pub(crate) fn too_small(size: usize, room: usize) -> Error {
    Error::new(
        ErrorKind::Overrun,
        room as u64,
        format_args!("the value takes {size} bytes, but the buffer has {room}"),
    )
}

/// Reads the writer's output, as a check of what it could not see to.
#[cold]
fn reread<'a, T: SniffBlock<'a>>(
    value: &T,
    bytes: &[u8],
    arms: Vec<usize>,
    context: &T::Context,
    limits: Limits,
) -> Result<()> {
    Reader::run_copying(bytes, limits, |reader| {
        reader.expect_arms(arms);
        let mut back = T::read(reader, context)?;
        back.gaps_mut().map_or(Ok(()), |gaps| reader.finish(Some(gaps)))?;
        value.check_skipped(&back)
    })
}
