//! A user's crate, which `.ci/package` builds outside the checkout. It takes each way into sniff once.

use sniff_runtime::SniffBlock;

mod built {
    sniff_runtime::include_spec!("race");
}

mod expanded {
    sniff_runtime::spec!("race.sniff");
}

#[derive(SniffBlock)]
#[sniff(endian = "little", magic = b"RACE")]
struct Start {
    version: u16,
    laps: u16,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let bytes = std::fs::read("monza.race")?;
    let mut race = built::Race::from_bytes(&bytes)?;
    assert_eq!(race.to_bytes()?, bytes);

    race.laps.remove(0);
    let edited = race.to_bytes()?;
    assert_eq!(expanded::Race::from_bytes(&edited)?.laps[0].driver, "Grace");
    let (start, _) = Start::from_prefix(&edited)?;
    assert_eq!((start.version, start.laps), (2, 2));
    Ok(())
}
