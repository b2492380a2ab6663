#![deny(deprecated)]

mod unordered {
    sniff_runtime::spec! { r"u16 version" }
}

mod unfit {
    sniff_runtime::spec! { r"format pair; u8 left", derive("Piar", "Eq") }
}

fn main() {}
