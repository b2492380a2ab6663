sniff_runtime::spec!(formats/wad.sniff);
sniff_runtime::spec!("formats/wad.sniff", serd);

fn main() {}
