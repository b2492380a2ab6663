//! Room for the recursion of the passes.

use std::{panic, thread};

/// Enough for the deepest blocks in the deepest records. Only the part that is used costs memory.
const STACK_BYTES: usize = 128 << 20;

pub fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| {
        let passes = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        passes.expect("a thread can be started").join().unwrap_or_else(|cause| panic::resume_unwind(cause))
    })
}
