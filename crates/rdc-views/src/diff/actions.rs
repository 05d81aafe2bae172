//! The differences between aligned actions.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
    rc::Rc,
};

use rdc_core::{Error, ResourceId};

use super::{
    ChangeKind, Place,
    align::Alignment,
    differences::{Causes, Remembered, SectionPair},
    digest::digest,
    distance::Distances,
    facts::{Both, differs, name_of},
    groups::{Groups, Subject},
    meter::{Meter, Phase},
    outline::Item,
};

/// An action of either frame, with its partner if it has one.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub items: [Option<&'a Item>; 2],
    pub has_moved: bool,
}

impl Step<'_> {
    pub fn place(&self) -> Place {
        Place { a: self.items[0].map(|item| item.eid), b: self.items[1].map(|item| item.eid) }
    }

    pub fn item(&self) -> &Item {
        self.items[0].or(self.items[1]).expect("a step is made from an item")
    }
}

/// The actions of both frames, in the second's order. One that it lacks follows the last that kept its place.
pub fn steps<'a>([a, b]: &'a [Vec<Item>; 2], meter: &mut Meter) -> Result<Vec<Step<'a>>, Error> {
    let keys = [a, b].map(|items| items.iter().map(|item| item.keys).collect::<Vec<_>>());
    let mut distances = Distances::new();
    let alignment = Alignment::new([&keys[0], &keys[1]], |x, y| distances.between(&a[x], &b[y]), meter)?;
    let (moved, mut after) = (alignment.moved(), 0);
    let mut steps = Vec::new();
    for (at, partner) in alignment.partners[0].iter().enumerate() {
        match partner {
            Some(partner) if !moved[at] => after = partner + 1,
            Some(_) => {}
            None => steps.push((after, Step { items: [Some(&a[at]), None], has_moved: false })),
        }
    }
    steps.extend(alignment.partners[1].iter().enumerate().map(|(at, partner)| {
        (at, Step { items: [partner.map(|it| &a[it]), Some(&b[at])], has_moved: partner.is_some_and(|it| moved[it]) })
    }));
    steps.sort_by_key(|step| step.0);
    Ok(steps.into_iter().map(|step| step.1).collect())
}

pub fn compare(steps: &[Step], groups: &mut Groups, meter: &mut Meter) -> Result<(), Error> {
    meter.begin(Phase::Actions, 2 * steps.len())?;
    let counterparts = counterparts(steps, meter)?;
    let mut known = Remembered::new();
    for (position, step) in steps.iter().enumerate() {
        meter.advance(1)?;
        let subject = Subject { place: step.place(), position, noun: step.item().kind };
        let [Some(a), Some(b)] = step.items else {
            let (item, kind) =
                (step.item(), if step.items[0].is_some() { ChangeKind::Removed } else { ChangeKind::Added });
            let facts: Vec<_> = item.arguments().filter(|fact| fact.digest != 0).map(|fact| [Some(fact); 2]).collect();
            groups.add(kind, item.keys.call_and_shaders(), subject, &facts);
            continue;
        };
        if step.has_moved {
            groups.add(ChangeKind::Moved, 0, subject, &[]);
        }
        let mut found = differences(a, b, &counterparts, &mut known);
        found.sort_by_key(|difference| difference.0);
        for of_kind in found.chunk_by(|one, other| one.0 == other.0) {
            let (kind, facts) = (of_kind[0].0, of_kind.iter().map(|difference| difference.1).collect::<Vec<_>>());
            match kind {
                // Arguments and settings that change together are one change. Each of the others is its own.
                ChangeKind::Arguments | ChangeKind::State => {
                    groups.add(kind, digest(facts.iter().map(|it| name_of(*it)).collect::<Vec<_>>()), subject, &facts);
                }
                ChangeKind::Shader => {
                    facts.iter().for_each(|it| {
                        groups.add(kind, digest(it.map(|fact| fact.map(|it| it.digest))), subject, &[*it])
                    });
                }
                _ => facts.iter().for_each(|it| groups.add(kind, digest(name_of(*it)), subject, &[*it])),
            }
        }
    }
    Ok(())
}

type Counterparts = HashSet<(ResourceId, ResourceId)>;

/// Leaves out the differences that only follow from others.
fn differences<'a>(
    a: &'a Item,
    b: &'a Item,
    counterparts: &Counterparts,
    known: &mut Remembered<Rc<[Both<'a>]>>,
) -> Vec<(ChangeKind, Both<'a>)> {
    let is_stranger = |both| written(both).is_some_and(|pair| !counterparts.contains(&pair));
    let mut found = Vec::new();
    // Equal resources can hide strangers.
    for pair in SectionPair::all(a, b).filter(|pair| pair.kind == ChangeKind::Resources || !pair.is_equal()) {
        let differing =
            known.get(pair, || pair.facts().into_iter().filter(|both| differs(both) || is_stranger(*both)).collect());
        found.extend(differing.iter().map(|&both| (pair.kind, both)));
    }
    let causes = Causes::among(found.iter().map(|&(kind, _)| kind));
    found.retain(|&(kind, both)| !Causes::of(kind, both).meets(causes));
    found
}

fn written([a, b]: Both) -> Option<(ResourceId, ResourceId)> {
    a?.written().zip(b?.written())
}

/// Pairs the textures that the two frames write, each with the one that most often plays the same part.
fn counterparts(steps: &[Step], meter: &mut Meter) -> Result<Counterparts, Error> {
    let mut votes = HashMap::new();
    let mut known = Remembered::<Rc<[_]>>::new();
    for step in steps {
        meter.advance(1)?;
        let [Some(a), Some(b)] = step.items else { continue };
        for pair in SectionPair::all(a, b).filter(|pair| pair.kind == ChangeKind::Resources) {
            for &textures in known.get(pair, || pair.facts().into_iter().filter_map(written).collect()).iter() {
                let order = votes.len();
                votes.entry(textures).or_insert((0_usize, order)).0 += 1;
            }
        }
    }
    let mut votes: Vec<_> = votes.into_iter().collect();
    votes.sort_unstable_by_key(|&(_, (count, order))| (Reverse(count), order));
    let (mut taken_in_a, mut taken_in_b) = (HashSet::new(), HashSet::new());
    let is_free =
        |&(a, b): &(ResourceId, ResourceId)| !taken_in_b.contains(&b) && taken_in_a.insert(a) && taken_in_b.insert(b);
    Ok(votes.into_iter().map(|vote| vote.0).filter(is_free).collect())
}
