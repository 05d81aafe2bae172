//! The counters: what each draw and dispatch did, and no times.

use std::ops::ControlFlow;

use rdc_protocol::counters::{Counter, Value};
use rdc_replay::{
    CounterGroup, Edge, Measure, Reading, Result, Run,
    counters::{builtin::Builtin, vendor},
    fault,
};

use crate::{Cpu, run::Counts};

const NO_TIMES: &str = "the cpu device is no GPU, so its times would say nothing about one";
const VENDORS: [(&str, &str); 4] = [("nvidia", "NVIDIA"), ("intel_md", "Intel"), ("amd_gpa", "AMD"), ("arm", "Arm")];
const LEFT_OUT: &str = "the cpu device left this work out";

impl Measure for Cpu {
    fn counters(&mut self) -> Vec<Counter> {
        let builtin = Builtin::all().map(|counter| counter.describe(counter.is_time().then(|| NO_TIMES.into())));
        let hardware = VENDORS.map(|(source, name)| vendor::unavailable(source, name, "the cpu device is no GPU"));
        builtin.chain(hardware).collect()
    }

    fn group(&mut self, keys: &[String]) -> Result<Vec<CounterGroup>> {
        Ok(Vec::from_iter((!keys.is_empty()).then(|| CounterGroup { keys: keys.to_vec(), passes: 1 })))
    }

    /// Counts never vary, so no event runs twice for them.
    fn measure(&mut self, run: &Run, at_edge: &mut dyn FnMut(usize, Edge)) -> Result<Vec<Reading>> {
        self.run_all(run.spans.last().map_or(0, |span| span.last))?;
        let counters: Vec<_> = run.group.keys.iter().map(|key| Builtin::from_key(key)).collect();
        let mut readings = Vec::new();
        for (span, events) in run.spans.iter().enumerate() {
            at_edge(span, Edge::Start);
            at_edge(span, Edge::End);
            for (key, counter) in counters.iter().enumerate() {
                let outcomes = self.player.runner.outcomes.range(events.first..=events.last);
                let counts = outcomes.map(|(_, outcome)| read(outcome.ok_or(LEFT_OUT)?, *counter).ok_or(NO_TIMES));
                readings.push(Reading {
                    span,
                    key,
                    value: counts.sum::<Result<u64, _>>().map(|sum| Value::Integer(sum.cast_signed())),
                });
            }
        }
        Ok(readings)
    }

    fn run_live(&mut self, _each_frame: &mut dyn FnMut(f64) -> ControlFlow<()>) -> Result<()> {
        Err(fault!(Unsupported, "{NO_TIMES}"))
    }
}

fn read(Counts { draw, compute_invocations }: Counts, counter: Option<Builtin>) -> Option<u64> {
    Some(match counter? {
        Builtin::Start | Builtin::Duration => return None,
        Builtin::SamplesPassed => draw.samples_passed,
        Builtin::InputVertices => draw.input_vertices,
        Builtin::InputPrimitives => draw.input_primitives,
        Builtin::VsInvocations => draw.vertex_invocations,
        Builtin::GsInvocations => draw.geometry_invocations,
        Builtin::GsPrimitives => draw.geometry_primitives,
        Builtin::RasterizerInvocations => draw.clipper_inputs,
        Builtin::RasterizedPrimitives => draw.clipper_outputs,
        Builtin::PsInvocations => draw.fragment_invocations,
        Builtin::TcsInvocations => draw.control_patches,
        Builtin::TesInvocations => draw.evaluation_invocations,
        Builtin::CsInvocations => compute_invocations,
    })
}
