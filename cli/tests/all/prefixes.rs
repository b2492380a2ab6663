//! Every prefix of a small file of each shipped format. The files are the fuzzers' seeds.

use std::fs;

use sniff_engine::{Interpreter, Shorten};
use sniff_tool::load::Includes;

use crate::support::repository;

#[test]
fn a_prefix_fails_cleanly_or_is_a_whole_file() {
    for entry in fs::read_dir(repository("formats")).unwrap() {
        let path = entry.unwrap().path();
        let Some(name) = path.file_name().unwrap().to_str().unwrap().strip_suffix(".sniff") else { continue };
        let spec = Includes { folders: Vec::new() }.load(&path).unwrap().spec;
        let interpreter = Interpreter::new(&spec, spec.root.unwrap());
        let seed = fs::read(repository(&format!("fuzz/seeds/{name}.json"))).expect(name);
        let value = interpreter.from_json(&seed).expect(name);
        let file = interpreter.write(&value).expect(name);
        assert_eq!(interpreter.read(&file).expect(name), value);
        for prefix in (0..file.len()).map(|length| &file[..length]) {
            match interpreter.trace(prefix, &Shorten::default()).result {
                Ok(shorter) => assert_eq!(interpreter.write(&shorter).unwrap(), prefix, "{name}"),
                Err(failure) => assert!(failure.error.offset() <= prefix.len() as u64, "{name}: {failure}"),
            }
        }
    }
}
