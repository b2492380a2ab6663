//! Reading values from a source of bytes.

use alloc::vec::Vec;
use core::cell::{Cell, OnceCell, RefCell};
use core::mem;
use core::ops::Range;
use core::slice::IterMut;
use std::io::{self, Read};

use crate::ops::Fault;
use crate::reader::Feed;
use crate::{Error, ErrorKind, Limits, Reader, Result, SniffBlock, derive};

/// The size of the first chunk of windows. Each further one is at least twice the last.
const FIRST_CHUNK: usize = 256;

/// Up to this many bytes are read straight into their place. For more, room is made only as they arrive.
const SMALL_READ: usize = 8192;

/// All that `source` has, within the limit.
pub(crate) fn read_all(source: impl Read, limits: Limits) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take((limits.input as u64).saturating_add(1)).read_to_end(&mut bytes)?;
    if bytes.len() > limits.input { Err(too_long(limits.input)) } else { Ok(bytes) }
}

#[cold]
pub(crate) fn too_long(limit: usize) -> Error {
    let message =
        format_args!("the value would take more than {limit} bytes of its source; raise `Limits::input`");
    Error::new(ErrorKind::Limit, limit as u64, message)
}

/// What came of reading one value.
pub(crate) struct Outcome<T> {
    /// The value and its size; none if the source ended before it began.
    pub(crate) result: Result<Option<(T, usize)>>,
    /// How many bytes were taken from the source.
    pub(crate) taken: usize,
    /// How many the reader had asked for when it stopped.
    #[cfg_attr(not(feature = "tokio"), allow(dead_code))]
    pub(crate) wanted: usize,
}

/// Reads one value, and takes from `source` only what that looks at.
pub(crate) fn read_first<'a, T: SniffBlock<'a>>(
    source: &mut dyn Read,
    context: &T::Context,
    limits: Limits,
) -> Outcome<T> {
    let mut chunks = [const { Vec::new() }; usize::BITS as usize];
    let stream = Stream {
        source: RefCell::new(source),
        received: RefCell::default(),
        limit: limits.input,
        wanted: Cell::new(0),
        stop: OnceCell::new(),
        whole: OnceCell::new(),
        windows: RefCell::new(Windows { free: &mut [], chunks: chunks.iter_mut(), next_size: FIRST_CHUNK }),
    };
    let result = Reader::run_fed(&stream, limits, |reader| {
        let mut value = T::read(reader, context)?;
        let size = derive::finish_prefix(reader, &mut value)?;
        Ok(Some((value, size)))
    });
    let (taken, wanted) = (stream.received.borrow().len(), stream.wanted.get());
    let result = match stream.stop.into_inner() {
        Some(Err(failure)) => Err(failure),
        Some(Ok(())) if taken == 0 => Ok(None),
        _ => result,
    };
    Outcome { result, taken, wanted }
}

/// As `read_first`, from a source that cannot take bytes back.
pub(crate) fn read_one<'a, T: SniffBlock<'a>>(
    source: &mut dyn Read,
    context: &T::Context,
    limits: Limits,
) -> Result<Option<T>> {
    let Outcome { result, taken, .. } = read_first(source, context, limits);
    match result? {
        Some((_, size)) if taken > size => {
            let message = format_args!(
                "finding the value's end took {} more bytes, which the source has now lost; give it a size or a terminator",
                taken - size
            );
            Err(Error::new(ErrorKind::Trailing, size as u64, message))
        }
        found => Ok(found.map(|(value, _)| value)),
    }
}

struct Stream<'s, 'w> {
    source: RefCell<&'s mut dyn Read>,
    received: RefCell<Vec<u8>>,
    limit: usize,
    wanted: Cell<usize>,
    /// Why no more will come: the source has ended, or something has failed.
    stop: OnceCell<Result<()>>,
    whole: OnceCell<Vec<u8>>,
    windows: RefCell<Windows<'w>>,
}

/// Room for copies that stay where they are, cut from chunks that never grow.
struct Windows<'w> {
    free: &'w mut [u8],
    chunks: IterMut<'w, Vec<u8>>,
    next_size: usize,
}

impl Stream<'_, '_> {
    /// Reads up to the offset `end`, and says whether the source went so far.
    fn receive(&self, received: &mut Vec<u8>, end: usize) -> io::Result<bool> {
        let source = &mut **self.source.borrow_mut();
        if end - received.len() > SMALL_READ {
            source.take((end - received.len()) as u64).read_to_end(received)?;
        }
        while (1..=SMALL_READ).contains(&(end - received.len())) {
            let before = received.len();
            received.resize(end, 0);
            let result = source.read(&mut received[before..]);
            received.truncate(before + result.as_ref().map_or(0, |&count| count));
            match result {
                Ok(0) => break,
                Err(error) if error.kind() != io::ErrorKind::Interrupted => return Err(error),
                _ => {}
            }
        }
        Ok(received.len() == end)
    }

    fn fetch_within(&self, end: usize) -> usize {
        let received = &mut *self.received.borrow_mut();
        if end > received.len() && self.stop.get().is_none() {
            match self.receive(received, end) {
                Ok(true) => {}
                stopped => drop(self.stop.set(stopped.map(drop).map_err(Error::from))),
            }
        }
        received.len()
    }
}

impl Feed for Stream<'_, '_> {
    fn fetch(&self, end: usize) -> usize {
        if self.stop.get().is_none() {
            self.wanted.set(end);
            if end > self.limit {
                let _ = self.stop.set(Err(too_long(self.limit)));
            }
        }
        self.fetch_within(end)
    }

    fn window(&self, range: Range<usize>) -> &[u8] {
        if let Some(whole) = self.whole.get() {
            return whole.get(range).unwrap_or_default();
        }
        let (received, windows) = (self.received.borrow(), &mut *self.windows.borrow_mut());
        let bytes = received.get(range).unwrap_or_default();
        if windows.free.len() < bytes.len() {
            let (chunk, size) =
                (windows.chunks.next().expect("chunks double"), windows.next_size.max(bytes.len()));
            chunk.resize(size, 0);
            (windows.free, windows.next_size) = (chunk, windows.next_size.saturating_mul(2));
        }
        let (window, free) = mem::take(&mut windows.free).split_at_mut(bytes.len());
        window.copy_from_slice(bytes);
        windows.free = free;
        window
    }

    fn inspect(&self, look: &mut dyn FnMut(&[u8])) {
        look(&self.received.borrow());
    }

    fn whole(&self) -> &[u8] {
        self.whole.get_or_init(|| {
            if self.stop.get().is_none() {
                self.wanted.set(usize::MAX);
            }
            self.fetch_within(self.limit.saturating_add(1));
            // Unless the source has stopped by now, it has gone past the limit.
            let _ = self.stop.set(Err(too_long(self.limit)));
            if matches!(self.stop.get(), Some(Ok(()))) { self.received.borrow().clone() } else { Vec::new() }
        })
    }

    fn fail(&self, fault: Fault) {
        let _ = self.stop.set(Err(Error::new(fault.kind(), self.received.borrow().len() as u64, fault)));
    }
}
