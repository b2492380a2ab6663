//! The options that say what to interpret a file as, and within which limits.

use std::thread;

use anyhow::Context;
use sniff_engine::{Error, Interpreter};
use sniff_runtime::Limits;
use sniff_spec::ir::Spec;

use crate::commands::Exit;

/// `--type`, `--set` and the limits.
#[derive(clap::Args, Default)]
pub struct Target {
    /// Take the file as this record, rather than as the spec's root
    #[arg(long = "type", value_name = "T")]
    pub record: Option<String>,
    /// Give that record a parameter or a value of its context; may be repeated
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = setting)]
    pub settings: Vec<(String, String)>,
    /// The limits.
    #[command(flatten)]
    pub limits: LimitArgs,
}

/// The options that raise or lower the limits.
#[derive(clap::Args, Default)]
#[command(next_help_heading = "Limits")]
pub struct LimitArgs {
    /// How deep records that hold themselves may nest [default: 256]
    #[arg(long, value_name = "N")]
    max_depth: Option<usize>,
    /// The budget for work and memory, such as 2G, to which each byte of input adds 64 [default: 128M]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    max_memory: Option<usize>,
    /// The stack that nested records may use [default: 32K for each level of --max-depth, from 16M to 512M]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    max_stack: Option<usize>,
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.into(), value.into())).ok_or("wanted NAME=VALUE")
}

fn size(text: &str) -> Result<usize, String> {
    let bytes =
        parse_size::Config::new().with_binary().parse_size(text).map_err(|error| error.to_string())?;
    Ok(usize::try_from(bytes).unwrap_or(usize::MAX))
}

impl LimitArgs {
    /// The limits, for work on a thread from [`thread`](Self::thread).
    pub fn limits(&self) -> Limits {
        let usual = Limits::default();
        let depth = self.max_depth.unwrap_or(usual.depth);
        let stack = self.max_stack.unwrap_or(depth.saturating_mul(32 << 10).clamp(16 << 20, 512 << 20));
        usual.depth(depth).memory(self.max_memory.unwrap_or(usual.memory)).stack(stack)
    }

    /// A thread with enough stack to read a value at the limits, and to print or drop it, which nothing meters.
    pub fn thread(&self) -> thread::Builder {
        thread::Builder::new().stack_size(self.limits().stack.clamp(16 << 20, usize::MAX / 8) * 3)
    }

    /// Runs `work` on such a thread.
    pub fn run<T: Send>(&self, work: impl FnOnce() -> anyhow::Result<T> + Send) -> anyhow::Result<T> {
        thread::scope(|scope| {
            let worker = self.thread().spawn_scoped(scope, work).context(NO_STACK)?;
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }
}

/// Why a thread could not start.
pub const NO_STACK: &str =
    "cannot start a thread with the stack that the limits need; lower `--max-depth` or `--max-stack`";

impl Target {
    /// The interpreter that the options ask for.
    pub fn interpreter<'s>(&self, spec: &'s Spec) -> Result<Interpreter<'s>, Exit> {
        let interpreter =
            Interpreter::named(spec, self.record.as_deref(), &self.settings).map_err(|error| {
                Exit::Usage(match (&error, spec.records.first()) {
                    (Error::NoRoot, Some(first)) => format!("{error}, as in `--type {}`", first.full_name()),
                    (Error::MissingInput { name, .. }, _) => {
                        format!("{error}; give it with `--set {name}=VALUE`")
                    }
                    _ => error.to_string(),
                })
            })?;
        Ok(Interpreter { limits: self.limits.limits(), ..interpreter })
    }
}
