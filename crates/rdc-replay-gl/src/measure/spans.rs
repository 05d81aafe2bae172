//! One measured run of the frame.

use std::time::{Duration, Instant};

use rdc_protocol::counters::Value;
use rdc_replay::{
    Edge, Reading, Result, Run, Span,
    counters::{builtin::Builtin, sampled::Stamps},
    fault,
};

use super::{Counters, builtin::BuiltinMeter, samples::Samples};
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
    let meter = counters.meter(&gl, run)?;
    sample_spans(player, Samples::new(meter, run.group.keys.len()), run.spans, at_edge)
}

pub fn stamp(player: &mut Player, spans: &[Span], ready: &mut dyn FnMut() -> Result<()>) -> Result<Stamps> {
    player.warm_up()?;
    let gl = player.env().gl.clone();
    let epoch = Instant::now();
    let meter = BuiltinMeter::new(&gl, vec![Builtin::Start, Builtin::Duration], epoch);
    let (origin_timestamp, origin) =
        meter.latest().ok_or_else(|| fault!(Unsupported, "the driver has no timestamps"))?;
    let uncertainty = epoch.elapsed();
    ready()?;
    let mut times = vec![[None; 2]; spans.len()];
    for reading in sample_spans(player, Samples::new(Box::new(meter), 2), spans, &mut |_, _| ())? {
        times[reading.span][reading.key] = reading.value.ok().map(Value::as_f64);
    }
    let span = |[start, duration]: [Option<f64>; 2]| Some([start? - origin, start? - origin + duration?]);
    let spans = times.into_iter().map(span).collect();
    Ok(Stamps { spans, origin_timestamp, origin: epoch + Duration::from_secs_f64(origin), uncertainty })
}

fn sample_spans(
    player: &mut Player,
    mut samples: Samples,
    spans: &[Span],
    at_edge: &mut dyn FnMut(usize, Edge),
) -> Result<Vec<Reading>> {
    for (index, span) in spans.iter().enumerate() {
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
    player.env().gl.check_alive()?;
    Ok(readings)
}
