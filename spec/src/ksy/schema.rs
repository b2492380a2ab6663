//! Reads the YAML of one file into the model, and refuses what Kaitai's schema does not allow.

mod member;

use std::collections::{HashMap, HashSet};

use super::Result;
use super::expr::{self, Expr};
use super::model::{Class, ClassId, Defaults, Enum, Member, Model, Order, Role, Switch};
use super::yaml::{Map, Node, Value};
use crate::ast::{Endian, Name};
use crate::diagnostic::{Code, Diagnostic};

/// The newest version of the language that is known.
const VERSION: [u32; 3] = [0, 11, 0];

const DOC_KEYS: &[&str] = &["doc", "doc-ref"];
const TYPE_KEYS: &[&str] = &["meta", "params", "seq", "instances", "types", "enums", "to-string"];
const META_KEYS: &[&str] =
    &["id", "imports", "endian", "bit-endian", "encoding", "ks-version", "ks-opaque-types"];
const INERT_META_KEYS: &[&str] =
    &["title", "application", "file-extension", "xref", "tags", "license", "ks-debug"];

/// Adds a file's types to `model`, and returns what it imports.
pub fn read(root: &Node, model: &mut Model, mistakes: &mut Vec<Diagnostic>) -> Result<Vec<Name>> {
    let file = root.map("a `.ksy` file")?;
    let meta = file.required("meta", "a `.ksy` file")?.map("`meta`")?;
    let name = meta.required("id", "`meta`")?.scalar("`id`")?.identifier()?;
    if let Some(twin) =
        model.classes.iter().find(|class| class.outer.is_none() && class.name.text == name.text)
    {
        let message = format!("two files have the id `{}`", name.text);
        return Err(Diagnostic::new(Code::Duplicate, name.span, message).related(twin.name.span, "the other"));
    }
    let mut reader = Reader { model, mistakes, imports: Vec::new() };
    reader.class(name, file, None)?;
    Ok(reader.imports)
}

struct Reader<'r> {
    model: &'r mut Model,
    mistakes: &'r mut Vec<Diagnostic>,
    imports: Vec<Name>,
}

impl Reader<'_> {
    /// Notes a mistake and goes on, so that one run finds them all.
    fn note<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|mistake| self.mistakes.push(mistake)).ok()
    }

    fn class(&mut self, name: Name, map: Map, outer: Option<ClassId>) -> Result<()> {
        map.allow("a type", &[TYPE_KEYS, DOC_KEYS])?;
        let id = self.model.classes.len();
        let around = outer.map(|outer| &self.model.classes[outer]);
        let mut class = Class {
            name,
            doc: doc(map)?,
            outer,
            top: around.map_or(id, |class| class.top),
            defaults: around.map(|class| class.defaults.clone()).unwrap_or_default(),
            endian_switch: None,
            members: self.members(map)?,
            places: HashMap::new(),
            to_string: map.read("to-string", expression)?,
        };
        if let Some(meta) = map.read("meta", Node::map)? {
            self.meta(meta, &mut class)?;
        }
        class.places = (class.members.iter().map(|member| member.name.text.clone())).zip(0..).collect();
        self.model.class_ids.entry((outer, class.name.text.clone())).or_insert(id);
        self.model.classes.push(class);
        for (key, node) in entries(map, "enums")? {
            let enumeration = key.identifier().and_then(|name| enumeration(name, node, id));
            if let Some(enumeration) = self.note(enumeration) {
                self.model
                    .enum_ids
                    .entry((id, enumeration.name.text.clone()))
                    .or_insert(self.model.enums.len());
                self.model.enums.push(enumeration);
            }
        }
        for (key, node) in entries(map, "types")? {
            let read = key.identifier().and_then(|name| self.class(name, node.map("a type")?, Some(id)));
            self.note(read);
        }
        Ok(())
    }

    fn meta(&mut self, meta: Map, class: &mut Class) -> Result<()> {
        meta.allow("`meta`", &[META_KEYS, INERT_META_KEYS])?;
        meta.read("ks-version", check_version)?;
        meta.read("ks-debug", Node::flag)?;
        for import in meta.read("imports", Node::list)?.unwrap_or_default() {
            let import = import.scalar("an import")?;
            self.imports.push(Name { text: import.text.clone(), span: import.span });
        }
        if let Some(Value::Scalar(title)) = meta.get("title").map(|node| &node.value) {
            class.doc = format!("{}\n\n{}", title.text.trim(), class.doc).trim().to_owned();
        }
        let Defaults { endian, lsb, encoding, opaque_types } = &mut class.defaults;
        match meta.get("endian") {
            Some(node @ Node { value: Value::Map(_), .. }) => {
                class.endian_switch = Some(switch(node, |case| byte_order(case, "a byte order"))?);
                *endian = Some(Order::Calculated);
            }
            Some(node) => *endian = Some(Order::Fixed(byte_order(node, "`endian`")?)),
            None => {}
        }
        *lsb = meta.read("bit-endian", byte_order)?.map_or(*lsb, |order| order == Endian::Little);
        *encoding = meta.read("encoding", word)?.or(encoding.take());
        *opaque_types = meta.read("ks-opaque-types", Node::flag)?.unwrap_or(*opaque_types);
        Ok(())
    }

    fn members(&mut self, map: Map) -> Result<Vec<Member>> {
        let mut members = Vec::new();
        for (key, role) in [("params", Role::Param), ("seq", Role::Seq)] {
            for (place, node) in map.read(key, Node::list)?.unwrap_or_default().iter().enumerate() {
                members.extend(self.note(member::listed(node, role, place)));
            }
        }
        for (key, node) in entries(map, "instances")? {
            members.extend(self.note(key.identifier().and_then(|name| member::instance(name, node))));
        }
        self.note(distinct(members.iter().map(|member| &member.name)));
        Ok(members)
    }
}

fn entries<'y>(map: Map<'y>, key: &str) -> Result<&'y [(super::yaml::Scalar, Node)]> {
    Ok(map.read(key, Node::map)?.map_or(&[], |map| map.entries))
}

fn distinct<'n>(mut names: impl Iterator<Item = &'n Name>) -> Result<()> {
    let mut seen = HashSet::new();
    names.find(|name| !seen.insert(&name.text)).map_or(Ok(()), |name| {
        Err(Diagnostic::new(Code::Duplicate, name.span, format!("the name `{}` is given twice", name.text)))
    })
}

fn expression(node: &Node, what: &str) -> Result<Expr> {
    expr::expression(node.scalar(what)?)
}

fn word(node: &Node, what: &str) -> Result<Name> {
    node.scalar(what).map(|scalar| Name { text: scalar.text.trim().to_owned(), span: scalar.span })
}

fn byte_order(node: &Node, what: &str) -> Result<Endian> {
    Ok([Endian::Little, Endian::Big][node.choice(what, &["le", "be"])?])
}

fn check_version(node: &Node, what: &str) -> Result<()> {
    let text = &node.scalar(what)?.text;
    match text.split('.').map(str::parse).collect::<std::result::Result<Vec<u32>, _>>() {
        Ok(version) if version[..] < [0, 6][..] => Err(Diagnostic::new(
            Code::Kaitai,
            node.span,
            format!("the oldest version that a file can ask for is 0.6, not {text}"),
        )),
        Ok(version) if version[..] <= VERSION[..] => Ok(()),
        Ok(_) => {
            let message = format!("the file needs Kaitai Struct {text}, but sniff knows 0.{}", VERSION[1]);
            Err(Diagnostic::new(Code::Unsupported, node.span, message))
        }
        Err(_) => Err(Diagnostic::new(Code::Kaitai, node.span, format!("`{text}` is not a version"))),
    }
}

/// `doc`, then each `doc-ref`.
fn doc(map: Map) -> Result<String> {
    let mut paragraphs = Vec::new();
    for (key, lead) in [("doc", ""), ("doc-ref", "See ")] {
        let nodes = if key == "doc" { std::slice::from_ref } else { Node::one_or_many };
        for node in map.get(key).map_or(&[][..], nodes) {
            if !matches!(node.value, Value::Null) {
                paragraphs.push(format!("{lead}{}", node.scalar(&format!("`{key}`"))?.text.trim()));
            }
        }
    }
    Ok(paragraphs.join("\n\n"))
}

fn switch<T>(node: &Node, read: impl Fn(&Node) -> Result<T>) -> Result<Switch<Expr, T>> {
    let map = node.map("a switch")?.allow("a switch", &[&["switch-on", "cases"]])?;
    let subject = expression(map.required("switch-on", "a switch")?, "`switch-on`")?;
    let mut cases = Vec::new();
    for (key, value) in map.required("cases", "a switch")?.map("`cases`")?.entries {
        let key = (key.text.trim() != "_").then(|| expr::expression(key)).transpose()?;
        cases.push((key, read(value)?));
    }
    if cases.is_empty() {
        return Err(Diagnostic::new(Code::Kaitai, node.span, "a switch needs a case"));
    }
    cases.sort_by_key(|(key, _)| key.is_none());
    Ok(Switch { subject, cases })
}

fn enumeration(name: Name, node: &Node, owner: ClassId) -> Result<Enum> {
    let (mut members, mut numbers) = (Vec::new(), HashSet::new());
    for (key, value) in node.map("an enum")?.entries {
        let refuse = |code, problem| Diagnostic::new(code, key.span, format!("`{}` {problem}", key.text));
        let number = expr::expression(key).ok().and_then(|key| key.integer());
        let number = number.ok_or_else(|| refuse(Code::Kaitai, "is not an integer"))?;
        if !numbers.insert(number) {
            return Err(refuse(Code::Duplicate, "has two names"));
        }
        let (id, doc) = match value.map("") {
            Ok(map) => (map.allow("a member", &[&["id"], DOC_KEYS])?.required("id", "a member")?, doc(map)?),
            Err(_) => (value, String::new()),
        };
        members.push((number, id.scalar("a member's name")?.identifier()?, doc));
    }
    distinct(members.iter().map(|(_, name, _)| name))?;
    Ok(Enum { name, owner, members })
}
