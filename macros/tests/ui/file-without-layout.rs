use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct Lump {
    #[sniff(before(offset: u32), at = offset)]
    value: u32,
    #[sniff(layout)]
    layout: sniff_runtime::Layout,
}

#[derive(SniffBlock)]
struct Wad {
    #[sniff(count = u8)]
    lumps: Vec<Lump>,
}

// What `from_bytes` evaluates when it is built. These cases are only checked.
const _: () = Wad::AS_A_FILE;

fn main() {}
