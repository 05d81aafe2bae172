use anyhow::{Result, bail};
use rdc_core::frame::{Eid, Kind};
use rdc_protocol::{
    explain::{Command, Reply},
    problems::{Evidence, Link, Problem, Query, Severity},
};
use rdc_views::text::amount;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Answer, Desk, Page, Tool};
use crate::cli::{
    check,
    mcp::{answer::Fields, frame::Frame},
};

/// The events of a problem that are listed.
const NAMED_EVENTS: usize = 32;

/// Says what is wrong with the frame, the likeliest cause first: unbound or mistyped inputs, garbage constants, NaN,
/// draws that draw nothing, reads of what was never written. Call it first for a wrong or blank picture. With the `eid`
/// of a draw it also answers "why does this draw not appear?", with what each stage of the pipeline lets through.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Problems {
    /// Only the problems of this event.
    eid: Option<Eid>,
    /// Also list advice: work that is wasted, though the picture is right.
    #[serde(default)]
    advice: bool,
    /// Leave out the rules that run shaders, which take seconds on a large frame.
    #[serde(default)]
    quick: bool,
}

impl Tool for Problems {
    const NAME: &str = "problems";

    fn run(self, desk: &mut Desk, _: Page) -> Result<Answer> {
        let frame = desk.frame()?;
        let eid = self.eid.map(|eid| frame.event(eid)).transpose()?;
        let mut problems = check::find(frame.replayer()?, &Query { off: Vec::new(), only_reads: self.quick })?;
        problems.retain(|problem| eid.is_none_or(|eid| problem.events.contains(&eid)));
        let count = |severity| problems.iter().filter(|problem| problem.severity == severity).count();
        let mut head = Fields::new()
            .with("errors", count(Severity::Error))
            .with("warnings", count(Severity::Warning))
            .with("advice", count(Severity::Advice));
        if let Some(eid) =
            eid.filter(|&eid| frame.session().frame().action(eid).is_some_and(|it| it.kind == Kind::Draw))
        {
            head = with_funnel(head, frame, eid)?;
        }
        problems.retain(|problem| self.advice || eid.is_some() || problem.severity != Severity::Advice);
        let hint = match problems.first() {
            Some(_) => {
                "One fault can trip several rules, or hide another. `state` at a problem's event shows the values, \
                 `problems` with a draw's `eid` gives its funnel, and `edit` tries a fix."
            }
            None => {
                "No rule found a fault, which does not prove the frame right. Go from `picture` to `pixel_history`."
            }
        };
        let first = problems.first().map(|problem| problem.eid).filter(|&eid| eid > 0);
        Ok(Answer::new("problems", head)
            .rows("problems", problems.into_iter().map(record))
            .at(eid.or(first))
            .hint(hint))
    }
}

fn with_funnel(head: Fields, frame: &mut Frame, eid: Eid) -> Result<Fields> {
    let Reply::Funnel(funnel) = frame.replayer()?.explain(Command::Funnel { eid })?.0 else {
        bail!("the replay process gave no funnel")
    };
    let culprits = funnel.loss.iter().flat_map(|loss| &loss.calls);
    Ok(head
        .with("verdict", funnel.verdict())
        .with("because_of", culprits.map(|call| &call.label).collect::<Vec<_>>())
        .with("funnel", funnel.rows().map(|row| format!("{}: {}", row.label, row.count)))
        .with("caveat", &funnel.caveat))
}

fn record(problem: Problem) -> Fields {
    let repeats = problem.events.len();
    Fields::new()
        .with("severity", problem.severity)
        .with("rule", problem.rule)
        .with("events", &problem.events[..repeats.min(NAMED_EVENTS)])
        .with("events_in_all", (repeats > NAMED_EVENTS).then_some(repeats))
        .with("message", problem.message)
        .with("wasted", problem.size.map(amount))
        .with("evidence", problem.evidence.iter().filter_map(evidence).collect::<Vec<_>>())
        .with("remedy", problem.remedy)
}

/// With the IDs that other tools take.
fn evidence(Evidence { label, link }: &Evidence) -> Option<String> {
    let place = match link {
        Link::Event { eid } | Link::Call { eid: Some(eid), .. } => format!("eid {eid}"),
        Link::Call { eid: None, .. } => "before the frame".into(),
        Link::Resource { resource } => format!("resource {resource}"),
        Link::Shader { resource, line: Some(line), .. } => format!("shader {resource}, line {line}"),
        Link::Shader { resource, .. } => format!("shader {resource}"),
        Link::Constant { block, name, .. } => format!("constant {name} of block {block}"),
        Link::Pixel(spot) => format!("pixel {:?} of resource {} at eid {}", spot.pixel, spot.image.resource, spot.eid),
        _ => return None,
    };
    Some(format!("{label} ({place})"))
}
