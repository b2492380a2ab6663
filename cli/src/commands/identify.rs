//! `sniff identify`

use std::path::PathBuf;

use anyhow::{Context, ensure};
use sniff_engine::{Blob, Interpreter};
use sniff_runtime::ErrorKind;
use sniff_spec::ir::Spec;

use super::tell;
use crate::library::Shipped;
use crate::report::counted;
use crate::target::LimitArgs;
use crate::{files, terminal};

/// Say which of the shipped specs read each file
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  sniff identify save.dat\n  sniff identify Downloads")]
pub struct Args {
    /// Files and folders, or - for standard input
    #[arg(value_name = "FILE", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    limits: LimitArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        files::one_standard_input(&self.paths)?;
        let paths = files::walk(&self.paths, &[])?;
        let checked = Shipped::all().map(|shipped| Some((shipped.name, shipped.parse().check().spec?)));
        let specs: Vec<_> = checked.collect::<Option<_>>().context("a shipped spec has a mistake")?;
        self.limits.run(|| {
            let mut unknown = 0;
            for path in &paths {
                let Ok(bytes) = files::read(path).map_err(|error| tell(format_args!("{error:#}"))) else {
                    unknown += 1;
                    continue;
                };
                let (name, bytes) = (terminal::name(path), bytes.into());
                let readers = specs.iter().filter(|(format, spec)| self.reads(format, spec, &name, &bytes));
                let readers: Vec<_> = readers.map(|(format, _)| *format).collect();
                unknown += usize::from(readers.is_empty());
                let verdict = if readers.is_empty() { "unknown".to_owned() } else { readers.join(", ") };
                files::write_or_print(None, format!("{name}: {verdict}\n").as_bytes())?;
            }
            ensure!(unknown == 0, "no shipped spec reads {unknown} of {}", counted(paths.len(), "file"));
            Ok(())
        })
    }

    /// Whether a spec reads all of a file. A limit leaves that open, so it is told.
    fn reads(&self, format: &str, spec: &Spec, name: &str, bytes: &Blob) -> bool {
        let Some(root) = spec.root else { return false };
        let interpreter = Interpreter { limits: self.limits.limits(), ..Interpreter::new(spec, root) };
        let Err(failure) = interpreter.read_shared(bytes) else { return true };
        if failure.error.kind() == ErrorKind::Limit {
            tell(format_args!(
                "{name} may be `{format}`, with a higher `--max-memory` or `--max-depth`: {failure}"
            ));
        }
        false
    }
}
