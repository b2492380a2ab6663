// The program that a batch of generated modules is compiled into. It answers each line of the file that it is
// given, `MODULE read HEX` or `MODULE write JSON`, with a line of its own. The test appends `answer`.

use serde_json::json;
use sniff_runtime::{Error, Limits, SniffBlock};

fn describe(error: Error) -> serde_json::Value {
    json!({ "kind": format!("{:?}", error.kind()), "path": error.path(), "offset": error.offset(), "message": error.message() })
}

fn run<T>(verb: &str, data: &str, limits: Limits) -> serde_json::Value
where
    T: SniffBlock<'static, Context = ()> + PartialEq + serde::Serialize + serde::Deserialize<'static>,
{
    let value = match verb {
        "read" => match T::from_bytes_with(hex::decode(data).unwrap().leak(), &(), limits) {
            Ok(value) => value,
            Err(error) => return json!({ "read error": describe(error) }),
        },
        _ => match serde_json::from_str(data.to_owned().leak()) {
            Ok(value) => value,
            Err(error) => return json!({ "bad JSON": error.to_string() }),
        },
    };
    let text = serde_json::to_string(&value).unwrap();
    match value.to_bytes_with(&(), limits) {
        Ok(bytes) => {
            let hex = hex::encode(&bytes);
            let is_equal = T::from_bytes_with(bytes.leak(), &(), limits).is_ok_and(|again| again == value);
            json!({ "value": text, "bytes": hex, "reads back equal": is_equal })
        }
        Err(error) => json!({ "value": text, "write error": describe(error) }),
    }
}

fn main() {
    let questions = std::fs::read_to_string(std::env::args().nth(1).unwrap()).unwrap();
    for question in questions.lines() {
        let [module, verb, data] = question.splitn(3, ' ').collect::<Vec<_>>()[..] else { panic!("{question}") };
        let answer = std::panic::catch_unwind(|| answer(module.parse().unwrap(), verb, data));
        println!("{}", answer.unwrap_or_else(|panic| json!({ "panic": panic.downcast_ref::<String>() })));
    }
}
