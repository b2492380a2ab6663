//! Builds SNF files from nothing, and reads them piece by piece.
//!
//! ```text
//! cargo run -p generated-tests --example snf -- build FOLDER
//! cargo run -p generated-tests --example snf -- stream FOLDER/map.snf
//! cargo run -p generated-tests --example snf -- seek FOLDER/bot.snf 2.5
//! ```

mod samples;
mod seek;
mod stream;

use std::error::Error;
use std::fs::{self, File};
use std::path::Path;

use sniff_runtime::SniffBlock;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["build", folder] => {
            fs::create_dir_all(folder)?;
            for (name, file) in
                [("map.snf", samples::map()), ("bot.snf", samples::bot()), ("demo.snf", samples::demo())]
            {
                fs::write(Path::new(folder).join(name), file.to_bytes()?)?;
            }
        }
        ["stream", path] => stream::stream(File::open(path)?, |line| println!("{line}"))?,
        ["seek", path, seconds] => {
            let state = seek::seek(File::open(path)?, (seconds.parse::<f64>()? * 1e9) as i64)?;
            println!("controls {:#b}, angles {:?}", state.controls, state.angles);
        }
        _ => return Err("wanted `build FOLDER`, `stream MAP` or `seek BOT SECONDS`".into()),
    }
    Ok(())
}
