//! Room for the recursion of the front ends and the passes.
//!
//! A host says once how much stack its thread has, and every check on that thread is metered against it. Only a
//! check whose host has said nothing starts a thread of its own.

use std::cell::Cell;
use std::{panic, thread};

/// Enough for the deepest blocks in the deepest records. Only the part that is used costs memory.
pub const AMPLE: usize = 128 << 20;

/// There are no threads there, and the linker's stack is 1 MiB.
const WASM: usize = 768 << 10;

thread_local! {
    /// Where this thread's stack stood when its host gave a budget, and that budget.
    static BUDGET: Cell<Option<(usize, usize)>> = const { Cell::new(None) };
}

/// Runs `work` on this thread, which has `bytes` of stack left. A spec that needs more gets the error E007.
pub fn with_budget<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    let outer = BUDGET.replace(Some((here(), bytes)));
    let result = work();
    BUDGET.set(outer);
    result
}

/// Runs `work` under this thread's budget or, if it has none, on a new thread with [`AMPLE`] stack.
pub fn with_room<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    if BUDGET.get().is_some() {
        return work();
    }
    if cfg!(target_family = "wasm") {
        return with_budget(WASM, work);
    }
    thread::scope(|scope| {
        let worker =
            thread::Builder::new().stack_size(AMPLE).spawn_scoped(scope, || with_budget(AMPLE, work));
        worker.expect("a thread can be started").join().unwrap_or_else(|cause| panic::resume_unwind(cause))
    })
}

/// Whether recursion must stop. A quarter of the budget is kept for what runs between two such questions.
pub(crate) fn is_spent() -> bool {
    BUDGET.get().is_some_and(|(base, bytes)| base.abs_diff(here()) > bytes - bytes / 4)
}

fn here() -> usize {
    let marker = 0_u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}
