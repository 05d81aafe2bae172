//! A fragment shader that writes NaN to a target, or infinity to a target of floats.
//!
//! A target of floats keeps the value, and blurs and blends then spread it. Any other stores NaN as 0, so a few such
//! fragments go unseen, and are only advice.

use rdc_protocol::{
    explain::NonFinite,
    problems::{Link, Phase, Severity, Unit},
};
use rdc_replay::Result;
use rdc_shader::Stage;
use rdc_views::text::count;

use crate::{
    Event,
    context::{Context, Draft},
    rule::{Check, Rule, Standing, start},
};

/// NaN that is stored as 0 is a warning from one fragment in so many.
const NOTICED: u64 = 20;

pub const RULE: Rule = Rule {
    name: "non-finite-output",
    summary: "NaN or infinity that reaches a target",
    remedy: "Debug the pixel: the debugger marks the first value that is not finite. Look for a division by 0, a \
             normalised zero vector, and the root, logarithm or power of a negative number.",
    phase: Phase::Running,
    standing: Standing::Consequence,
    start: start::<NonFiniteOutput>,
};

#[derive(Default)]
struct NonFiniteOutput;

impl Check for NonFiniteOutput {
    fn event(&mut self, cx: &mut Context, event: &Event) -> Result<()> {
        let Some(drawn) = cx.model.drawn(event)?.filter(|drawn| drawn.funnel.caveat.is_none()) else { return Ok(()) };
        let Some(NonFinite { fragments, spot, channel, value, is_stored }) = drawn.funnel.non_finite else {
            return Ok(());
        };
        let written = drawn.funnel.written;
        let shader = event.work.iter().flat_map(|state| &state.shaders).rfind(|shader| shader.stage == Stage::Fragment);
        let describe = |problem: &mut Draft| {
            let [x, y] = spot.pixel;
            let channel = ["red", "green", "blue", "alpha"][usize::from(channel % 4)];
            let target = problem.facts.name(spot.image.resource);
            problem.say(format!("It writes {value} to the {channel} of pixel {x}, {y} in {target},"));
            problem.say(if is_stored { "which keeps it." } else { "which stores it as 0." });
            problem.say(format!("Of its {} written fragments, {} are not finite.", count(written), count(fragments)));
            problem.link(format!("pixel {x}, {y}"), Link::Pixel(spot));
            shader.into_iter().for_each(|shader| _ = problem.shader(shader, None));
        };
        let subject = (shader.map(|shader| shader.resource), is_stored);
        match is_stored || fragments.saturating_mul(NOTICED) >= written {
            true => cx.report(event.eid, Severity::Warning, subject, describe),
            false => cx.advise(event.eid, subject, Unit::Fragments.times(fragments), describe),
        }
        Ok(())
    }
}
