//! Why a draw's fragments change no pixel.

use std::collections::BTreeMap;

use rdc_core::{
    ResourceId,
    frame::Eid,
    state::{Attachment, BlendFactor, BlendOp, CompareOp, Equation, LogicOp, Origin, Stage, TargetBlending},
};
use rdc_pipeline::draw::tally::Extent;
use rdc_protocol::explain::{Funnel, FunnelStep, Loss, Number, Outlook};
use rdc_views::text::count;

use super::verdict::Case;

/// What a test found in its target, and where that came from.
struct Stored {
    text: String,
    clear: Option<Origin>,
}

impl Case<'_> {
    /// No fragment passes. The step that drops the most is named.
    pub fn of_tests(&self) -> Loss {
        let Funnel { discarded, failed_stencil, failed_depth, .. } = *self.funnel;
        let tally = &self.watched.tally;
        match discarded.max(failed_stencil).max(failed_depth) {
            most if most == failed_depth && tally.failed_bounds > tally.failed_depth => self.of_bounds(),
            most if most == failed_depth => self.of_depth(),
            most if most == failed_stencil => self.of_stencil(),
            _ => self.of_discards(),
        }
    }

    /// Such as "all its 12 fragments".
    fn share(&self, part: u64) -> String {
        match self.funnel.fragments {
            1 => "its one fragment".into(),
            all if all == part => format!("all its {} fragments", count(all)),
            all => format!("{} of its {} fragments, and other steps the rest", count(part), count(all)),
        }
    }

    fn of_discards(&self) -> Loss {
        let fixed = &self.state.fixed_function;
        let share = self.share(self.funnel.discarded);
        let (alpha_test, to_coverage) = (fixed.blending.alpha_test, fixed.multisampling.alpha_to_coverage);
        let (dropper, origin) = match alpha_test.value {
            _ if 2 * self.watched.tally.discarded >= self.funnel.discarded => ("Its shader discards".into(), None),
            Some(test) => {
                (format!("The alpha test, {} {}, drops", test.function.name(), test.reference), alpha_test.origin)
            }
            None if to_coverage.value => ("Alpha to coverage drops".into(), to_coverage.origin),
            None => ("Its shader's sample mask drops".into(), None),
        };
        self.lose(FunnelStep::Discarded, Outlook::Hidden, format!("{dropper} {share}."), &[("set", origin)])
    }

    fn of_bounds(&self) -> Loss {
        let bounds = self.state.fixed_function.depth_stencil.bounds;
        let stored = self.stored(self.watched.tally.stored_depths, &self.clears.depth, Attachment::Depth);
        let (share, range) = (self.share(self.watched.tally.failed_bounds), span(Extent(Some(bounds.value))));
        let reason = format!("The depth bounds of {range} drop {share}: the target holds {}.", stored.text);
        self.lose(
            FunnelStep::FailedDepth,
            Outlook::Hidden,
            reason,
            &[("bounds set", bounds.origin), ("cleared", stored.clear)],
        )
    }

    fn of_depth(&self) -> Loss {
        let (tests, tally) = (&self.state.fixed_function.depth_stencil, &self.watched.tally);
        let function = tests.depth_function.value;
        let stored = self.stored(tally.stored_depths, &self.clears.depth, Attachment::Depth);
        // Against the value of a clear, these fail whatever the depth. Light volumes do that on purpose, and write none.
        let is_hopeless = match (function, tally.stored_depths.only()) {
            (CompareOp::Less | CompareOp::LessOrEqual, Some(0.0))
            | (CompareOp::Greater | CompareOp::GreaterOrEqual, Some(1.0)) => tests.depth_write.value,
            _ => function == CompareOp::Never,
        };
        let reason = format!(
            "The depth test, {}, drops {}: their depth is {}, and the target holds {}.",
            function.name(),
            self.share(tally.failed_depth),
            span(tally.failed_depths),
            stored.text,
        );
        let blamed = [
            ("depth function set", tests.depth_function.origin),
            ("cleared", stored.clear),
            ("depth test enabled", tests.depth_test.origin),
        ];
        self.lose(
            FunnelStep::FailedDepth,
            if is_hopeless { Outlook::Impossible } else { Outlook::Hidden },
            reason,
            &blamed,
        )
    }

    fn of_stencil(&self) -> Loss {
        let tests = &self.state.fixed_function.depth_stencil;
        let stored = self.stored(self.watched.tally.stored_stencils, &self.clears.stencil, Attachment::Stencil);
        let [front, back] = [tests.front, tests.back].map(|face| {
            format!(
                "{} {} under the mask {:#04x}",
                face.function.value.name(),
                face.reference.value,
                face.read_mask.value & 0xFF
            )
        });
        let test = if front == back { front } else { format!("{front} for front faces and {back} for back faces") };
        let share = self.share(self.funnel.failed_stencil);
        let reason = format!("The stencil test, {test}, drops {share}: the target holds {}.", stored.text);
        let never_passes = [tests.front, tests.back].iter().all(|face| face.function.value == CompareOp::Never);
        let is_hopeless = never_passes && !self.watched.tally.writes_depth_or_stencil;
        let blamed = [
            ("stencil function set", tests.front.function.origin),
            ("reference set", tests.front.reference.origin),
            ("cleared", stored.clear),
            ("stencil test enabled", tests.stencil_test.origin),
        ];
        self.lose(
            FunnelStep::FailedStencil,
            if is_hopeless { Outlook::Impossible } else { Outlook::Hidden },
            reason,
            &blamed,
        )
    }

    fn stored(&self, values: Extent, clears: &BTreeMap<ResourceId, (Eid, f32)>, attachment: Attachment) -> Stored {
        let attached = |attachment| self.state.targets.iter().find(|target| target.attachment == attachment);
        let target = attached(attachment).or_else(|| attached(Attachment::Depth));
        let span = span(values);
        match target.and_then(|target| clears.get(&target.view.resource)) {
            // A depth of 16 bits is rounded by half a step.
            Some(&(eid, cleared)) if values.only().is_some_and(|only| (only - cleared).abs() < 1e-5) => {
                Stored { text: format!("{span}, which it was cleared to"), clear: self.call_of(eid) }
            }
            Some(_) => Stored { text: span, clear: None },
            None => Stored { text: format!("{span}, and has not been cleared in this frame"), clear: None },
        }
    }

    /// Some fragments pass, and no colour changes.
    pub fn of_writing(&self) -> Loss {
        let tally = &self.watched.tally;
        let blending = &self.state.fixed_function.blending;
        let blending_of = |index: usize| blending.targets.get(index).copied().unwrap_or_default();
        let is_open = |it: TargetBlending| it.writes.value && it.write_mask.value & 0xF != 0;
        let open = self.colour_targets().find(|&(index, _)| is_open(blending_of(index)));
        if let Some((index, target)) = open.filter(|_| tally.writes_colour) {
            return self.of_same_colours(blending_of(index), target.view.resource);
        }
        let tests = &self.state.fixed_function.depth_stencil;
        let (step, outlook) = match tally.writes_depth_or_stencil {
            true => (FunnelStep::Written, Outlook::Hidden),
            false => (FunnelStep::Masked, Outlook::Impossible),
        };
        let masked = |reason: &str, blamed| self.lose(step, outlook, reason, &[blamed]);
        match self.colour_targets().next() {
            _ if tally.writes_depth_or_stencil && !self.funnel.changes.any() => {
                let reason = "It writes no colour, and the depth or stencil that it writes is already there.";
                self.lose(FunnelStep::Written, Outlook::Repeated, reason, &[])
            }
            Some(_) if open.is_some() => {
                match self.state.shaders.iter().any(|shader| shader.stage == Stage::Fragment) {
                    true => masked(
                        "Its shader writes no output that has a target.",
                        ("target bound", open.map(|it| it.1.origin)),
                    ),
                    false => {
                        masked("It has no fragment shader.", ("pipeline bound", self.state.pipeline.map(|it| it.1)))
                    }
                }
            }
            Some((index, _)) => match blending_of(index) {
                it if it.writes.value => {
                    masked("Its colour write mask is 0.", ("write mask set", it.write_mask.origin))
                }
                it => masked("Its colour writes are turned off.", ("turned off", it.writes.origin)),
            },
            None if self.state.targets.is_empty() => {
                masked("It has no target.", ("bound", self.state.render_pass.map(|pass| pass.origin)))
            }
            None => masked(
                "It has no colour target, and writes no depth or stencil.",
                ("depth writes set", tests.depth_write.origin),
            ),
        }
    }

    fn of_same_colours(&self, target: TargetBlending, texture: ResourceId) -> Loss {
        let blending = &self.state.fixed_function.blending;
        let kept = |outlook, reason: &str, blamed: &[_]| self.lose(FunnelStep::Written, outlook, reason, blamed);
        if blending.logic_test.value && blending.logic_op.value == LogicOp::NoOp {
            return kept(
                Outlook::Impossible,
                "Its logic operation keeps the target.",
                &[("set", blending.logic_op.origin)],
            );
        }
        let Equation { source, destination, operation, .. } = target.colour;
        let blamed = [("factors set", source.origin), ("blending enabled", target.enabled.origin)];
        let adds = target.enabled.value && matches!(operation.value, BlendOp::Add | BlendOp::ReverseSubtract);
        let weighs_alpha =
            source.value == BlendFactor::SourceAlpha || destination.value == BlendFactor::OneMinusSourceAlpha;
        if adds && (source.value, destination.value) == (BlendFactor::Zero, BlendFactor::One) {
            return kept(Outlook::Impossible, "Its blend factors, Zero and One, keep the target.", &blamed);
        }
        if adds && weighs_alpha && self.watched.tally.alphas.only() == Some(0.0) {
            return kept(
                Outlook::Redundant,
                "The alpha of every fragment is 0, so blending keeps the target.",
                &blamed,
            );
        }
        let reason = match target.enabled.value {
            true => "Blending gives every pixel the colour that it already has.",
            false => "It writes the colours that its target already holds.",
        };
        let clear = self.clears.colour.get(&texture).and_then(|&eid| self.call_of(eid));
        kept(if clear.is_some() { Outlook::Redundant } else { Outlook::Repeated }, reason, &[("cleared", clear)])
    }
}

/// Such as "0.25 to 0.5".
fn span(extent: Extent) -> String {
    let spell =
        |number: f32| if number.fract() == 0.0 { number.to_string() } else { format!("{:.6}", Number::from(number)) };
    match extent.0.map(|ends| ends.map(spell)) {
        Some([least, greatest]) if least != greatest => format!("{least} to {greatest}"),
        Some([only, _]) => only,
        None => "nothing".into(),
    }
}
