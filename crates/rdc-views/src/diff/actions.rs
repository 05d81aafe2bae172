//! The differences between aligned actions.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
    rc::Rc,
};

use rdc_core::ResourceId;

use super::{
    ChangeKind, Place,
    align::Alignment,
    facts::{Behind, Both, Fact, Section, differs, digest, match_up, name_of, side_by_side},
    groups::{Groups, Subject},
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
pub fn steps([a, b]: &[Vec<Item>; 2]) -> Vec<Step<'_>> {
    let keys = [a, b].map(|items| items.iter().map(|item| item.keys).collect::<Vec<_>>());
    let alignment = Alignment::new([&keys[0], &keys[1]], |x, y| distance(&a[x], &b[y]));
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
    steps.into_iter().map(|step| step.1).collect()
}

pub fn compare(steps: &[Step], groups: &mut Groups) {
    let counterparts = counterparts(steps);
    for (position, step) in steps.iter().enumerate() {
        let subject = Subject { place: step.place(), position, noun: step.item().kind };
        let [Some(a), Some(b)] = step.items else {
            let (item, kind) =
                (step.item(), if step.items[0].is_some() { ChangeKind::Removed } else { ChangeKind::Added });
            let is_telling = |fact: &&Fact| fact.digest != 0 && fact.name != "call";
            let facts: Vec<_> = item.sections[0].facts.iter().filter(is_telling).map(|fact| [Some(fact); 2]).collect();
            // Those with one call and the same shaders.
            groups.add(kind, item.keys.likeness[4], subject, &facts);
            continue;
        };
        if step.has_moved {
            groups.add(ChangeKind::Moved, 0, subject, &[]);
        }
        let mut found = differences(a, b, Some(&counterparts));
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
}

/// The number of facts that differ and then, to tell whose matrix is whose, the number of their components that do.
fn distance(a: &Item, b: &Item) -> usize {
    const COMPONENTS: usize = 1 << 12;
    let found = differences(a, b, None);
    let constants = found.iter().filter(|it| it.0 == ChangeKind::Constants).filter_map(|(_, [a, b])| a.zip(*b));
    let components = constants.flat_map(|(a, b)| a.shown.split(' ').zip(b.shown.split(' '))).filter(|(a, b)| a != b);
    found.len().saturating_mul(COMPONENTS).saturating_add(components.take(COMPONENTS - 1).count())
}

type Counterparts = HashSet<(ResourceId, ResourceId)>;

/// Leaves out the differences that only follow from others.
fn differences<'a>(a: &'a Item, b: &'a Item, counterparts: Option<&Counterparts>) -> Vec<(ChangeKind, Both<'a>)> {
    let is_stranger = |both| written(both).zip(counterparts).is_some_and(|(pair, all)| !all.contains(&pair));
    let mut found = Vec::new();
    for (kind, sections) in section_pairs(a, b) {
        let can_hide_strangers = kind == ChangeKind::Resources && counterparts.is_some();
        if can_hide_strangers || sections[0].map(|it| it.digest) != sections[1].map(|it| it.digest) {
            found.extend(
                facts(sections).into_iter().filter(|both| differs(both) || is_stranger(*both)).map(|both| (kind, both)),
            );
        }
    }
    let [other_arguments, other_shader] =
        [ChangeKind::Arguments, ChangeKind::Shader].map(|kind| found.iter().any(|it| it.0 == kind));
    found.retain(|(kind, both)| {
        let is_chosen = both.iter().flatten().any(|fact| matches!(fact.behind, Behind::Chosen));
        let is_new_input =
            both.iter().any(Option::is_none) && !matches!(kind, ChangeKind::Arguments | ChangeKind::Shader);
        !(other_arguments && is_chosen || other_shader && is_new_input)
    });
    found
}

fn section_pairs<'a>(a: &'a Item, b: &'a Item) -> impl Iterator<Item = (ChangeKind, [Option<&'a Rc<Section>>; 2])> {
    let pairs = match_up(&a.sections, &b.sections, |section| (section.kind, &section.name));
    pairs.into_iter().filter_map(|pair| Some((pair[0].or(pair[1])?.kind, pair)))
}

fn facts(sections: [Option<&Rc<Section>>; 2]) -> Vec<Both<'_>> {
    let [a, b] = sections.map(|section| section.map_or(&[][..], |section| &section.facts));
    side_by_side(a, b)
}

fn written([a, b]: Both) -> Option<(ResourceId, ResourceId)> {
    a?.written().zip(b?.written())
}

/// Pairs the textures that the two frames write, each with the one that most often plays the same part.
fn counterparts(steps: &[Step]) -> Counterparts {
    let mut votes = HashMap::new();
    for (a, b) in steps.iter().filter_map(|step| step.items[0].zip(step.items[1])) {
        for (_, sections) in section_pairs(a, b).filter(|pair| pair.0 == ChangeKind::Resources) {
            for pair in facts(sections).into_iter().filter_map(written) {
                let order = votes.len();
                votes.entry(pair).or_insert((0_usize, order)).0 += 1;
            }
        }
    }
    let mut votes: Vec<_> = votes.into_iter().collect();
    votes.sort_unstable_by_key(|&(_, (count, order))| (Reverse(count), order));
    let (mut taken_in_a, mut taken_in_b) = (HashSet::new(), HashSet::new());
    let is_free =
        |&(a, b): &(ResourceId, ResourceId)| !taken_in_b.contains(&b) && taken_in_a.insert(a) && taken_in_b.insert(b);
    votes.into_iter().map(|vote| vote.0).filter(is_free).collect()
}
