//! One measured run of the frame.

use rdc_replay::{Edge, Reading, Result, Run};

use super::{Counters, samples::Samples};
use crate::commands::{Player, RunMode};

/// Runs the frame from its start, and takes a sample round each span.
pub fn spans(
    player: &mut Player,
    counters: &Counters,
    run: &Run,
    at_edge: &mut dyn FnMut(usize, Edge),
) -> Result<Vec<Reading>> {
    player.warm_up()?;
    let gl = player.env().gl.clone();
    let mut samples = Samples::new(counters.meter(&gl, run)?, run.group.keys.len());
    for (index, span) in run.spans.iter().enumerate() {
        player.env().journal.check_cancelled()?;
        player.advance(span.first.saturating_sub(1), RunMode::Measured)?;
        samples.round(index, || {
            at_edge(index, Edge::Start);
            let outcome = player.advance(span.last, RunMode::Measured);
            at_edge(index, Edge::End);
            outcome
        })?;
    }
    let readings = samples.finish(|| player.env().report_progress());
    gl.check_alive()?;
    Ok(readings)
}
