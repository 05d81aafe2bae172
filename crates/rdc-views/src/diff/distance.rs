//! How unlike two actions are, for choosing among partners. Each answer costs a bounded amount of work.

use std::rc::Rc;

use super::{
    ChangeKind,
    differences::{Causes, Remembered, SectionPair},
    facts::{Both, differs},
    outline::Item,
};

/// Large sections are compared in full until so many of their facts have been. After that a sample stands for each.
const EXACT_FACTS: usize = 1 << 23;
const SAMPLED_FACTS: usize = 32;
/// One fact that differs outweighs all the components that do.
const COMPONENTS: usize = 1 << 12;

pub struct Distances {
    tallies: Remembered<Rc<[Tally]>>,
    /// What is left of [`EXACT_FACTS`].
    budget: usize,
}

/// The facts of two sections that differ, and that have the same causes.
struct Tally {
    kind: ChangeKind,
    causes: Causes,
    facts: usize,
    components: usize,
}

impl Distances {
    pub fn new() -> Self {
        Self { tallies: Remembered::new(), budget: EXACT_FACTS }
    }

    /// The number of facts that differ and then, to tell whose matrix is whose, the number of their components that do.
    pub fn between(&mut self, a: &Item, b: &Item) -> usize {
        let found: Vec<_> = SectionPair::all(a, b).filter(|pair| !pair.is_equal()).map(|it| self.tallies(it)).collect();
        let tallies = found.iter().flat_map(|tallies| tallies.iter());
        let causes = Causes::among(tallies.clone().map(|tally| tally.kind));
        let telling = tallies.filter(|tally| !tally.causes.meets(causes));
        let facts: usize = telling.clone().map(|tally| tally.facts).sum();
        let components: usize = telling.map(|tally| tally.components).sum();
        facts.saturating_mul(COMPONENTS).saturating_add(components.min(COMPONENTS - 1))
    }

    fn tallies(&mut self, pair: SectionPair) -> Rc<[Tally]> {
        self.tallies.get(pair, || {
            let stride = pair.size().div_ceil(2 * SAMPLED_FACTS);
            if stride > 1 {
                let Some(left) = self.budget.checked_sub(pair.size()) else {
                    return tally(pair.kind, &pair.every(stride), stride);
                };
                self.budget = left;
            }
            tally(pair.kind, &pair.facts(), 1)
        })
    }
}

/// Each of `facts` stands for `weight` of them.
fn tally(kind: ChangeKind, facts: &[Both], weight: usize) -> Rc<[Tally]> {
    let mut tallies = Vec::<Tally>::new();
    for &both in facts.iter().filter(|both| differs(both)) {
        let causes = Causes::of(kind, both);
        let at = tallies.iter().position(|tally| tally.causes == causes).unwrap_or(tallies.len());
        if at == tallies.len() {
            tallies.push(Tally { kind, causes, facts: 0, components: 0 });
        }
        tallies[at].facts += weight;
        if let (ChangeKind::Constants, [Some(a), Some(b)]) = (kind, both) {
            tallies[at].components += weight * differing_words(&a.shown, &b.shown);
        }
    }
    tallies.into()
}

fn differing_words(a: &str, b: &str) -> usize {
    let [a, b] = [a, b].map(|text| text.as_bytes().split(|&byte| byte == b' '));
    a.zip(b).filter(|(a, b)| a != b).count()
}

#[cfg(test)]
mod tests {
    use rdc_core::frame::Kind;

    use super::*;
    use crate::diff::{
        align::Keys,
        facts::{Fact, Section},
    };

    /// With 3,200 constants, of which the first `changed` have another value.
    fn draw(changed: usize) -> Item {
        let facts = (0..3200).map(|at| Fact::new(format!("c{at}"), if at < changed { "1" } else { "0" }));
        let sections = vec![Rc::new(Section::new(ChangeKind::Constants, "block", facts.collect()))];
        Item { eid: 1, kind: Kind::Draw, keys: Keys { scope: 0, likeness: Default::default() }, sections }
    }

    #[test]
    fn a_sample_ranks_partners_as_the_whole_does() {
        let [plain, near, far] = [0, 200, 1600].map(draw);
        for budget in [EXACT_FACTS, 0] {
            let mut distances = Distances { budget, ..Distances::new() };
            assert_eq!([&near, &far].map(|other| distances.between(&plain, other) / COMPONENTS), [200, 1600]);
        }
    }
}
