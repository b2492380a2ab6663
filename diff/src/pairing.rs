//! Which parts of the old spec are which parts of the new one.
//!
//! Equal names pair up. What is left is taken for renamed where its place and type are the same. A wrong guess
//! cannot hide a change, since the proof checks whatever is paired.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::Hash;

use sniff_spec::ir::{EnumId, Origin, RecordId, ShapeId, Spec, StatementKind, TableId, Type, UnionId};

use super::{NEW, OLD, proof};

/// For each old item, the index of its partner.
pub type Partners = Vec<Option<usize>>;

pub struct Pairing<'a> {
    pub specs: [&'a Spec; 2],
    pub records: BTreeMap<RecordId, RecordId>,
    pub shapes: BTreeMap<ShapeId, (ShapeId, Partners)>,
    pub unions: BTreeMap<UnionId, (UnionId, Partners)>,
    pub enums: BTreeMap<EnumId, EnumId>,
    /// The reverse of `records`.
    old_records: HashMap<RecordId, RecordId>,
    tables: Partners,
    /// The names that one paired shape has lost and another has gained.
    strays: HashSet<&'a str>,
}

/// Pairs equal names. The others pair up in order, after the same neighbour, where `alike` allows.
pub fn pair_names<N: Eq + Hash>(old: &[N], new: &[N], alike: impl Fn(usize, usize) -> bool) -> Partners {
    let places: HashMap<_, _> = new.iter().enumerate().rev().map(|(place, name)| (name, place)).collect();
    let mut partners: Partners = old.iter().map(|name| places.get(name).copied()).collect();
    let old: HashSet<_> = old.iter().collect();
    let mut next = 0;
    for (index, partner) in partners.iter_mut().enumerate() {
        let mut unclaimed = (next..new.len()).take_while(|&other| !old.contains(&new[other]));
        match *partner {
            Some(other) => next = next.max(other + 1),
            None => {
                *partner = unclaimed.find(|&other| alike(index, other));
                next = partner.map_or(next, |other| other + 1);
            }
        }
    }
    partners
}

/// For each of so many new items, the index of its partner.
pub fn reversed(partners: &Partners, count: usize) -> Partners {
    let mut reversed = vec![None; count];
    for (old, new) in partners.iter().enumerate().rev() {
        new.iter().for_each(|&new| reversed[new] = Some(old));
    }
    reversed
}

impl<'a> Pairing<'a> {
    pub fn new(specs: [&'a Spec; 2]) -> Self {
        let [old, new] = specs.map(|spec| spec.tables.iter().map(|table| &table.name).collect::<Vec<_>>());
        let (records, shapes, unions, enums, old_records) = Default::default();
        let tables = pair_names(&old, &new, |_, _| true);
        let mut pairing =
            Self { specs, records, shapes, unions, enums, old_records, tables, strays: HashSet::new() };
        pairing.pair_enums();
        pairing.pair_records();
        pairing.unpair_moved_names();
        pairing
    }

    pub fn side(&'a self, side: usize) -> Side<'a> {
        Side { pairing: self, side }
    }

    fn pair_enums(&mut self) {
        let [old, new] = self.specs.map(|spec| &spec.enums);
        let names = [old, new].map(|enums| enums.iter().map(|declared| &declared.name).collect::<Vec<_>>());
        let shares_a_member = |a: usize, b: usize| {
            old[a].members.iter().any(|a| new[b].members.iter().any(|b| a.name == b.name))
        };
        let partners = pair_names(&names[OLD], &names[NEW], shares_a_member).into_iter().enumerate();
        self.enums = partners.filter_map(|(old, new)| Some((EnumId(old), EnumId(new?)))).collect();
    }

    fn pair_records(&mut self) {
        let [old, new] = self.specs;
        let by_name: HashMap<String, RecordId> =
            new.records.iter().enumerate().map(|(id, record)| (record.full_name(), RecordId(id))).collect();
        for (id, record) in old.records.iter().enumerate() {
            by_name
                .get(&record.full_name())
                .into_iter()
                .for_each(|&partner| self.add_record(RecordId(id), partner));
        }
        if let (Some(old), Some(new)) = (old.root, new.root) {
            self.add_record(old, new);
        }
        self.pair_shapes_of_records();
        // A renamed record that no paired field leads to.
        let left: Vec<_> =
            (0..old.records.len()).map(RecordId).filter(|a| !self.records.contains_key(a)).collect();
        for (a, b) in left.into_iter().flat_map(|a| (0..new.records.len()).map(move |b| (a, RecordId(b)))) {
            let names =
                |spec: &'a Spec, id: RecordId| spec[spec[id].shape].slots.iter().map(|slot| &slot.name);
            if self.is_free(a, b) && names(old, a).eq(names(new, b)) && self.may_be_renamed(a, b) {
                self.add_record(a, b);
            }
        }
        self.pair_shapes_of_records();
    }

    fn pair_shapes_of_records(&mut self) {
        let [old, new] = self.specs;
        loop {
            let records = self.records.iter().map(|(&a, &b)| (old[a].shape, new[b].shape));
            let pending: Vec<_> = records.filter(|(shape, _)| !self.shapes.contains_key(shape)).collect();
            if pending.is_empty() {
                break;
            }
            pending.into_iter().for_each(|(old, new)| self.pair_shapes(old, new));
        }
    }

    /// A field is not taken for renamed if either of its names has moved, to or from another shape.
    fn unpair_moved_names(&mut self) {
        let specs = self.specs;
        let names = |side: usize, id: ShapeId| specs[side][id].slots.iter().map(|slot| slot.name.as_str());
        let (mut only, mut paired): ([HashSet<&str>; 2], [HashSet<ShapeId>; 2]) = Default::default();
        for ids in self.shapes.iter().map(|(old, (new, _))| [*old, *new]) {
            for side in [OLD, NEW] {
                let theirs: HashSet<_> = names(1 - side, ids[1 - side]).collect();
                only[side].extend(names(side, ids[side]).filter(|name| !theirs.contains(name)));
                paired[side].insert(ids[side]);
            }
        }
        self.strays = &only[OLD] & &only[NEW];
        for side in [OLD, NEW] {
            let unpaired = (0..specs[side].shapes.len()).map(ShapeId).filter(|id| !paired[side].contains(id));
            only[side].extend(unpaired.flat_map(|id| names(side, id)));
        }
        for (old, (new, partners)) in &mut self.shapes {
            for (name, partner) in names(OLD, *old).zip(partners) {
                partner.take_if(|other| {
                    let other = specs[NEW][*new].slots[*other].name.as_str();
                    name != other && (only[NEW].contains(name) || only[OLD].contains(other))
                });
            }
        }
    }

    /// Whether a value would change its name at these paths, to or from one that has gone to another record.
    pub fn has_strayed(&self, paths: [Option<&str>; 2]) -> bool {
        let names = paths.map(|path| path?.rsplit('.').next()?.split('[').next());
        names[OLD] != names[NEW] && names.iter().flatten().any(|name| self.strays.contains(name))
    }

    fn is_free(&self, old: RecordId, new: RecordId) -> bool {
        !self.records.contains_key(&old) && !self.old_records.contains_key(&new)
    }

    fn add_record(&mut self, old: RecordId, new: RecordId) {
        if self.is_free(old, new) {
            self.records.insert(old, new);
            self.old_records.insert(new, old);
        }
    }

    /// Whether two records may be one, under a new name or with its type arguments spelled otherwise.
    fn may_be_renamed(&self, old: RecordId, new: RecordId) -> bool {
        let (a, b) = (&self.specs[OLD][old], &self.specs[NEW][new]);
        let has = |side: usize, name: &str| self.specs[side].records.iter().any(|record| record.name == name);
        let same_arguments = a.generics.len() == b.generics.len()
            && a.generics.iter().zip(&b.generics).all(|(a, b)| match (&a.argument, &b.argument) {
                (Some((_, a)), Some((_, b))) => self.alike(a, b),
                (a, b) => a.is_none() && b.is_none(),
            });
        same_arguments && (a.name == b.name || !has(NEW, &a.name) && !has(OLD, &b.name))
    }

    /// Whether two types are the same, or may be once their parts are paired.
    fn alike(&self, old: &Type, new: &Type) -> bool {
        match (old, new) {
            (Type::Array(a, n), Type::Array(b, m)) => n == m && self.alike(a, b),
            (Type::List(a), Type::List(b)) => self.alike(a, b),
            (Type::Enum(a), Type::Enum(b)) => self.enums.get(a) == Some(b),
            (Type::Struct(a), Type::Struct(b)) => match self.records_of(*a, *b) {
                Some((a, b)) => {
                    self.records.get(&a) == Some(&b) || self.is_free(a, b) && self.may_be_renamed(a, b)
                }
                None => {
                    self.specs[OLD][*a].origin != Origin::Record
                        && self.specs[NEW][*b].origin != Origin::Record
                }
            },
            (Type::Union(_), Type::Union(_)) | (Type::Extern(_), Type::Extern(_)) => true,
            _ => old == new,
        }
    }

    fn records_of(&self, old: ShapeId, new: ShapeId) -> Option<(RecordId, RecordId)> {
        let (a, b) = (&self.specs[OLD][old], &self.specs[NEW][new]);
        (a.origin == Origin::Record && b.origin == Origin::Record).then_some((a.record, b.record))
    }

    fn pair_shapes(&mut self, old: ShapeId, new: ShapeId) {
        let (a, b) = (&self.specs[OLD][old].slots, &self.specs[NEW][new].slots);
        let names = [a, b].map(|slots| slots.iter().map(|slot| &slot.name).collect::<Vec<_>>());
        let alike = |i: usize, j: usize| a[i].optional == b[j].optional && self.alike(&a[i].ty, &b[j].ty);
        let partners = pair_names(&names[OLD], &names[NEW], alike);
        self.shapes.insert(old, (new, partners.clone()));
        for (slot, partner) in a.iter().zip(partners) {
            partner.into_iter().for_each(|partner| self.pair_types(&slot.ty, &b[partner].ty));
        }
    }

    fn pair_types(&mut self, old: &Type, new: &Type) {
        match (old, new) {
            (Type::Array(a, _) | Type::List(a), Type::Array(b, _) | Type::List(b)) => self.pair_types(a, b),
            (Type::Struct(a), Type::Struct(b)) if self.alike(old, new) => match self.records_of(*a, *b) {
                Some((a, b)) => self.add_record(a, b),
                None if !self.shapes.contains_key(a) => self.pair_shapes(*a, *b),
                None => {}
            },
            (Type::Union(a), Type::Union(b)) if !self.unions.contains_key(a) => self.pair_unions(*a, *b),
            _ => {}
        }
    }

    fn pair_unions(&mut self, old: UnionId, new: UnionId) {
        let (a, b) = (&self.specs[OLD][old].variants, &self.specs[NEW][new].variants);
        let labels = [a, b].map(|variants| variants.iter().map(|variant| &variant.label).collect::<Vec<_>>());
        let partners = pair_names(&labels[OLD], &labels[NEW], |i, j| a[i].tag == b[j].tag);
        self.unions.insert(old, (new, partners.clone()));
        for (variant, partner) in a.iter().zip(partners) {
            partner.into_iter().for_each(|partner| self.pair_shapes(variant.shape, b[partner].shape));
        }
    }

    /// Every input of two records, with its name and its index in each.
    pub fn inputs(&self, records: [RecordId; 2]) -> Vec<(&'a str, [Option<usize>; 2])> {
        let [old, new] = [OLD, NEW].map(|side| &self.specs[side][records[side]]);
        let names =
            [old, new].map(|record| record.inputs.iter().map(|input| &*input.name).collect::<Vec<_>>());
        let alike = |a: usize, b: usize| old[old.inputs[a].cell].ty == new[new.inputs[b].cell].ty;
        let partners = pair_names(&names[OLD], &names[NEW], alike);
        let in_new = reversed(&partners, new.inputs.len()).into_iter().enumerate();
        let in_new = in_new.map(|(b, a)| (names[NEW][b], [a, Some(b)]));
        let only_old = (0..old.inputs.len())
            .filter(|&a| partners[a].is_none())
            .map(|a| (names[OLD][a], [Some(a), None]));
        in_new.chain(only_old).collect()
    }

    /// The numbers, old and new, of the members that two enums give different numbers.
    pub fn renumbered(&self, old: EnumId, new: EnumId) -> Vec<i128> {
        let values: HashMap<_, _> = self.specs[NEW][new].members.iter().map(|b| (&b.name, b.value)).collect();
        let pairs =
            self.specs[OLD][old].members.iter().filter_map(|a| Some([a.value, *values.get(&a.name)?]));
        let pairs = pairs.filter(|[old, new]| old != new);
        pairs.flatten().collect()
    }
}

/// One spec, in which whatever has a partner goes by its name in the new spec.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pairing: &'a Pairing<'a>,
    side: usize,
}

impl<'a> Side<'a> {
    pub fn spec(self) -> &'a Spec {
        self.pairing.specs[self.side]
    }

    pub fn slot(self, shape: ShapeId, slot: usize) -> &'a str {
        let pair = self.pairing.shapes.get(&shape).filter(|_| self.side == OLD);
        let partner =
            pair.and_then(|(new, partners)| Some(&self.pairing.specs[NEW][*new].slots[partners[slot]?]));
        &partner.unwrap_or(&self.spec()[shape].slots[slot]).name
    }

    pub fn variant(self, union: UnionId, variant: usize) -> &'a str {
        let pair = self.pairing.unions.get(&union).filter(|_| self.side == OLD);
        let partner = pair
            .and_then(|(new, partners)| Some(&self.pairing.specs[NEW][*new].variants[partners[variant]?]));
        &partner.unwrap_or(&self.spec()[union].variants[variant]).label
    }

    pub fn table(self, table: TableId) -> &'a str {
        let partner = (self.side == OLD).then(|| self.pairing.tables[table.0]).flatten();
        &partner.map_or(&self.spec()[table], |partner| &self.pairing.specs[NEW].tables[partner]).name
    }

    /// The old and the new record, if this one has a partner.
    fn pair(self, record: RecordId) -> Option<[RecordId; 2]> {
        match self.side {
            OLD => Some([record, *self.pairing.records.get(&record)?]),
            _ => Some([*self.pairing.old_records.get(&record)?, record]),
        }
    }

    /// For each export, a name that no other of its record has.
    pub fn exports(self, record: RecordId) -> Vec<String> {
        let mut names = export_names(self.spec(), record);
        if let Some(records) = self.pair(record).filter(|_| self.side == OLD) {
            let theirs = export_names(self.pairing.specs[NEW], records[NEW]);
            for (own, partner) in pair_names(&names, &theirs, |_, _| true).into_iter().enumerate() {
                partner.into_iter().for_each(|partner| names[own].clone_from(&theirs[partner]));
            }
        }
        names
    }

    /// For a record with a partner: its id in the new spec, and those of its inputs that both have.
    pub fn call(self, record: RecordId) -> Option<(RecordId, Vec<usize>)> {
        let records = self.pair(record)?;
        let shared =
            self.pairing.inputs(records).into_iter().filter_map(|(_, [old, new])| Some([old?, new?]));
        Some((records[NEW], shared.map(|inputs| inputs[self.side]).collect()))
    }

    /// What a condition would call a field; nothing for a literal or a count prefix.
    pub fn spoken_name(self, origin: proof::Origin) -> String {
        let field = |(record, statement): proof::Site| match &self.spec()[record][statement].kind {
            StatementKind::Field(field) => Some(field),
            _ => None,
        };
        match (field(origin.site), field(origin.outermost)) {
            (Some(own), _)
                if own.wire.int().is_none() && !matches!(own.wire, sniff_spec::ir::Wire::Bool(_)) =>
            {
                String::new()
            }
            (Some(own), Some(outer)) if origin.site != origin.outermost => {
                format!("{}.{}", outer.name, own.name)
            }
            (own, _) => own.map(|own| own.name.clone()).unwrap_or_default(),
        }
    }
}

fn export_names(spec: &Spec, record: RecordId) -> Vec<String> {
    let mut counts = HashMap::new();
    let names = spec[record].exports.iter().map(|&cell| &spec[record][cell].name);
    names
        .map(|name| format!("{name} {}", counts.entry(name).and_modify(|count| *count += 1).or_insert(0)))
        .collect()
}
