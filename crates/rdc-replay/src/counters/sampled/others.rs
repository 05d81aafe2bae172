//! Looks for other programs' work, in the samples that lie before the frame and after it.
//!
//! The units' throughputs tell. [`Meaning::Busy`] does not: an idle NVIDIA GPU counts as busy while it is sampled often.

use std::{ops::Range, time::Duration};

use super::{
    Meaning, Sample, Samples,
    align::{Alignment, LEAST_SAMPLES},
};
use crate::Result;

/// The percentage of its peak that no unit reaches by taking samples, or by feeding a display.
const AT_WORK: f64 = 5.0;

/// Replay's own work can lie on one side of the frame, so it takes both. `meanings` are those of the samples' keys.
pub fn are_at_work(
    samples: &mut dyn Samples,
    meanings: &[Meaning],
    alignment: &Alignment,
    margin: Duration,
    [start, end]: [f64; 2],
) -> Result<bool> {
    let (Some(&[first, _]), Some(&[_, last])) = (alignment.periods.first(), alignment.periods.last()) else {
        return Ok(false);
    };
    let is_unit_at_work = |(meaning, value): (&Meaning, Sample)| {
        matches!(meaning, Meaning::Throughput(_)) && value.is_ok_and(|percent| percent > AT_WORK)
    };
    let mut has_work = |idle: Range<usize>| -> Result<bool> {
        Ok(idle.len() >= LEAST_SAMPLES && meanings.iter().zip(samples.values(idle)?).any(is_unit_at_work))
    };
    // The halves of the margins that lie furthest from the frame.
    let half = margin.as_secs_f64() / 2.0;
    Ok(has_work(alignment.within(first, start.min(first + half)))?
        && has_work(alignment.within(end.max(last - half), last))?)
}
