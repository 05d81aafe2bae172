//! Combines values by their weights: as an average, or as the least or the greatest of those that have any.

use rdc_core::state::Reduction;

use crate::{
    Lanes,
    texture::{
        codec::Field,
        vector::{at_least, at_most, to_float},
    },
    vectorised,
};

#[inline(always)]
fn lerp(first: f32, second: f32, weight: f32) -> f32 {
    first + (second - first) * weight
}

/// A value with no weight has no part in the result, even if it is infinite, or was never read.
#[inline(always)]
fn reduce(reduction: Reduction, first: f32, second: f32, weight: f32) -> f32 {
    let both = match reduction {
        Reduction::Min => at_most(first, second),
        Reduction::Max => at_least(first, second),
        _ => lerp(first, second, weight),
    };
    if weight == 0.0 { first } else { both }
}

vectorised! {
    /// The common case, in one pass. The sums of whole steps are scaled once.
    pub fn blend_fractions(field: Field, words: &[Lanes; 4], across: &Lanes, down: &Lanes, out: &mut Lanes) {
        out.set_floats(|lane| {
            let steps = |tap: usize| to_float(field.unsigned(words[tap][lane]));
            let first_row = lerp(steps(0), steps(1), across.float(lane));
            let second_row = lerp(steps(2), steps(3), across.float(lane));
            lerp(first_row, second_row, down.float(lane)) * field.step()
        });
    }
}

vectorised! {
    /// Of two by two values.
    pub fn blend(reduction: Reduction, values: &[Lanes; 4], across: &Lanes, down: &Lanes, out: &mut Lanes) {
        let combined = |reduction, lane| {
            let row = |first: usize| reduce(reduction, values[first].float(lane), values[first + 1].float(lane), across.float(lane));
            reduce(reduction, row(0), row(2), down.float(lane))
        };
        match reduction {
            Reduction::Average => out.set_floats(|lane| combined(Reduction::Average, lane)),
            _ => out.set_floats(|lane| combined(reduction, lane)),
        }
    }
}

vectorised! {
    /// Moves each value towards another.
    pub fn mix(reduction: Reduction, values: &mut Lanes, other: &Lanes, weight: &Lanes) {
        let mixed = |reduction, lane| reduce(reduction, values.float(lane), other.float(lane), weight.float(lane));
        *values = match reduction {
            Reduction::Average => Lanes::from_floats(|lane| mixed(Reduction::Average, lane)),
            _ => Lanes::from_floats(|lane| mixed(reduction, lane)),
        };
    }
}
