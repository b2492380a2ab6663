//! Lists the images of a TIFF file, describes the first, and writes the file in either byte order.
//!
//! `cargo run --example tiff -- in.tif out.tif --describe "A view" --swap`

mod format;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::Parser;
use format::{Array, DESCRIPTION, Directory, HEIGHT, Order, Tiff, Values, WIDTH};
use sniff_runtime::SniffBlock;

const BITS_PER_SAMPLE: u16 = 258;

/// Edits a TIFF file
#[derive(Parser)]
struct Args {
    /// The file
    input: PathBuf,
    /// Where to write the edited file
    output: PathBuf,
    /// Give the first image this description
    #[arg(long)]
    describe: Option<String>,
    /// Change to the other byte order
    #[arg(long)]
    swap: bool,
}

fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    let failed = || format!("cannot read {}", args.input.display());
    let mut tiff =
        Tiff::from_bytes(&std::fs::read(&args.input).with_context(failed)?).with_context(failed)?;
    let mut next = Some(&mut tiff.first);
    while let Some(image) = next {
        let [width, height] = [WIDTH, HEIGHT].map(|tag| image.entries.number(tag).unwrap_or(0));
        println!("{width} by {height}, in {} strips", image.entries.strips_mut().len());
        next = image.next.as_deref_mut();
    }
    if let Some(text) = &args.describe {
        describe(&mut tiff.first, text);
    }
    if args.swap {
        swap(&mut tiff)?;
    }
    std::fs::write(&args.output, tiff.to_bytes()?)
        .with_context(|| format!("cannot write {}", args.output.display()))
}

fn describe(image: &mut Directory, text: &str) {
    image.entries.set(DESCRIPTION, Values::Ascii(Array::new([text.as_bytes(), &[0]].concat())));
}

/// Every number follows `order`. The strips are only bytes here, so their samples must be too.
fn swap(tiff: &mut Tiff) -> anyhow::Result<()> {
    let mut images = std::iter::successors(Some(&tiff.first), |image| image.next.as_deref());
    let has_bytes = |image: &Directory| image.entries.number(BITS_PER_SAMPLE).is_none_or(|bits| bits <= 8);
    ensure!(images.all(has_bytes), "samples of more than 8 bits would have to be swapped too");
    tiff.order = if tiff.order == Order::Big { Order::Little } else { Order::Big };
    Ok(())
}
