//! What changes in the generated Rust types.

use std::collections::HashMap;

use serde::Serialize;
use sniff_codegen::rust::{ApiKind, ApiMember, ApiType, api};
use sniff_spec::ir::Spec;

use super::pairing::{Partners, pair_names, reversed};
use super::{NEW, OLD};

/// A change that can break code that uses the generated types.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RustChange {
    /// What happened.
    pub change: Edit,
    /// What it happened to.
    pub item: Item,
    /// The type, or the one that the item is in. A renamed one goes by its new name.
    #[serde(rename = "type")]
    pub owner: String,
    /// The item's name, which is the new one if it has two.
    pub name: String,
    /// The name that a renamed item had, or the type that any other had.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old: Option<String>,
    /// As `old`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new: Option<String>,
}

/// What happened to an item.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Edit {
    /// Only the new spec has it.
    Added,
    /// Only the old spec has it.
    Removed,
    /// It has another name.
    Renamed,
    /// It has another type, or other generics.
    Retyped,
}

/// What a [`RustChange`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Item {
    /// A struct or an enum.
    Type,
    /// A field of a struct.
    Field,
    /// A variant of an enum.
    Variant,
    /// The `tag` of a `match`.
    Method,
}

pub fn changes(specs: [&Spec; 2]) -> Vec<RustChange> {
    let [old, new] = specs.map(api);
    let partners = pair_types(&old, &new);
    let pairs = || old.iter().zip(&partners).filter_map(|(old, new_at)| Some([old, &new[(*new_at)?]]));
    let renames = pairs().map(|[old, new]| (&*old.name, &*new.name)).collect();
    let mut changes = Changes { renames, list: Vec::new() };
    pairs().for_each(|types| changes.compare(types));
    for (gone, _) in old.iter().zip(&partners).filter(|(_, partner)| partner.is_none()) {
        changes.push(Edit::Removed, Item::Type, &gone.name, &gone.name, [None; 2]);
    }
    for (added, _) in new.iter().zip(reversed(&partners, new.len())).filter(|(_, partner)| partner.is_none())
    {
        changes.push(Edit::Added, Item::Type, &added.name, &added.name, [None; 2]);
    }
    changes.list
}

/// Pairs equal names, and then types that share most of their members' names.
fn pair_types(old: &[ApiType], new: &[ApiType]) -> Partners {
    let names = [old, new].map(|types| types.iter().map(|ty| &ty.name).collect::<Vec<_>>());
    let mut partners = pair_names(&names[OLD], &names[NEW], |_, _| false);
    for (at, ty) in old.iter().enumerate() {
        let likeness = |other: &ApiType| {
            let shared = ty.members.iter().filter(|a| other.members.iter().any(|b| a.name == b.name)).count();
            let most = ty.members.len().max(other.members.len());
            (ty.kind == other.kind && shared * 2 >= most).then_some(shared)
        };
        partners[at] = partners[at].or_else(|| {
            let taken = reversed(&partners, new.len());
            let free = (0..new.len()).rev().filter(|&other| taken[other].is_none());
            free.filter_map(|other| Some((other, likeness(&new[other])?))).max_by_key(|c| c.1).map(|c| c.0)
        });
    }
    partners
}

struct Changes<'a> {
    /// The new name of each old type that has one.
    renames: HashMap<&'a str, &'a str>,
    list: Vec<RustChange>,
}

impl Changes<'_> {
    fn push(&mut self, change: Edit, item: Item, owner: &str, name: &str, sides: [Option<&str>; 2]) {
        let [old, new] = sides.map(|text| text.filter(|text| !text.is_empty()).map(str::to_owned));
        self.list.push(RustChange { change, item, owner: owner.into(), name: name.into(), old, new });
    }

    /// Whether two types are the same, but for types in them that were renamed.
    fn same(&self, old: &str, new: &str) -> bool {
        let words = |text| str::split_inclusive(text, |c: char| !(c.is_alphanumeric() || c == '_'));
        let renamed = words(old).map(|word| {
            let name = word.trim_end_matches(|c: char| !(c.is_alphanumeric() || c == '_'));
            format!("{}{}", self.renames.get(name).unwrap_or(&name), &word[name.len()..])
        });
        renamed.collect::<String>() == new
    }

    fn compare(&mut self, [old, new]: [&ApiType; 2]) {
        let owner = &new.name;
        if old.name != new.name {
            self.push(Edit::Renamed, Item::Type, owner, owner, [Some(&old.name), Some(owner)]);
        }
        if (old.kind, &old.generics) != (new.kind, &new.generics) {
            let [old, new] = [old, new].map(|ty| {
                let keyword = if ty.kind == ApiKind::Struct { "struct" } else { "enum" };
                format!("{keyword} {}{}", ty.name, ty.generics)
            });
            self.push(Edit::Retyped, Item::Type, owner, owner, [Some(&old), Some(&new)]);
        }
        if old.kind != new.kind {
            return;
        }
        let item = if new.kind == ApiKind::Struct { Item::Field } else { Item::Variant };
        self.members(item, owner, [&old.members, &new.members]);
        self.members(Item::Method, owner, [&old.methods, &new.methods]);
    }

    fn members(&mut self, item: Item, owner: &str, [old, new]: [&[ApiMember]; 2]) {
        let names = [old, new].map(|members| members.iter().map(|member| &member.name).collect::<Vec<_>>());
        let alike = |a: usize, b: usize| self.same(&old[a].ty, &new[b].ty) && old[a].tag == new[b].tag;
        let partners = pair_names(&names[OLD], &names[NEW], alike);
        for (was, partner) in old.iter().zip(&partners) {
            match partner.map(|partner| &new[partner]) {
                None => self.push(Edit::Removed, item, owner, &was.name, [Some(&was.ty), None]),
                Some(now) if was.name != now.name => {
                    self.push(Edit::Renamed, item, owner, &now.name, [Some(&was.name), Some(&now.name)]);
                }
                Some(now) if !self.same(&was.ty, &now.ty) => {
                    self.push(Edit::Retyped, item, owner, &now.name, [Some(&was.ty), Some(&now.ty)]);
                }
                Some(_) => {}
            }
        }
        for (added, _) in
            new.iter().zip(reversed(&partners, new.len())).filter(|(_, partner)| partner.is_none())
        {
            self.push(Edit::Added, item, owner, &added.name, [None, Some(&added.ty)]);
        }
    }
}

impl std::fmt::Display for RustChange {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let shown =
            |text: &Option<String>| text.as_ref().map_or("nothing".into(), |text| format!("`{text}`"));
        let name = if self.change == Edit::Renamed { self.old.as_ref() } else { None }.unwrap_or(&self.name);
        match self.item {
            Item::Type => write!(f, "type `{name}`"),
            Item::Field => write!(f, "field `{}.{name}`", self.owner),
            Item::Variant => write!(f, "variant `{}::{name}`", self.owner),
            Item::Method => write!(f, "method `{}::{name}`", self.owner),
        }?;
        match (self.change, &self.new) {
            (Edit::Added, Some(ty)) => write!(f, " is new, as `{ty}`"),
            (Edit::Added, None) => f.write_str(" is new"),
            (Edit::Removed, _) => f.write_str(" is gone"),
            (Edit::Renamed, _) => write!(f, " is renamed to `{}`", self.name),
            (Edit::Retyped, _) => write!(f, " was {} and is now {}", shown(&self.old), shown(&self.new)),
        }
    }
}
