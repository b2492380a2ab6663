//! Reads a parameter, a field or an instance.

use super::{DOC_KEYS, doc, expression, switch, word};
use crate::ast::{BinaryOp, Name};
use crate::diagnostic::{Code, Diagnostic};
use crate::ksy::Result;
use crate::ksy::expr::{self, Expr, TypeName};
use crate::ksy::model::{Extent, Member, Read, ReadType, Repeat, Role, Size, Source, Valid};
use crate::ksy::typing::number;
use crate::ksy::yaml::{Map, Node, Value};

const READ_KEYS: &[&str] = &[
    "type",
    "contents",
    "size",
    "size-eos",
    "terminator",
    "include",
    "consume",
    "eos-error",
    "pad-right",
    "encoding",
    "process",
    "repeat",
    "repeat-expr",
    "repeat-until",
    "valid",
    "parent",
    "if",
    "enum",
];

/// An item of `params` or `seq`.
pub fn listed(node: &Node, role: Role, place: usize) -> Result<Member> {
    let map = node.map(if role == Role::Param { "a parameter" } else { "a field" })?;
    let name = match map.read("id", Node::scalar)? {
        Some(id) => id.identifier()?,
        None => Name { text: format!("_unnamed{place}"), span: map.span },
    };
    let source = if role == Role::Param {
        map.allow("a parameter", &[&["id", "type", "enum"], DOC_KEYS])?;
        Source::Argument(map.read("type", type_name)?)
    } else {
        Source::Read(read(map.allow("a field", &[&["id"], READ_KEYS, DOC_KEYS])?)?)
    };
    member(name, role, source, map)
}

pub fn instance(name: Name, node: &Node) -> Result<Member> {
    let map = node.map("an instance")?;
    let source = match map.read("value", expression)? {
        Some(value) => {
            map.allow("a value instance", &[&["value", "if", "enum"], DOC_KEYS])?;
            Source::Value(value)
        }
        None => Source::Read(read(map.allow("an instance", &[&["id", "pos", "io"], READ_KEYS, DOC_KEYS])?)?),
    };
    member(name, Role::Instance, source, map)
}

fn member(name: Name, role: Role, source: Source, map: Map) -> Result<Member> {
    let (condition, enumeration) = (map.read("if", expression)?, map.read("enum", type_name)?);
    Ok(Member { name, doc: doc(map)?, role, source, condition, enumeration })
}

fn refuse(node: &Node, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::Kaitai, node.span, message)
}

fn type_name(node: &Node, what: &str) -> Result<TypeName> {
    let call = expr::call(node.scalar(what)?)?;
    if call.arguments.is_empty() {
        Ok(call.name)
    } else {
        Err(refuse(node, format!("{what} takes no arguments")))
    }
}

fn read(map: Map) -> Result<Box<Read>> {
    let call = |node: &Node| expr::call(node.scalar("`type`")?);
    let ty = match (map.get("contents"), map.get("type")) {
        (Some(_), Some(ty)) => return Err(refuse(ty, "`contents` and `type` exclude each other")),
        (Some(node), None) => ReadType::Contents(contents(node)?),
        (None, Some(node @ Node { value: Value::Map(_), .. })) => ReadType::Switch(switch(node, call)?),
        (None, Some(node)) => ReadType::Named(call(node)?),
        (None, None) => ReadType::Bytes,
    };
    refuse_needless_keys(map, &ty)?;
    Ok(Box::new(Read {
        ty,
        extent: extent(map)?,
        encoding: map.read("encoding", word)?,
        process: map.read("process", process)?,
        repeat: repeat(map)?,
        valid: map.get("valid").map(valid).transpose()?.unwrap_or_default(),
        pos: map.read("pos", expression)?,
        io: map.read("io", expression)?,
        parent: map.read("parent", expression)?,
    }))
}

/// Refuses a key that would mean nothing for the type.
fn refuse_needless_keys(map: Map, ty: &ReadType) -> Result<()> {
    let name = if let ReadType::Named(call) = ty { call.name.simple() } else { None };
    let (needless, what): (&[&str], _) = match name {
        Some("str" | "strz") => (&["process", "parent"], "a string"),
        Some(name) if number(name).is_some() => {
            (&["size", "size-eos", "pad-right", "process", "parent", "encoding"], "a number")
        }
        _ if matches!(ty, ReadType::Switch(_)) => (&["encoding", "enum"], "a switch"),
        _ => (&["encoding"], "bytes or a user type"),
    };
    match map.entries.iter().find(|(key, _)| needless.contains(&&*key.text)) {
        Some((key, _)) => {
            Err(Diagnostic::new(Code::Kaitai, key.span, format!("`{}` has no meaning for {what}", key.text)))
        }
        None => Ok(()),
    }
}

fn process(node: &Node, what: &str) -> Result<expr::Call> {
    let scalar = node.scalar(what)?;
    let name = scalar.text.split('(').next().unwrap_or_default().trim();
    if ["zlib", "xor", "rol", "ror"].contains(&name) {
        return expr::call(scalar);
    }
    let message = format!("the custom process `{name}` is code in another language, which sniff cannot run");
    Err(Diagnostic::new(Code::Unsupported, node.span, message)
        .hint("`zlib`, `xor`, `rol` and `ror` are built in; without `process`, the field has the raw bytes"))
}

fn byte(node: &Node, what: &str) -> Result<u8> {
    let value = expression(node, what)?.integer().and_then(|value| u8::try_from(value).ok());
    value.ok_or_else(|| refuse(node, format!("{what} must be an integer from 0 to 255")))
}

fn contents(node: &Node) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for item in node.one_or_many() {
        let scalar = item.scalar("an item of `contents`")?;
        // In a list, a number is a byte even if it has quotes.
        let is_listed = matches!(node.value, Value::List(_));
        let may_count = scalar.plain || is_listed;
        match expr::expression(scalar).ok().and_then(|item| item.integer()).filter(|_| may_count) {
            Some(_) if !is_listed => return Err(refuse(item, "`contents` must be a string or a list")),
            Some(value @ -128..=255) => bytes.push(value as u8),
            Some(value) => return Err(refuse(item, format!("{value} is not a byte"))),
            None => bytes.extend(scalar.text.bytes()),
        }
    }
    Ok(bytes)
}

fn extent(map: Map) -> Result<Extent<Expr>> {
    let size = match (map.get("size"), map.read("size-eos", Node::flag)?) {
        (Some(size), Some(true)) => return Err(refuse(size, "`size` and `size-eos` exclude each other")),
        (Some(size), _) => Size::Bytes(expression(size, "`size`")?),
        (None, Some(true)) => Size::ToEnd,
        (None, _) => Size::Unsized,
    };
    let bytes = |node: &Node, what: &str| match node.one_or_many() {
        [] => Err(refuse(node, "`terminator` must have a byte")),
        items => items.iter().map(|item| byte(item, what)).collect(),
    };
    Ok(Extent {
        size,
        terminator: map.read("terminator", bytes)?,
        include: map.read("include", Node::flag)?.unwrap_or(false),
        consume: map.read("consume", Node::flag)?.unwrap_or(true),
        eos_error: map.read("eos-error", Node::flag)?.unwrap_or(true),
        pad: map.read("pad-right", byte)?,
    })
}

fn repeat(map: Map) -> Result<Repeat<Expr>> {
    let kinds = ["expr", "until", "eos"];
    let kind = map.read("repeat", |node, what| node.choice(what, &kinds))?.map(|index| kinds[index]);
    let operand = |wanted: &str| {
        let key = format!("repeat-{wanted}");
        match map.get(&key) {
            Some(node) if kind != Some(wanted) => {
                Err(refuse(node, format!("`{key}` needs `repeat: {wanted}`")))
            }
            None if kind != Some(wanted) => Ok(None),
            _ => {
                expression(map.required(&key, &format!("`repeat: {wanted}`"))?, &format!("`{key}`")).map(Some)
            }
        }
    };
    Ok(match (operand("expr")?, operand("until")?) {
        (Some(count), _) => Repeat::Count(count),
        (_, Some(condition)) => Repeat::Until(condition),
        _ if kind.is_some() => Repeat::ToEnd,
        _ => Repeat::Once,
    })
}

fn valid(node: &Node) -> Result<Vec<Valid>> {
    let Ok(map) = node.map("") else {
        return Ok(vec![Valid::Compare(BinaryOp::Eq, expression(node, "`valid`")?)]);
    };
    map.allow("`valid`", &[&["eq", "min", "max", "any-of", "in-enum", "expr"]])?;
    let groups: [&[&str]; 5] = [&["eq"], &["min", "max"], &["any-of"], &["in-enum"], &["expr"]];
    if let [a, b, ..] = groups
        .iter()
        .filter_map(|keys| keys.iter().find(|key| map.get(key).is_some()))
        .collect::<Vec<_>>()[..]
    {
        return Err(refuse(node, format!("`valid` cannot have both `{a}` and `{b}`")));
    }
    let mut demands = Vec::new();
    for (key, op) in [("eq", BinaryOp::Eq), ("min", BinaryOp::Ge), ("max", BinaryOp::Le)] {
        demands.extend(map.read(key, expression)?.map(|limit| Valid::Compare(op, limit)));
    }
    if let Some(items) = map.read("any-of", Node::list)? {
        let values = items.iter().map(|item| expression(item, "an item of `any-of`"));
        demands.push(Valid::AnyOf(values.collect::<Result<_>>()?));
    }
    if let Some(flag) = map.get("in-enum") {
        flag.choice("`in-enum`", &["true"])?;
        demands.push(Valid::InEnum(flag.span));
    }
    demands.extend(map.read("expr", expression)?.map(Valid::Holds));
    if demands.is_empty() { Err(refuse(node, "`valid` demands nothing")) } else { Ok(demands) }
}
