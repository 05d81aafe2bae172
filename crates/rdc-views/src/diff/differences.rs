//! The facts in which two actions differ.

use std::{collections::HashMap, rc::Rc};

use super::{
    ChangeKind,
    facts::{Behind, Both, Section, match_up, side_by_side},
    outline::Item,
};

/// A smaller pair of sections is compared again, and not remembered.
const FEWEST_REMEMBERED_FACTS: usize = 32;

/// A section as each action has it. One of the two is always there.
#[derive(Clone, Copy)]
pub struct SectionPair<'a> {
    pub kind: ChangeKind,
    sections: [Option<&'a Rc<Section>>; 2],
}

impl<'a> SectionPair<'a> {
    /// But for those that either frame did not read.
    pub fn all(a: &'a Item, b: &'a Item) -> impl Iterator<Item = Self> {
        let pairs = match_up(&a.sections, &b.sections, |section| (section.kind, &section.name)).into_iter();
        let read = pairs.filter(|sections| sections.iter().flatten().all(|section| !section.is_unread));
        read.filter_map(|sections| Some(Self { kind: sections[0].or(sections[1])?.kind, sections }))
    }

    pub fn is_equal(self) -> bool {
        self.sections[0].map(|it| it.digest) == self.sections[1].map(|it| it.digest)
    }

    pub fn facts(self) -> Vec<Both<'a>> {
        let [a, b] = self.sections.map(|section| section.map_or(&[][..], |section| &section.facts));
        side_by_side(a, b)
    }

    /// The facts at every `stride`th place of the two sections.
    pub fn every(self, stride: usize) -> Vec<Both<'a>> {
        let at = |place| self.sections.map(|section| section?.facts.get(place));
        (0..).step_by(stride).map(at).take_while(|both| both.iter().any(Option::is_some)).collect()
    }

    /// How many facts the two have together.
    pub fn size(self) -> usize {
        self.sections.iter().flatten().map(|section| section.facts.len()).sum()
    }
}

/// What has been worked out for pairs of large sections, which many actions share.
pub struct Remembered<T>(HashMap<[Option<*const Section>; 2], T>);

impl<T: Clone> Remembered<T> {
    pub fn new() -> Self {
        Self(HashMap::new())
    }

    pub fn get(&mut self, pair: SectionPair, work_out: impl FnOnce() -> T) -> T {
        if pair.size() < FEWEST_REMEMBERED_FACTS {
            return work_out();
        }
        self.0.entry(pair.sections.map(|section| section.map(Rc::as_ptr))).or_insert_with(work_out).clone()
    }
}

/// The other differences from which one would simply follow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Causes {
    pub arguments: bool,
    pub shader: bool,
}

impl Causes {
    pub fn of(kind: ChangeKind, both: Both) -> Self {
        let is_one_sided = both.iter().any(Option::is_none);
        Self {
            arguments: both.iter().flatten().any(|fact| matches!(fact.behind, Behind::Chosen)),
            shader: is_one_sided && !matches!(kind, ChangeKind::Arguments | ChangeKind::Shader),
        }
    }

    /// Those that are there, given the kinds in which two actions differ.
    pub fn among(kinds: impl Iterator<Item = ChangeKind> + Clone) -> Self {
        let has = |kind| kinds.clone().any(|it| it == kind);
        Self { arguments: has(ChangeKind::Arguments), shader: has(ChangeKind::Shader) }
    }

    pub fn meets(self, other: Self) -> bool {
        self.arguments && other.arguments || self.shader && other.shader
    }
}
