//! How the writer gets each derived field, and what it does about each amount.

use super::derive::{like_list, slot_of_early};
use super::draft::{DefId, DefKind, Draft, NOTE, Pick, Use, UseKind};
use super::paths;
use super::types::{can_be_late, list_of};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{
    Action, Amount, ArmTag, Duty, Early, Endian, Expr, IntEncoding, IntWire, Prim, Progress, Role, Solve,
    Source, Spec, StatementId, StatementKind, Tag, Type, Wire,
};

pub fn plan(spec: &Spec, draft: &mut Draft) -> Vec<Diagnostic> {
    let mut uses_of = vec![Vec::new(); draft.defs.len()];
    for (place, known) in draft.uses.iter().enumerate() {
        for (def, _) in &known.linear.target.sources {
            uses_of[def.0].push(place);
        }
    }
    for id in draft.ids() {
        if let Some(def) = draft.site(id).def {
            let uses = &uses_of[def.0];
            if draft.site(id).setters.is_empty() {
                deferred(draft, id, def, uses)
            } else {
                derived(spec, draft, id, def, uses)
            }
        }
    }
    spread_late(draft);
    (0..draft.uses.len()).for_each(|place| duty(spec, draft, place));
    let is_set = |id: &StatementId| draft.uses.iter().any(|known| known.statement == Some(*id) && known.sets);
    let keys = draft.ids().filter_map(|id| match &draft.record[id].kind {
        StatementKind::Shared(shared) if !is_set(&id) => Some((draft.record[id].span, &shared.key.text)),
        _ => None,
    });
    let hint = "the writer numbers the entries, so the key must be a field that leads to this `ref` whenever it is read";
    keys.map(|(span, key)| {
        Diagnostic::new(Code::Unwritable, span, format!("the key `{key}` cannot be derived")).hint(hint)
    })
    .collect()
}

fn deferred(draft: &mut Draft, id: StatementId, def: DefId, uses: &[usize]) {
    let is_read = !draft.def(def).mentions.is_empty() || !uses.is_empty();
    let path = paths::inside(&draft.record[id].path, &draft.branch(draft.site(id).settled_in).loops);
    let field = draft.field_mut(id);
    if let Role::Deferred { seed, blame, .. } = &mut field.role {
        (*seed, *blame) = (is_read.then_some(NOTE), path);
        let cell = field.cell;
        draft.record[cell].late = true;
    }
}

fn derived(spec: &Spec, draft: &mut Draft, id: StatementId, def: DefId, uses: &[usize]) {
    let setters: Vec<_> = draft.site(id).setters.iter().map(|&place| &draft.uses[place]).collect();
    let derived_by = setters.iter().filter_map(|setter| setter.statement).collect();
    let seed = needs_seed(draft, def, &setters, uses).then_some(NOTE);
    let role = match setters[..] {
        [setter] if slot_of_early(draft, def, setter).is_some() => {
            Role::Early(early(spec, draft, id, setter))
        }
        [setter] if uses.len() == 1 && can_be_patched(draft, id, def, setter) => Role::Patched,
        [setter, ..] if matches!(setter.linear.target.pick, Pick::Elements(_)) => {
            let like = like_list(draft, def, setter)
                .filter(|_| setters.len() == 1)
                .and_then(|list| draft.site(list).slot);
            Role::LateArray { like, seed }
        }
        _ => Role::Late(seed),
    };
    let field = draft.field_mut(id);
    (field.role, field.derived_by) = (role, derived_by);
    if let (Role::LateArray { .. }, Wire::Run { length, .. }) = (&field.role, &field.wire) {
        let byte = IntWire { bits: 8, signed: false, encoding: IntEncoding::Bytes(Endian::Little) };
        field.wire = Wire::Array {
            items: None,
            element: Box::new(Wire::Int(byte)),
            length: length.clone(),
            progress: Progress::Sure,
        };
    }
    let (cell, is_late) = (field.cell, matches!(field.role, Role::Late(_) | Role::LateArray { .. }));
    if let Role::LateArray { .. } = field.role {
        let element = field.wire.leaf().int().map_or(Prim::U8, IntWire::prim);
        draft.record[cell].ty = list_of(Type::Int(element));
    }
    draft.record[cell].late = is_late;
}

fn early(spec: &Spec, draft: &Draft, id: StatementId, setter: &Use) -> Early {
    let user = setter.statement.expect("an early field has a statement that sets it");
    let slot = draft.site(user).slot.expect("that statement fills a slot");
    let encoding = if let Some(Wire::Run { encoding, .. }) = draft.field(user).map(|field| &field.wire) {
        Some(*encoding)
    } else {
        None
    };
    let (scale, offset) = (setter.linear.scale, setter.linear.rest.as_int().unwrap_or(0));
    let source =
        if setter.kind == UseKind::Tag { Source::Tag } else { Source::Length { encoding, scale, offset } };
    Early { slot, source, blame: paths::of_slot(spec, draft.site(id).shape, slot, &draft.site(id).base) }
}

/// Whether a field is a size that nothing needs before its region ends.
fn can_be_patched(draft: &Draft, id: StatementId, def: DefId, setter: &Use) -> bool {
    let (Some(field), Some(region)) = (draft.field(id), setter.statement) else { return false };
    let is_bytes = matches!(field.wire, Wire::Int(IntWire { encoding: IntEncoding::Bytes(_), .. }));
    let is_direct = setter.kind == UseKind::Size && setter.linear.target.expr == Expr::Cell(field.cell);
    let is_beside = (draft.site(id).branch, draft.site(id).space)
        == (draft.site(region).branch, draft.site(region).space);
    let is_summed = draft.sums.iter().any(|sum| sum.statements.contains(&id.0));
    is_bytes && is_direct && is_beside && !is_summed && draft.def(def).mentions.is_empty()
}

/// Whether the file's own value is needed as the first guess: where the writer acts on it, or may not find it.
fn needs_seed(draft: &Draft, def: DefId, setters: &[&Use], uses: &[usize]) -> bool {
    let set_by = |setter: &&Use| match (setter.kind, setter.statement) {
        (UseKind::Size | UseKind::DecodedSize | UseKind::Key, Some(id)) => draft.site(id).end,
        (UseKind::Offset, _) | (_, None) => usize::MAX,
        (_, Some(id)) => id.0 + 1,
    };
    let set_by = setters.iter().map(set_by).max().unwrap_or(0);
    let is_evaluated = |known: &Use| match (known.kind, known.statement) {
        (UseKind::Count | UseKind::Tag, Some(id)) => {
            !known.sets && id.0 < set_by && (known.kind == UseKind::Tag || draft.site(id).slot.is_none())
        }
        (UseKind::Length(_), Some(id)) => {
            id.0 < set_by
                && draft
                    .field(id)
                    .is_some_and(|field| matches!(field.wire.leaf(), Wire::Run { fill: Some(_), .. }))
                && !known.sets
        }
        _ => false,
    };
    set_by == usize::MAX
        || draft.def(def).mentions.iter().any(|&at| at <= set_by)
        || uses.iter().any(|&place| is_evaluated(&draft.uses[place]))
}

/// A cell that is given a late value whole is late too, so that the value can still be solved through it.
fn spread_late(draft: &mut Draft) {
    let (mut copies, mut late) = (vec![Vec::new(); draft.record.cells.len()], Vec::new());
    draft.record.visit_actions(&mut |action| {
        if let Action::Assign(cell, value) | Action::Push(cell, value) = action
            && let Some(source) = value.source()
        {
            copies[source.0].push(cell.0);
        }
    });
    let cells = &mut draft.record.cells;
    late.extend((0..cells.len()).filter(|&cell| cells[cell].late));
    while let Some(source) = late.pop() {
        for &cell in &copies[source] {
            if can_be_late(&cells[cell].ty) && !std::mem::replace(&mut cells[cell].late, true) {
                late.push(cell);
            }
        }
    }
}

fn duty(spec: &Spec, draft: &mut Draft, place: usize) {
    let known = &draft.uses[place];
    let (Some(id), target) = (known.statement, &known.linear.target) else { return };
    let fields = || {
        target.sources.iter().filter_map(|(def, _)| {
            if let DefKind::Field(id) = draft.def(*def).kind { Some(id) } else { None }
        })
    };
    let set = fields()
        .find(|&field| draft.site(field).setters == [place])
        .and_then(|field| Some((field, &draft.field(field)?.role)));
    let is_late = target.expr.source().is_some_and(|cell| draft.record[cell].late);
    let is_open = known.kind == UseKind::Offset
        || !target.steps.is_empty()
        || fields().any(|field| !draft.site(field).setters.is_empty());
    let is_known = match draft.field(id).map(|field| &field.role) {
        Some(Role::LateArray { like, .. }) => like.is_some(),
        _ => known.kind != UseKind::Count || draft.site(id).slot.is_some(),
    };
    let (scale, rest) = (known.linear.scale, known.linear.rest.clone());
    let duty = match set {
        Some((_, Role::Early(_))) if target.sure => Duty::Met,
        Some((field, Role::Patched)) => Duty::Patch { field, scale, offset: rest.as_int().unwrap_or(0) },
        _ if is_late && is_open && is_known => {
            Duty::Solve(Solve { target: target.expr.clone(), scale, rest })
        }
        _ => Duty::Check,
    };
    let (kind, sets, value, nulls) = (known.kind, known.sets, target.expr.clone(), known.nulls.clone());
    for (branch, skips_if, offset) in nulls {
        if let StatementKind::If(branch) = &mut draft.record[branch].kind {
            branch.nulls.push((skips_if, offset));
            branch.nulls.dedup();
        }
    }
    match &mut draft.record[id].kind {
        StatementKind::Match(choice) if sets => {
            let solve =
                (duty != Duty::Met).then(|| Solve { target: value.clone(), scale: 1, rest: Expr::int(0) });
            for (arm, variant) in choice.arms.iter_mut().zip(&spec[choice.union].variants) {
                arm.tag = if solve.is_none() && !variant.holds_tag { ArmTag::Met } else { ArmTag::Check };
            }
            choice.tag = Some(Tag { value, solve });
        }
        statement => amount_of(statement, kind).into_iter().for_each(|amount| amount.duty = duty.clone()),
    }
}

fn amount_of(statement: &mut StatementKind, kind: UseKind) -> Option<&mut Amount> {
    match (statement, kind) {
        (StatementKind::Field(field), UseKind::Length(depth)) => {
            field.wire.parts_mut().0.into_iter().nth(depth)?.amount_mut()
        }
        (StatementKind::Within(region), UseKind::DecodedSize) => region.codec.as_mut()?.size.as_mut(),
        (statement, _) => statement.parts_mut().0.into_iter().next(),
    }
}
