//! What rustc shows for a mistake in a macro's input. `TRYBUILD=overwrite` renews the `.stderr` files, and
//! `-- trybuild=NAME` runs only the cases with that in their names.

use std::fs;
use std::path::Path;

#[test]
fn mistakes_are_explained() {
    // A spec's path starts at the package that names it, which is the one that trybuild makes.
    let package = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("tests/trybuild/sniff-macros");
    fs::create_dir_all(&package).unwrap();
    for path in fs::read_dir("tests/ui").unwrap().map(|entry| entry.unwrap().path()) {
        if path.extension().is_some_and(|extension| extension == "sniff") {
            fs::copy(&path, package.join(path.file_name().unwrap())).unwrap();
        }
    }
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
