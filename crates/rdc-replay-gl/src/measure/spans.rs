//! One measured run of the frame.

use std::{
    ptr,
    time::{Duration, Instant},
};

use glow::HasContext;
use rdc_hardware::amd_gpa::{GpuPerfApi, Pass};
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
    let gl = player.env().gl.clone();
    if run.group.keys.first().is_some_and(|key| GpuPerfApi::owns(key)) {
        gl.check_alive()?;
        return counters.gpa(&gl).measure(&run.group.keys, &mut |pass| run_gpa_pass(player, pass, run.spans, at_edge));
    }
    player.warm_up()?;
    let meter = counters.meter(&gl, run)?;
    sample_spans(player, Samples::new(meter, run.group.keys.len()), run.spans, at_edge)
}

/// GPUPerfAPI has its results only after its last pass, so it is no [`Meter`](super::meter::Meter).
fn run_gpa_pass(
    player: &mut Player,
    pass: &mut Pass,
    spans: &[Span],
    at_edge: &mut dyn FnMut(usize, Edge),
) -> Result<()> {
    let gl = player.env().gl.clone();
    player.warm_up()?;
    // The library takes any error of the driver's for its own, so those of the frame's calls are dropped before it runs.
    gl.check_alive()?;
    unsafe { pass.begin(ptr::null_mut()) }?;
    for (index, span) in spans.iter().enumerate() {
        player.env().journal.check_cancelled()?;
        player.advance(span.first.saturating_sub(1), RunMode::Measured)?;
        gl.check_alive()?;
        pass.edge(index, Edge::Start)?;
        at_edge(index, Edge::Start);
        let outcome = player.advance(span.last, RunMode::Measured);
        at_edge(index, Edge::End);
        gl.check_alive().and(pass.edge(index, Edge::End)).and(outcome)?;
    }
    pass.end()?;
    unsafe { gl.finish() };
    gl.check_alive()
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
