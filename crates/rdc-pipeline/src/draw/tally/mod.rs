//! Counts what each stage of a draw loses, while the draw runs as it always does.
//!
//! Each thread keeps a tally of its own, and their sum does not depend on the order in which they are added.

mod fragments;
mod primitives;

pub use self::primitives::{Dropped, DroppedPrimitive};
use super::plan::Plan;

/// Where a draw's primitives and samples went. Those that passed are in its [`Statistics`](super::Statistics).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Tally {
    /// The primitives that never reached the rasteriser, by [`Dropped::ALL`].
    dropped: [u64; Dropped::ALL.len()],
    /// The first of those to be drawn.
    pub first_dropped: Option<DroppedPrimitive>,
    /// The samples that primitives cover.
    pub covered: u64,
    /// Samples that the shader discarded. The alpha test and the shader's coverage drop the rest that fail no test.
    pub discarded: u64,
    pub failed_bounds: u64,
    pub failed_stencil: u64,
    pub failed_depth: u64,
    /// Of the samples that failed a test. They are complete only if none passed.
    pub failed_depths: Extent,
    pub stored_depths: Extent,
    pub stored_stencils: Extent,
    /// Whether the draw's state and shader let a sample that passes write anything.
    pub writes_colour: bool,
    pub writes_depth_or_stencil: bool,
    /// Whether any stored value became another.
    pub changes_colour: bool,
    pub changes_depth: bool,
    pub changes_stencil: bool,
    /// The alphas that the shader gave to its first target. They are complete only if no colour changed.
    pub alphas: Extent,
    /// The samples whose colour was NaN, or infinite for a target of floats.
    pub non_finite: u64,
    /// The first of those, row by row.
    pub first_non_finite: Option<NonFinite>,
    has_passed: bool,
}

/// The least and the greatest of some numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Extent(pub Option<[f32; 2]>);

/// A colour that is no number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct NonFinite {
    /// As rows are stored.
    pub row: u32,
    pub column: u32,
    /// Counted from the first that is attached.
    pub layer: u32,
    pub target: usize,
    pub channel: usize,
    /// The float's bits.
    pub bits: u32,
    /// The target holds floats. Any other stores NaN as 0.
    pub is_stored: bool,
}

impl Extent {
    fn add(&mut self, number: f32) {
        let [least, greatest] = self.0.unwrap_or([number; 2]);
        self.0 = Some([least.min(number), greatest.max(number)]);
    }

    fn merge(&mut self, other: Self) {
        other.0.into_iter().flatten().for_each(|number| self.add(number));
    }

    /// The number that all of them are.
    pub fn only(self) -> Option<f32> {
        self.0.filter(|[least, greatest]| least == greatest).map(|[only, _]| only)
    }
}

impl Tally {
    /// That of a draw that has not begun.
    pub(super) fn of(plan: &Plan) -> Self {
        let needs = plan.needs();
        Self {
            writes_colour: plan.fragment.as_ref().is_some_and(|stages| !stages.outputs.is_empty()),
            writes_depth_or_stencil: needs.writes_depth || needs.writes_stencil,
            ..Self::default()
        }
    }

    /// How many primitives were dropped for each reason that applied, in the order of the stages.
    pub fn dropped(&self) -> impl Iterator<Item = (Dropped, u64)> {
        Dropped::ALL.into_iter().zip(self.dropped).filter(|&(_, count)| count > 0)
    }

    pub fn merge(&mut self, other: &Self) {
        self.dropped.iter_mut().zip(other.dropped).for_each(|(count, more)| *count += more);
        self.first_dropped = self.first_dropped.into_iter().chain(other.first_dropped).min_by_key(|it| it.origin);
        self.covered += other.covered;
        self.discarded += other.discarded;
        self.failed_bounds += other.failed_bounds;
        self.failed_stencil += other.failed_stencil;
        self.failed_depth += other.failed_depth;
        self.failed_depths.merge(other.failed_depths);
        self.stored_depths.merge(other.stored_depths);
        self.stored_stencils.merge(other.stored_stencils);
        self.writes_colour |= other.writes_colour;
        self.writes_depth_or_stencil |= other.writes_depth_or_stencil;
        self.changes_colour |= other.changes_colour;
        self.changes_depth |= other.changes_depth;
        self.changes_stencil |= other.changes_stencil;
        self.alphas.merge(other.alphas);
        self.non_finite += other.non_finite;
        self.first_non_finite = self.first_non_finite.into_iter().chain(other.first_non_finite).min();
    }
}
