//! `kaitai-generated MODULE FILE` prints the JSON of a file, after checking that the file comes back.

use std::error::Error;
use std::{env, fs};

use sniff_runtime::SniffBlock;

macro_rules! readers {
    ($($module:ident $root:ident,)*) => {
        fn dump(module: &str, bytes: &[u8]) -> Result<String, Box<dyn Error>> {
            match module {
                $(stringify!($module) => {
                    let value = $module::$root::from_bytes(bytes)?;
                    assert!(value.to_bytes().unwrap() == bytes, "the file does not come back");
                    Ok(serde_json::to_string(&value)?)
                })*
                _ => panic!("there is no module `{module}`"),
            }
        }
    };
}

include!("readers.rs");

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args().collect();
    println!("{}", dump(&arguments[1], &fs::read(&arguments[2])?)?);
    Ok(())
}
