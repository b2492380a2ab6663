use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct Header {
    flags: u8,
    #[sniff(if = flags.is_power_of_two())]
    cost: Option<u8>,
}

fn main() {}
