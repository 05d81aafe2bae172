//! An input of the fragment shader that the stage before does not write, or writes with another type or meaning.
//!
//! Vulkan matches them by location and D3D by register, so two lists in different orders link without complaint.

use std::collections::HashMap;

use rdc_core::Api;
use rdc_protocol::problems::{Phase, Severity};
use rdc_replay::Result;
use rdc_shader::{
    Scalar, Stage,
    ir::{BuiltIn, Slot},
};

use crate::{
    Work,
    code::Survey,
    context::Context,
    rule::{Check, Rule, Standing, start},
};

pub const RULE: Rule = Rule {
    name: "varying-mismatch",
    summary: "A fragment input that the stage before does not supply",
    remedy: "Declare the same varyings in both shaders, in the same order, and write each.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: start::<VaryingMismatch>,
};

#[derive(Default)]
struct VaryingMismatch {
    /// For each pair of shaders.
    known: HashMap<[usize; 2], Option<Mismatch>>,
}

struct Mismatch {
    severity: Severity,
    input: String,
    /// What the earlier stage does, as a predicate.
    fault: String,
}

impl Check for VaryingMismatch {
    fn work(&mut self, cx: &mut Context, work: Work) -> Result<()> {
        let stages = cx.stages(work);
        let Some((earlier, fragment)) = stages.last_before_fragments(work).zip(stages.get(Stage::Fragment)) else {
            return Ok(());
        };
        let pair = [earlier.survey.id(), fragment.survey.id()];
        let known = self.known.entry(pair).or_insert_with(|| worst(cx.facts.api, &earlier.survey, &fragment.survey));
        if let Some(Mismatch { severity, input, fault }) = known {
            cx.report(work.eid, *severity, pair, |problem| {
                let [reader, writer] = [fragment, earlier].map(|stage| problem.facts.stage(&stage.shader));
                problem.say(format!("The {reader} reads {input}, but the {writer} {fault}."));
                problem.concerns(&fragment.shader).shader(&fragment.shader, None).shader(&earlier.shader, None);
            });
        }
        Ok(())
    }
}

fn worst(api: Api, earlier: &Survey, fragment: &Survey) -> Option<Mismatch> {
    let inputs = fragment.ir().inputs.iter().zip(&fragment.inputs);
    let varyings =
        inputs.filter(|(slot, reach)| slot.built_in.is_none() && reach.is_used() && !slot.name.starts_with("gl_"));
    let mismatches = varyings.filter_map(|(input, reach)| {
        let (is_invalid, fault) = fault(api, earlier, input)?;
        let severity = if is_invalid && reach.is_surely_used() { Severity::Error } else { Severity::Warning };
        Some(Mismatch { severity, input: name(api, input), fault })
    });
    mismatches.min_by_key(|mismatch| mismatch.severity)
}

/// Also says whether the API forbids it.
fn fault(api: Api, earlier: &Survey, input: &Slot) -> Option<(bool, String)> {
    let outputs =
        || earlier.ir().outputs.iter().zip(&earlier.is_written).filter(|(it, _)| it.component == input.component);
    let by_location = outputs().find(|(output, _)| input.location.is_some() && output.location == input.location);
    let by_name = || outputs().find(|(output, _)| api == Api::Gl && output.name == input.name);
    let Some((output, is_written)) = by_location.or_else(by_name) else {
        // Compilers pass a whole vector where only its first components count, so a longer one can be harmless.
        let is_longer = earlier.ir().outputs.iter().any(|it| it.location == input.location && it.name == input.name);
        return Some(if is_longer {
            (false, "gives it fewer components".into())
        } else {
            (true, "has no such output".into())
        });
    };
    let is_d3d = matches!(api, Api::D3d11 | Api::D3d12);
    let is_float = |slot: &Slot| matches!(slot.scalar, Scalar::Float(_));
    let is_renamed =
        !output.name.eq_ignore_ascii_case(&input.name) && output.built_in.is_none_or(|it| it == BuiltIn::Position);
    if is_d3d && is_renamed {
        Some((true, format!("has `{}` in that register", output.name)))
    } else if is_float(output) != is_float(input) {
        Some((true, format!("declares {} there", if is_float(output) { "floats" } else { "integers" })))
    } else {
        (!is_written).then(|| (false, "never writes it".into()))
    }
}

fn name(api: Api, slot: &Slot) -> String {
    let component = ["x", "y", "z", "w"][slot.component as usize % 4];
    let noun = if matches!(api, Api::D3d11 | Api::D3d12) { "register" } else { "location" };
    match (&*slot.name, slot.location) {
        (name, None) => format!("`{name}.{component}`"),
        ("", Some(location)) => format!("{component} of {noun} {location}"),
        (name, Some(location)) => format!("`{name}` ({component} of {noun} {location})"),
    }
}
