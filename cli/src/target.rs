//! The options that say what to interpret a file as, and within which limits.

use std::thread;

use anyhow::Context;
use heck::ToUpperCamelCase;
use sniff_engine::{Interpreter, Value};
use sniff_runtime::Limits;
use sniff_spec::diagnostic::nearest;
use sniff_spec::ir::{Input, RecordId, Spec, Type};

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
        let record = self.find_record(spec).map_err(Exit::Usage)?;
        let inputs = self.inputs(spec, record).map_err(Exit::Usage)?;
        Ok(Interpreter { spec, record, inputs, limits: self.limits.limits() })
    }

    fn find_record(&self, spec: &Spec) -> Result<RecordId, String> {
        let names: Vec<String> = spec.records.iter().map(|record| record.full_name()).collect();
        let Some(wanted) = &self.record else {
            let example = names.first().map(|name| format!(", as in `--type {name}`")).unwrap_or_default();
            return spec.root.ok_or(format!("the spec has no root type, so name a record{example}"));
        };
        let squeezed = |name: &str| name.replace(' ', "");
        let exact = names.iter().position(|name| squeezed(name) == squeezed(wanted)).map(RecordId);
        let root = spec.root.filter(|_| spec.name.to_upper_camel_case() == *wanted);
        exact.or(root).ok_or_else(|| {
            let instance =
                spec.records.iter().position(|record| record.name == *wanted).map(|at| &*names[at]);
            let near = instance.or_else(|| nearest(wanted, names.iter().map(String::as_str)));
            format!("the spec has no record `{wanted}`{}", suggestion(near))
        })
    }

    fn inputs(&self, spec: &Spec, id: RecordId) -> Result<Vec<Value>, String> {
        let record = &spec[id];
        let names = || record.inputs.iter().map(|input| input.name.as_str());
        if let Some((name, _)) = self.settings.iter().find(|(name, _)| names().all(|known| known != name)) {
            let hint = suggestion(nearest(name, names()));
            return Err(format!("`{}` has no parameter or context `{name}`{hint}", record.name));
        }
        let value_of = |input: &Input| {
            let name = &input.name;
            let missing = || format!("`{}` needs `{name}`; give it with `--set {name}=VALUE`", record.name);
            let (_, text) = self.settings.iter().rfind(|(given, _)| given == name).ok_or_else(missing)?;
            let ty = input.names.map_or_else(|| record[input.cell].ty.clone(), Type::Enum);
            parse_setting(spec, &ty, text)
                .map_err(|cause| format!("bad value `{text}` for `{name}`: {cause}"))
        };
        record.inputs.iter().map(value_of).collect()
    }
}

fn suggestion(near: Option<&str>) -> String {
    near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default()
}

/// A value as in the JSON, but a string needs no quotes and an integer may be in hex.
fn parse_setting(spec: &Spec, ty: &Type, text: &str) -> Result<Value, String> {
    let parse = |json: &str| sniff_engine::parse_json(spec, ty, json.as_bytes(), Limits::default());
    let hex = text.strip_prefix("0x").and_then(|digits| u128::from_str_radix(digits, 16).ok());
    let bare =
        hex.filter(|_| matches!(ty, Type::Int(_) | Type::Enum(_))).map_or(text.to_owned(), |n| n.to_string());
    let quoted = serde_json::Value::from(bare.as_str()).to_string();
    parse(&bare).or_else(|as_json| {
        parse(&quoted).map_err(|as_string| if as_json.cause.is_data() { as_json } else { as_string }.reason())
    })
}
