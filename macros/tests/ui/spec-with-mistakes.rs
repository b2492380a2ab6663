sniff_runtime::spec!("spec-with-mistakes.sniff");

fn main() {}
