//! Comparing what values do not hold: counts, sizes, offsets and checksums.

use rustc_hash::{FxHashMap, FxHashSet};
use sniff_spec::ir::{Length, Prim, StatementKind, Type, Wire};

use super::align::Partners;
use super::{Comparison, Difference, Side};
use crate::Value;
use crate::outline::{Id, Outline, Sort};

struct Walk<'w, 's> {
    comparison: &'w mut Comparison<'s>,
    outlines: [&'w Outline; 2],
    /// The new index of each item of the old lists that have shifted.
    shifted: FxHashMap<Id, &'w Partners>,
    /// The paths of the differences in the values.
    stored: FxHashSet<String>,
    most: usize,
}

impl Comparison<'_> {
    /// Adds as many differences again, of the derived fields in the outlines of the two values.
    pub fn add_derived(&mut self, outlines: [&Outline; 2]) {
        let by_path = std::mem::take(&mut self.shifted);
        let lists = by_path
            .iter()
            .flat_map(|(path, partners)| outlines[0].find(path).into_iter().map(move |id| (id, partners)));
        let most = self.found.len().saturating_add(self.most);
        let stored = self.found.iter().map(|difference| difference.path().to_owned()).collect();
        Walk { comparison: self, outlines, shifted: lists.collect(), stored, most }
            .entries(outlines.map(Outline::root));
    }
}

fn is_same(a: &Sort, b: &Sort) -> bool {
    (a.site, a.class) == (b.site, b.class) && a.text == b.text
}

impl Walk<'_, '_> {
    fn entries(&mut self, ids: [Id; 2]) {
        let [old, new] = self.outlines;
        let (sort, values) = (old.sort(ids[0]), [old.entry(ids[0]).value, new.entry(ids[1]).value]);
        if self.comparison.found.len() >= self.most {
            return;
        }
        if sort.has_default && (values[0] == values[1] || self.stored.contains(&new.label(ids[1]))) {
            return;
        }
        if sort.is_derived || sort.has_default {
            let record = &self.comparison.spec[sort.site.record];
            if let (StatementKind::Field(field), true) =
                (&record[sort.site.statement].kind, values[0] != values[1])
            {
                self.note(ids, &record[field.cell].ty, values, |label| label);
            }
            return;
        }
        if let Some(
            Wire::Array { length: Length::Prefix(_), .. } | Wire::Run { length: Length::Prefix(_), .. },
        ) = &sort.wire
        {
            let encoding =
                if let Some(Wire::Run { encoding, .. }) = sort.wire { Some(encoding) } else { None };
            let [a, b] = values.map(|value| value.length(encoding));
            if a != b {
                self.note(ids, &Type::Int(Prim::U64), [a, b].map(|n| Value::int(n as i128)), |label| {
                    format!("len({label})")
                });
            }
        }
        if sort.is_list() {
            return self.items(ids);
        }
        let mut next = 0;
        for child in old.children(ids[0]) {
            let mut theirs = (next..).map_while(|place| Some((place, new.child(ids[1], place)?)));
            if let Some((place, partner)) =
                theirs.find(|&(_, other)| is_same(old.sort(child), new.sort(other)))
            {
                next = place + 1;
                self.entries([child, partner]);
            }
        }
    }

    fn items(&mut self, lists: [Id; 2]) {
        let ([old, new], shifted) = (self.outlines, self.shifted.get(&lists[0]).copied());
        let partner = |index| shifted.map_or(Some(index), |partners| partners.of(index));
        let (count, mut index) = (old.child_count(lists[0]), 0);
        while index < count && self.comparison.found.len() < self.most {
            let place = partner(index);
            let same = place.and_then(|place| old.same_page(new, lists, [index, place]));
            if let Some(other) = place.filter(|_| same.is_none()).and_then(|place| new.child(lists[1], place))
            {
                old.child(lists[0], index).into_iter().for_each(|item| self.entries([item, other]));
            }
            index += same.unwrap_or(1);
        }
    }

    fn note(&mut self, ids: [Id; 2], ty: &Type, values: [Value; 2], name: fn(String) -> String) {
        let side = |side: usize| {
            Some(Side { path: name(self.outlines[side].label(ids[side])), value: values[side].clone() })
        };
        self.comparison.found.push(Difference {
            sides: [side(0), side(1)],
            ty: ty.clone(),
            is_derived: true,
        });
    }
}
