//! Prints the least seconds that the interpreter takes to read a file: `read SPEC TYPE FILE`. `scale.py` runs it.

use std::path::Path;
use std::time::Instant;

use sniff_tool::interpreter::Blob;
use sniff_tool::load::Includes;
use sniff_tool::target::Target;

const RUNS: usize = 15;

fn main() -> anyhow::Result<()> {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let [spec, record, file] = &words[..] else {
        println!("run cli/benches/scale.py, which makes this benchmark's inputs");
        return Ok(());
    };
    let spec = Includes { folders: Vec::new() }.load(Path::new(spec))?.spec;
    let interpreter = Target { record: Some(record.clone()), ..Target::default() }.interpreter(&spec)?;
    let (bytes, mut least) = (Blob::from(std::fs::read(file)?), f64::INFINITY);
    for _ in 0..RUNS {
        let start = Instant::now();
        let _value = interpreter.read_shared(&bytes)?;
        least = least.min(start.elapsed().as_secs_f64());
    }
    println!("{least}");
    Ok(())
}
