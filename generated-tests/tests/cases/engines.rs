//! Generated code beside the interpreter. Whatever is asked of one is asked of both, and they must agree.

use serde::de::DeserializeOwned;
use serde_json::Value as Json;
use sniff_engine::{Interpreter, Paging, Value};
use sniff_runtime::{ErrorKind, Result};
use sniff_spec::ir::{Spec, StatementKind, Type};

/// The generated code of one case.
pub struct Generated {
    /// From bytes to JSON.
    pub dump: fn(&[u8]) -> Result<String>,
    /// From JSON to bytes. The outer error is serde's.
    pub pack: fn(&str) -> Result<Result<Vec<u8>>, String>,
}

pub struct Engines<'s> {
    generated: Generated,
    interpreter: Interpreter<'s>,
}

impl<'s> Engines<'s> {
    pub fn new(generated: Generated, spec: &'s Spec, args: &[&str]) -> Self {
        let (mut record, mut settings) = (None, Vec::new());
        for pair in args.chunks(2) {
            match pair[1].split_once('=') {
                Some((name, value)) => settings.push((name.into(), value.into())),
                None => record = Some(pair[1]),
            }
        }
        Self { generated, interpreter: Interpreter::named(spec, record, &settings).unwrap() }
    }

    pub fn dump(&self, bytes: &[u8]) -> Result<Json, String> {
        self.interpreter.read(bytes).into_iter().for_each(|_| self.check_pages(bytes));
        let interpreted = self.interpreter.read(bytes).map_err(|failure| failure.error);
        let interpreted =
            interpreted.map(|value| serde_json::to_string(&self.interpreter.to_json(&value)).unwrap());
        let json = agreed((self.generated.dump)(bytes), interpreted, &hex::encode(bytes))?;
        Ok(serde_json::from_str(&json).unwrap())
    }

    /// Items that are dropped and read again must be those that were held, in the value and in the outline.
    fn check_pages(&self, bytes: &[u8]) {
        let [held, paged] = [Paging::NONE, Paging::EACH_ITEM].map(|paging| {
            let interpreter = Interpreter { paging, ..self.interpreter.clone() };
            let outline = interpreter.outline(&bytes.into());
            let all = vec![true; outline.sorts.len()];
            let entries = outline.of_sorts(&all, 0..outline.root()).map(|id| {
                let entry = outline.entry(id);
                (outline.label(id), entry.space, entry.range, entry.value, outline.child_count(id))
            });
            let value = outline.result.as_ref().unwrap();
            let written = interpreter.write(value).map_err(|failure| failure.to_string());
            (interpreter.to_json(value).to_string(), written, entries.collect::<Vec<_>>())
        });
        assert_eq!(held, paged, "on {}", hex::encode(bytes));
    }

    /// Whether two spellings are one value, as a member's name and its number are.
    pub fn are_equal(&self, a: &Json, b: &Json) -> bool {
        let [a, b] =
            [a, b].map(|json| self.interpreter.from_json(bare(json).to_string().as_bytes()).unwrap());
        let [a, b] = [a, b].map(|mut value| {
            forget_shown(self.interpreter.spec, &self.interpreter.ty(), &mut value);
            serde_json::to_string(&self.interpreter.to_json(&value)).unwrap()
        });
        a == b
    }

    /// Takes out of `value` each `default` that `other` lacks.
    pub fn drop_defaults(&self, value: &mut Json, other: &Json) {
        let is_default = |name: &str| {
            let mut statements = self.interpreter.spec.records.iter().flat_map(|record| &record.statements);
            statements.any(|statement| {
                matches!(&statement.kind, StatementKind::Field(field) if field.role.is_default() && field.name == name)
            })
        };
        match value {
            Json::Object(object) => {
                object.retain(|key, _| other.get(key).is_some() || !is_default(key));
                object.iter_mut().for_each(|(key, value)| self.drop_defaults(value, &other[key]));
            }
            Json::Array(items) => {
                (0..items.len()).for_each(|at| self.drop_defaults(&mut items[at], &other[at]))
            }
            _ => {}
        }
    }

    pub fn pack(&self, json: &Json) -> Result<Vec<u8>, String> {
        let text = json.to_string();
        let value = self.interpreter.from_json(text.as_bytes());
        let interpreted = value.map(|value| self.interpreter.write(&value).map_err(|failure| failure.error));
        match ((self.generated.pack)(&text), interpreted) {
            (Ok(generated), Ok(interpreted)) => agreed(generated, interpreted, &text),
            (Err(message), Err(_)) => Err(message),
            (generated, interpreted) => {
                panic!("{text}\n  generated: {generated:?}\ninterpreted: {interpreted:?}")
            }
        }
    }
}

/// Empties the slots that `==` ignores.
fn forget_shown(spec: &Spec, ty: &Type, value: &mut Value) {
    let shape = match (ty, &*value) {
        (Type::List(item) | Type::Array(item, _), Value::List(_)) => {
            return value.items_mut().iter_mut().for_each(|value| forget_shown(spec, item, value));
        }
        (Type::Struct(shape), _) => *shape,
        (Type::Union(union), Value::Variant(place, _)) => spec[*union].variants[*place as usize].shape,
        _ => return,
    };
    for (slot, value) in spec[shape].slots.iter().zip(value.slots_mut()) {
        if slot.shown || slot.follows.is_some() {
            *value = Value::Absent
        } else {
            forget_shown(spec, &slot.ty, value)
        }
    }
}

/// An error's text has its kind, its path and its offset.
fn agreed<T: PartialEq + std::fmt::Debug>(
    generated: Result<T>,
    interpreted: Result<T>,
    input: &str,
) -> Result<T, String> {
    // The engines take different amounts of stack and memory, so each may meet another limit first.
    if let (Err(error), Err(other)) = (&generated, &interpreted)
        && [error, other].iter().all(|error| error.kind() == ErrorKind::Limit)
    {
        return Err(error.to_string());
    }
    let [generated, interpreted] =
        [generated, interpreted].map(|result| result.map_err(|error| error.to_string()));
    assert_eq!(generated, interpreted, "generated code (left) and the interpreter differ on {input}");
    generated
}

pub fn parse<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json))
        .map_err(|error| error.to_string())
}

/// A value without its layout.
pub fn bare(value: &Json) -> Json {
    match value {
        Json::Object(object) => {
            let kept = object.iter().filter(|(key, _)| *key != "$layout");
            Json::Object(kept.map(|(key, value)| (key.clone(), bare(value))).collect())
        }
        Json::Array(items) => items.iter().map(bare).collect(),
        other => other.clone(),
    }
}
