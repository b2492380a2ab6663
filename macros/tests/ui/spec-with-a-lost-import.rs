sniff_runtime::spec!("spec-with-a-lost-import.sniff");

fn main() {}
