//! Pairs the actions of two frames: first those that are equal, then those that are less and less alike.
//!
//! Each round runs a sequence diff, which says where an action's partner should be, and then takes the most alike of the
//! few candidates round that place. So the work is close to linear, and reordered actions still find each other.

use std::collections::BTreeMap;

use gix_imara_diff::{Algorithm, Diff, InternedInput, Interner};
use rdc_core::Error;

use super::meter::{Meter, Phase};

/// How many candidates a round may weigh, over all actions.
const CANDIDATES: usize = 1 << 19;

/// What two actions must agree in to be paired, strictest first.
pub const LIKENESSES: usize = 7;
/// From this one on they have so little in common that they are paired only where they stand.
const FIRST_WEAK: usize = 5;

#[derive(Clone, Copy, Debug)]
pub struct Keys {
    /// The markers around it.
    pub scope: u64,
    /// The first is of all that is compared.
    pub likeness: [u64; LIKENESSES],
}

impl Keys {
    /// The last of the strong likenesses.
    pub fn call_and_shaders(&self) -> u64 {
        self.likeness[FIRST_WEAK - 1]
    }
}

pub struct Alignment {
    /// For each side, each action's partner on the other.
    pub partners: [Vec<Option<usize>>; 2],
}

/// Where the sequence diff puts an action of the first frame, and which stretch between two pairs each action is in.
struct Guide {
    places: Vec<usize>,
    gaps: [Vec<usize>; 2],
}

impl Alignment {
    /// `distance` says how unlike an action of each side are.
    pub fn new(
        sides: [&[Keys]; 2],
        mut distance: impl FnMut(usize, usize) -> usize,
        meter: &mut Meter,
    ) -> Result<Self, Error> {
        meter.begin(Phase::Align, 2 * LIKENESSES * sides[0].len())?;
        let mut alignment = Self { partners: sides.map(|side| vec![None; side.len()]) };
        // Markers come first, but a renamed one must not turn all that is inside it into additions.
        for is_scoped in [true, false] {
            for level in 0..LIKENESSES {
                if alignment.partners.iter().all(|side| side.contains(&None)) {
                    let key = |keys: &Keys| (if is_scoped { keys.scope } else { 0 }, keys.likeness[level]);
                    alignment.round(sides.map(|side| side.iter().map(key).collect()), level, &mut distance, meter)?;
                }
            }
        }
        Ok(alignment)
    }

    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.partners[0].iter().enumerate().filter_map(|(a, b)| Some((a, (*b)?)))
    }

    /// For each action of the first frame, whether it is among the fewest that must move to give the second's order.
    pub fn moved(&self) -> Vec<bool> {
        // The longest rising run of partners: `ends[n]` ends the best run of n + 1 so far.
        let (mut ends, mut before) = (Vec::<(usize, usize)>::new(), vec![None; self.partners[0].len()]);
        for (a, b) in self.pairs() {
            let length = ends.partition_point(|end| end.1 < b);
            before[a] = length.checked_sub(1).map(|shorter| ends[shorter].0);
            match ends.get_mut(length) {
                Some(end) => *end = (a, b),
                None => ends.push((a, b)),
            }
        }
        let mut moved: Vec<_> = self.partners[0].iter().map(Option::is_some).collect();
        std::iter::successors(ends.last().map(|end| end.0), |&a| before[a]).for_each(|a| moved[a] = false);
        moved
    }

    fn round(
        &mut self,
        keys: [Vec<(u64, u64)>; 2],
        level: usize,
        mut distance: impl FnMut(usize, usize) -> usize,
        meter: &mut Meter,
    ) -> Result<(), Error> {
        let guide = self.guide(&keys);
        // In order, because a distance can depend on how many have been asked for.
        let mut buckets = BTreeMap::<_, [Vec<usize>; 2]>::new();
        for (side, keys) in keys.iter().enumerate() {
            for (at, key) in keys.iter().enumerate().filter(|(at, _)| self.partners[side][*at].is_none()) {
                let gap = if level >= FIRST_WEAK { guide.gaps[side][at] } else { 0 };
                buckets.entry((key, gap)).or_default()[side].push(at);
            }
        }
        let unpaired = buckets.values().map(|bucket| bucket[0].len()).sum::<usize>();
        let reach = if level == 0 { 1 } else { (CANDIDATES / 2 / unpaired.max(1)).clamp(2, 32) };
        meter.advance(keys[0].len() - unpaired)?;

        for [first, second] in buckets.into_values() {
            let mut candidates = Vec::new();
            let has_choice = level > 0 && first.len() + second.len() > 2;
            for &a in &first {
                meter.advance(1)?;
                let middle = second.partition_point(|&b| b < guide.places[a]);
                let near = &second[middle.saturating_sub(reach)..second.len().min(middle + reach)];
                let mut differences = |b| if has_choice { distance(a, b) } else { 0 };
                candidates.extend(near.iter().map(|&b| (differences(b), b.abs_diff(guide.places[a]), a, b)));
            }
            candidates.sort_unstable();
            candidates.into_iter().for_each(|(_, _, a, b)| self.pair(a, b));

            let [first, second] = [(0, first), (1, second)].map(|(side, mut all)| {
                all.retain(|&at| self.partners[side][at].is_none());
                all
            });
            first.into_iter().zip(second).for_each(|(a, b)| self.pair(a, b));
        }
        Ok(())
    }

    /// Does nothing if either has a partner.
    fn pair(&mut self, a: usize, b: usize) {
        if self.partners[0][a].is_none() && self.partners[1][b].is_none() {
            (self.partners[0][a], self.partners[1][b]) = (Some(b), Some(a));
        }
    }

    fn guide(&self, keys: &[Vec<(u64, u64)>; 2]) -> Guide {
        // A pair is a token of its own, which holds the two sequences together.
        let first = keys[0].iter().enumerate().map(|(a, key)| self.partners[0][a].map(|_| a).ok_or(key));
        let second = keys[1].iter().enumerate().map(|(b, key)| self.partners[1][b].ok_or(key));
        let diff = sequence_diff(first, second);

        let mut guide = Guide { places: Vec::new(), gaps: [Vec::new(), Vec::new()] };
        let mut gap = 0;
        for a in 0..keys[0].len() {
            if diff.is_removed(a as u32) {
                guide.places.push(guide.gaps[1].len());
            } else {
                while diff.is_added(guide.gaps[1].len() as u32) {
                    guide.gaps[1].push(gap);
                }
                gap += usize::from(self.partners[0][a].is_some());
                guide.places.push(guide.gaps[1].len());
                guide.gaps[1].push(gap);
            }
            guide.gaps[0].push(gap);
        }
        guide.gaps[1].resize(keys[1].len(), gap);
        guide
    }
}

/// Myers' algorithm, with the cut-offs that keep it fast where the two have little in common.
pub fn sequence_diff<T: Eq + std::hash::Hash>(a: impl Iterator<Item = T>, b: impl Iterator<Item = T>) -> Diff {
    let mut input = InternedInput { before: Vec::new(), after: Vec::new(), interner: Interner::new(0) };
    input.update_before(a);
    input.update_after(b);
    Diff::compute(Algorithm::Myers, &input)
}

#[cfg(test)]
mod tests {
    use std::ops::ControlFlow;

    use super::*;

    /// A marker, a mesh and a matrix.
    type Draw = [u64; 3];

    /// Also gives how many candidates were weighed.
    fn align(a: &[Draw], b: &[Draw]) -> (Alignment, usize) {
        let keys = |&[scope, mesh, matrix]: &Draw| Keys {
            scope,
            likeness: [mesh << 32 | matrix, mesh, mesh, mesh, mesh, 0, 0],
        };
        let [first, second] = [a, b].map(|side| side.iter().map(keys).collect::<Vec<_>>());
        let mut weighed = 0;
        let distance = |x: usize, y: usize| {
            weighed += 1;
            a[x].iter().zip(b[y]).filter(|(old, new)| *old != new).count()
        };
        let alignment =
            Alignment::new([&first, &second], distance, &mut Meter::new(&mut |_| ControlFlow::Continue(())));
        (alignment.unwrap(), weighed)
    }

    fn partners(a: &[Draw], b: &[Draw]) -> Vec<Option<usize>> {
        align(a, b).0.partners[0].clone()
    }

    #[test]
    fn a_moved_draw_is_one_move_even_if_it_changed() {
        let (alignment, _) = align(&[[0, 1, 0], [0, 2, 0], [0, 3, 0]], &[[0, 2, 0], [0, 3, 0], [0, 1, 9]]);
        assert_eq!(alignment.partners[0], [Some(2), Some(0), Some(1)]);
        assert_eq!(alignment.moved(), [true, false, false]);
    }

    #[test]
    fn unlike_draws_are_paired_only_in_place() {
        let kept = [0, 5, 0];
        assert_eq!(partners(&[[0, 1, 0], kept], &[[0, 2, 0], kept]), [Some(0), Some(1)]);
        assert_eq!(partners(&[[0, 1, 0], kept], &[kept, [0, 2, 0]]), [None, Some(0)]);
    }

    #[test]
    fn markers_decide_between_equals_and_can_be_renamed() {
        assert_eq!(partners(&[[1, 1, 0]], &[[2, 1, 0], [1, 1, 0]]), [Some(1)]);
        assert_eq!(partners(&[[1, 1, 0], [1, 2, 0]], &[[2, 1, 0], [2, 2, 0]]), [Some(0), Some(1)]);
    }

    #[test]
    fn an_insertion_among_100_000_changed_draws_takes_linear_work() {
        let frame = |camera: u64| (0..100_000).map(|at| [0, at % 500, camera + at]).collect::<Vec<_>>();
        let (a, mut b) = (frame(0), frame(1 << 20));
        b.insert(50_000, [0, 777, 0]);
        let (alignment, weighed) = align(&a, &b);
        assert!(alignment.pairs().eq((0..100_000).map(|at| (at, at + usize::from(at >= 50_000)))));
        assert!(weighed <= CANDIDATES, "{weighed}");
    }
}
