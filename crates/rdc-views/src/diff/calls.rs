//! Markers, and the calls between actions.
//!
//! Most calls only set what the actions' facts hold already, and would tell each change twice. So they are compared only
//! if no action differs, which catches whatever the facts miss. Barriers are always compared.

use std::collections::{HashMap, VecDeque};

use rdc_core::{
    Api, Error,
    frame::{Eid, Kind, Part},
};

use super::{
    ChangeKind, Place,
    actions::Step,
    digest::digest,
    facts::{Fact, Section, differs, side_by_side},
    groups::{Groups, Subject},
    layouts::CallKind,
    meter::{Meter, Phase},
    outline::{Outliner, is_item},
};

struct Call {
    eid: Eid,
    /// What another call must have in common with it to be the same one, changed.
    family: u64,
    digest: u64,
    /// That of the next action which kept its place.
    position: usize,
}

pub fn compare(
    steps: &[Step],
    outliners: &mut [Outliner; 2],
    groups: &mut Groups,
    meter: &mut Meter,
) -> Result<(), Error> {
    // Each event is listed, and at worst reported too.
    meter.begin(Phase::Calls, outliners.iter().map(|it| 2 * it.side.frame.events().len()).sum())?;
    let barriers_only = groups.first_position().is_some();
    let mut calls_of = |side: usize| calls(steps, side, &mut outliners[side], barriers_only, meter);
    for pair in unmatched(&[calls_of(0)?, calls_of(1)?]) {
        meter.advance(pair.iter().flatten().count())?;
        let facts = [0, 1].map(|side| {
            let event = pair[side].and_then(|call| outliners[side].side.frame.event(call.eid));
            event.map(|event| outliners[side].arguments(event.chunk)).unwrap_or_default()
        });
        report(ChangeKind::Calls, pair, &facts, groups);
    }
    for pair in unmatched(&[0, 1].map(|side| markers(steps, side, &outliners[side]))) {
        let facts = [0, 1].map(|side| {
            let label = pair[side].and_then(|call| outliners[side].side.frame.action(call.eid)?.label.as_deref());
            label.map(|label| Fact::new("name", label)).into_iter().collect()
        });
        report(ChangeKind::Markers, pair, &facts, groups);
    }
    Ok(())
}

fn report(kind: ChangeKind, [a, b]: [Option<&Call>; 2], facts: &[Vec<Fact>; 2], groups: &mut Groups) {
    let Some(call) = b.or(a) else { return };
    let place = Place { a: a.map(|call| call.eid), b: b.map(|call| call.eid) };
    let facts: Vec<_> = match a.and(b) {
        Some(_) => side_by_side(&facts[0], &facts[1]).into_iter().filter(differs).collect(),
        None => facts.iter().flatten().filter(|fact| fact.digest != 0).map(|fact| [Some(fact); 2]).collect(),
    };
    groups.add(kind, call.family, Subject { place, position: call.position, noun: Kind::Other }, &facts);
}

fn calls(
    steps: &[Step],
    side: usize,
    outliner: &mut Outliner,
    barriers_only: bool,
    meter: &mut Meter,
) -> Result<Vec<Call>, Error> {
    let (of, mut digests) = (outliner.side, HashMap::new());
    let kept = steps.iter().enumerate().filter(|(_, step)| !step.has_moved && step.items.iter().all(Option::is_some));
    let mut kept = kept.filter_map(|(position, step)| Some((step.items[side]?.eid, position))).peekable();
    let mut calls = Vec::new();
    let mut open_command_buffers = 0_u32;
    for (eid, event) in (1..).zip(of.frame.events()) {
        meter.advance(1)?;
        match event.part {
            Part::Begin => open_command_buffers += 1,
            Part::End => open_command_buffers = open_command_buffers.saturating_sub(1),
            _ => {}
        }
        let kind = CallKind::of(of.capture, event.chunk);
        let is_told = |kind| is_item(kind) || matches!(kind, Kind::Region | Kind::Marker | Kind::Pop);
        if !matches!(event.part, Part::Call | Part::Batch(0))
            || barriers_only && kind != Some(CallKind::Barrier)
            || kind == Some(CallKind::Incidental)
            || of.frame.action(eid).is_some_and(|action| is_told(action.kind))
        {
            continue;
        }
        while kept.next_if(|next| next.0 < eid).is_some() {}
        let position = kept.peek().map_or(steps.len(), |next| next.1);
        let name = of.call_name(event.chunk);
        let arguments = *digests
            .entry(event.chunk)
            .or_insert_with(|| Section::new(ChangeKind::Calls, &*name, outliner.arguments(event.chunk)).digest);
        // Any thread can make Vulkan's other calls, so their place among the actions means nothing.
        let is_ordered = of.capture.api() != Api::Vulkan || open_command_buffers > 0;
        calls.push(Call {
            eid,
            family: digest(name),
            digest: digest((arguments, is_ordered.then_some(position))),
            position,
        });
    }
    Ok(calls)
}

/// But for regions that came or went with all of their actions.
fn markers(steps: &[Step], side: usize, outliner: &Outliner) -> Vec<Call> {
    let eids = |is_paired| {
        let steps = steps.iter().filter(|step| step.items[1 - side].is_some() == is_paired);
        let mut eids: Vec<_> = steps.filter_map(|step| Some(step.items[side]?.eid)).collect();
        eids.sort_unstable();
        eids
    };
    let (paired, unpaired) = (eids(true), eids(false));
    let markers = outliner.side.frame.actions().iter().filter(|action| {
        let holds_any = |eids: &[Eid]| {
            eids.get(eids.partition_point(|&eid| eid < action.eid)).is_some_and(|&eid| eid <= action.last)
        };
        matches!(action.kind, Kind::Region | Kind::Marker) && (holds_any(&paired) || !holds_any(&unpaired))
    });
    markers.map(|it| Call { eid: it.eid, family: 0, digest: digest(&it.label), position: it.eid as usize }).collect()
}

/// The calls that have no equal on the other side. Those of one family are paired, in order.
fn unmatched([a, b]: &[Vec<Call>; 2]) -> Vec<[Option<&Call>; 2]> {
    let all = [a, b].map(|calls| calls.iter().collect());
    let mut left = [Vec::new(), Vec::new()];
    for pair in pair_by(all, |call| call.digest).into_iter().filter(|pair| pair.iter().any(Option::is_none)) {
        left.iter_mut().zip(pair).for_each(|(left, call)| left.extend(call));
    }
    let mut pairs = pair_by(left, |call| call.family);
    pairs.sort_by_key(|[a, b]| b.or(*a).map(|call| (call.position, call.eid)));
    pairs
}

fn pair_by([a, b]: [Vec<&Call>; 2], key: fn(&Call) -> u64) -> Vec<[Option<&Call>; 2]> {
    let mut waiting = HashMap::<_, VecDeque<_>>::new();
    b.into_iter().for_each(|call| waiting.entry(key(call)).or_default().push_back(call));
    let mut pairs: Vec<_> =
        a.into_iter().map(|call| [Some(call), waiting.get_mut(&key(call)).and_then(VecDeque::pop_front)]).collect();
    let mut rest: Vec<_> = waiting.into_values().flatten().collect();
    rest.sort_unstable_by_key(|call| call.eid);
    pairs.extend(rest.into_iter().map(|call| [None, Some(call)]));
    pairs
}
