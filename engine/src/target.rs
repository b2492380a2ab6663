//! Choosing by name the record that a file is, and its inputs.

use heck::ToUpperCamelCase;
use sniff_runtime::Limits;
use sniff_spec::diagnostic::nearest;
use sniff_spec::ir::{Input, RecordId, Spec, Type};

use crate::error::suggestion;
use crate::{Error, Interpreter, parse_setting};

impl<'s> Interpreter<'s> {
    /// The interpreter of a record, or of the root, with a name and a value for each of its inputs.
    pub fn named(spec: &'s Spec, record: Option<&str>, settings: &[(String, String)]) -> Result<Self, Error> {
        let id = record.map_or(spec.root.ok_or(Error::NoRoot), |name| find_record(spec, name))?;
        let record = &spec[id];
        let names = || record.inputs.iter().map(|input| input.name.as_str());
        if let Some((name, _)) = settings.iter().find(|(name, _)| names().all(|known| known != name)) {
            let hint = suggestion(nearest(name, names()));
            return Err(Error::Target(format!(
                "`{}` has no parameter or context `{name}`{hint}",
                record.name
            )));
        }
        let value_of = |input: &Input| {
            let name = &input.name;
            let missing = || Error::MissingInput { record: record.name.clone(), name: name.clone() };
            let (_, text) = settings.iter().rfind(|(given, _)| given == name).ok_or_else(missing)?;
            let ty = input.names.map_or_else(|| record[input.cell].ty.clone(), Type::Enum);
            parse_setting(spec, &ty, text, Limits::default()).map_err(|cause| {
                Error::Target(format!("bad value `{text}` for `{name}`: {}", cause.reason()))
            })
        };
        Ok(Self {
            inputs: record.inputs.iter().map(value_of).collect::<Result<_, _>>()?,
            ..Self::new(spec, id)
        })
    }
}

fn find_record(spec: &Spec, wanted: &str) -> Result<RecordId, Error> {
    let names: Vec<String> = spec.records.iter().map(|record| record.full_name()).collect();
    let squeezed = |name: &str| name.replace(' ', "");
    let exact = names.iter().position(|name| squeezed(name) == squeezed(wanted)).map(RecordId);
    let root = spec.root.filter(|_| spec.name.to_upper_camel_case() == wanted);
    exact.or(root).ok_or_else(|| {
        let instance = spec.records.iter().position(|record| record.name == wanted).map(|at| &*names[at]);
        let near = instance.or_else(|| nearest(wanted, names.iter().map(String::as_str)));
        Error::Target(format!("the spec has no record `{wanted}`{}", suggestion(near)))
    })
}
