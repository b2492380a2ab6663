//! The shipped formats: edited through Rust and through JSON, and judged by other readers.

mod glb;
mod png;
mod snf;
mod wad;
mod zip;

use std::path::Path;

use serde_json::Value as Json;
use sniff_engine::Interpreter;
use sniff_runtime::{ErrorKind, Result};
use sniff_spec::ir::Spec;

/// Reads a file into JSON, and writes it again.
type Generated = fn(&[u8]) -> Result<(Json, Vec<u8>)>;

/// The spec of a shipped format, for the interpreter, and its generated code.
struct Format {
    spec: Spec,
    generated: Generated,
}

macro_rules! format_of {
    ($stem:ident::$root:ident) => {
        $crate::formats::Format::new(stringify!($stem), |bytes| {
            let value = generated_tests::$stem::$root::from_bytes(bytes)?;
            Ok((serde_json::from_str(&serde_json::to_string(&value).unwrap()).unwrap(), value.to_bytes()?))
        })
    };
}
use format_of;

impl Format {
    fn new(stem: &str, generated: Generated) -> Self {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../formats/{stem}.sniff"));
        let checked = sniff_spec::load::parse_file(&path, &[]).check();
        assert_eq!(checked.diagnostics, []);
        Self { spec: checked.spec.unwrap(), generated }
    }

    fn pack(&self, json: &Json) -> Result<Vec<u8>> {
        let interpreter = Interpreter::named(&self.spec, None, &[]).unwrap();
        let value = interpreter.from_json(json.to_string().as_bytes()).unwrap();
        interpreter.write(&value).map_err(|failure| failure.error)
    }

    /// The JSON of a file, on which both engines agree, and from which both write it back.
    #[track_caller]
    fn dump(&self, bytes: &[u8]) -> Json {
        let interpreter = Interpreter::named(&self.spec, None, &[]).unwrap();
        let value = interpreter.read(bytes).map_err(|failure| failure.error).unwrap();
        let json =
            serde_json::from_str(&serde_json::to_string(&interpreter.to_json(&value)).unwrap()).unwrap();
        assert_eq!(self.pack(&json).unwrap(), bytes);
        assert_eq!((self.generated)(bytes).unwrap(), (json.clone(), bytes.to_vec()));
        json
    }

    /// The file after an edit of its JSON, with the `$` keys and without. Both read back as edited.
    #[track_caller]
    fn edited(&self, bytes: &[u8], edit: impl FnOnce(&mut Json)) -> [Vec<u8>; 2] {
        let mut json = self.dump(bytes);
        edit(&mut json);
        [json.clone(), without_layout(json.clone())].map(|edited| {
            let bytes = self.pack(&edited).unwrap();
            assert_eq!(without_layout(self.dump(&bytes)), without_layout(json.clone()));
            bytes
        })
    }

    /// How each proper prefix of a file fails, which is alike in both engines. None for one that reads.
    fn prefixes(&self, bytes: &[u8]) -> Vec<Option<ErrorKind>> {
        let interpreter = Interpreter::named(&self.spec, None, &[]).unwrap();
        let failure = |prefix: &[u8]| {
            let generated = (self.generated)(prefix).map(|(_, written)| assert_eq!(written, prefix)).err();
            let interpreted = interpreter.read(prefix).err().map(|failure| failure.error.to_string());
            assert_eq!(generated.as_ref().map(ToString::to_string), interpreted);
            generated.map(|error| error.kind())
        };
        (0..bytes.len()).map(|end| failure(&bytes[..end])).collect()
    }

    /// Asserts that each proper prefix asks for more bytes, and for no more than the file has.
    fn assert_prefixes_are_incomplete(&self, bytes: &[u8]) {
        for (end, kind) in self.prefixes(bytes).into_iter().enumerate() {
            let missing = (bytes.len() - end) as u64;
            assert!(
                matches!(kind, Some(ErrorKind::Incomplete { needed }) if needed <= missing),
                "{end}: {kind:?}"
            );
        }
    }
}

fn without_layout(mut json: Json) -> Json {
    match &mut json {
        Json::Object(fields) => {
            fields.remove("$layout");
            fields.values_mut().for_each(|field| *field = without_layout(field.take()));
        }
        Json::Array(items) => items.iter_mut().for_each(|item| *item = without_layout(item.take())),
        _ => {}
    }
    json
}
