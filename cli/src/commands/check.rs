//! `sniff check`

use crate::load::SpecArgs;
use crate::{files, terminal};

/// Report every mistake in a spec
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  sniff check formats/png.sniff\n  sniff check map.sniff -I common --explain"
)]
pub struct Args {
    #[command(flatten)]
    spec: SpecArgs,
    /// Say of each field whether it is stored or derived, and from what or why not
    #[arg(long)]
    explain: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        if !self.explain {
            return self.spec.load().map(drop);
        }
        let (loaded, index) = self.spec.includes.analyze(&self.spec.path)?;
        let mut text = String::new();
        for fields in index.fields.chunk_by(|a, b| (&a.record, a.span.file) == (&b.record, b.span.file)) {
            let path = &loaded.sources.files[fields[0].span.file as usize].path;
            let gap = if text.is_empty() { "" } else { "\n" };
            text += &format!("{gap}{} in {}\n", terminal::line(&fields[0].record), terminal::name(path));
            let names =
                fields.iter().map(|field| if field.name.is_empty() { &field.ty } else { &field.name });
            let width = names.clone().map(String::len).max().unwrap_or(0);
            for (field, name) in fields.iter().zip(names) {
                let (line, _) = loaded.sources.line_column(field.span);
                text += &terminal::line(&format!("{line:5}  {name:width$}  {}", field.storage));
                text.push('\n');
            }
        }
        files::write_or_print(None, text.as_bytes())
    }
}
