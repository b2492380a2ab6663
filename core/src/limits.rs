//! Bounds on the work, memory and stack that any input can cost.

use crate::ErrorKind;
use crate::ops::Fault;

/// How much a reader or a writer may spend. The defaults are well above what real files need.
///
/// ```
/// let limits = sniff_runtime::Limits::default().depth(1000).memory(1 << 30);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// How deep records that hold themselves may nest. The default is 256.
    pub depth: usize,
    /// The budget for work and memory in bytes, to which each byte of input adds 64. The default is 128 MiB.
    pub memory: usize,
    /// How many bytes of stack nested records may use. The default is 1 MiB.
    pub stack: usize,
    /// The most bytes that one value may take from a stream. The default is 128 MiB.
    pub input: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { depth: 256, memory: 128 << 20, stack: 1 << 20, input: 128 << 20 }
    }
}

impl Limits {
    /// Sets how deep records may nest.
    #[must_use]
    pub fn depth(self, depth: usize) -> Self {
        Self { depth, ..self }
    }

    /// Sets the budget.
    #[must_use]
    pub fn memory(self, memory: usize) -> Self {
        Self { memory, ..self }
    }

    /// Sets how much stack may be used. The thread must have that much.
    #[must_use]
    pub fn stack(self, stack: usize) -> Self {
        Self { stack, ..self }
    }

    /// Sets how much one value may take from a stream.
    #[must_use]
    pub fn input(self, input: usize) -> Self {
        Self { input, ..self }
    }
}

/// How deep records are nested, in levels and in bytes of stack.
pub struct Nesting {
    pub(crate) levels: usize,
    stack_start: usize,
}

impl Nesting {
    /// No levels, with the stack counted from here.
    #[allow(clippy::new_without_default, reason = "it depends on where it is called")]
    pub fn new() -> Self {
        Self { levels: 0, stack_start: stack_position() }
    }

    /// Goes one level deeper.
    #[inline]
    pub fn enter(&mut self, limits: &Limits) -> Result<(), Fault> {
        self.levels += 1;
        if self.levels > limits.depth {
            Err(Fault::TooDeep(limits.depth))
        } else if stack_position().abs_diff(self.stack_start) > limits.stack {
            let message = "records nest too deeply for the stack; raise `Limits::stack` or `--max-stack`";
            Err(Fault::Said(ErrorKind::Limit, message))
        } else {
            Ok(())
        }
    }

    /// Comes back.
    #[inline]
    pub fn leave(&mut self) {
        self.levels -= 1;
    }
}

/// Levels alone do not bound the stack: one frame of a large record in a debug build can take many kilobytes.
#[inline(never)]
fn stack_position() -> usize {
    let marker = 0u8;
    core::hint::black_box(&raw const marker).addr()
}
