use std::path::PathBuf;

use anyhow::Result;
use rdc_views::diff::{Change, Comparison, Detail, Place, Total};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    Answer, Desk, Page, Tool,
    image::{USUAL_SIZE, fitted_png},
};
use crate::cli::{
    diff::{compare, replaying::finish},
    mcp::answer::Fields,
};

const LISTED_EVENTS: usize = 5;
const LISTED_DETAILS: usize = 8;
const LISTED_LINES: usize = 20;

/// Says what changed between two captures: draws, arguments, shaders, state, bindings and constants, with the earliest
/// change that can affect the picture first. A is `baseline`, and B is the current capture.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Diff {
    /// The path of the earlier, or good, capture.
    baseline: PathBuf,
    /// Its number or name, if `baseline` is an archive of several.
    baseline_member: Option<String>,
    /// Also replay both: finds the first event at which their pictures part, and shows the differing pixels in magenta.
    #[serde(default)]
    pictures: bool,
    /// Give every event, value and line of each change, and not only the first few.
    #[serde(default)]
    all: bool,
}

impl Tool for Diff {
    const NAME: &str = "diff";

    fn run(self, desk: &mut Desk, _: Page) -> Result<Answer> {
        let [b, a] = desk.shelf.pair(&self.baseline, self.baseline_member)?;
        let Comparison { mut diff, steps, .. } = compare(a.session(), b.session())?;
        let (mut verdict, mut png) = (None, None);
        if self.pictures {
            for (side, edits) in [("A", a.edits.len()), ("B", b.edits.len())] {
                diff.notes.extend((edits > 0).then(|| format!("{side}'s pictures have {edits} edits in force.")));
            }
            let replayers = &mut [a.replayer()?, b.replayer()?];
            let [on_a, on_b] = [0, 1].map(|side| &replayers[side].device.name);
            if on_a != on_b {
                diff.notes.push(format!(
                    "A replays on {on_a} and B on {on_b}, which alone changes pixels. Open both on cpu."
                ));
            }
            let mut ask =
                async |side: usize, command| replayers[side].get(command).map_err(|error| format!("{error:#}"));
            let pictures = finish(steps.replay(&mut ask))?;
            diff.same &= pictures.differing_pixels == 0;
            verdict = Some(pictures.verdict());
            png = pictures.difference.map(|picture| fitted_png(&picture, USUAL_SIZE)).transpose()?.map(|(png, _)| png);
        }
        let totals = diff.totals.iter().filter(|total| total.a != total.b);
        let problems = diff.problems.iter().map(|problem| format!("{}: {}", problem.summary, problem.text));
        let head = Fields::new()
            .with("verdict", if diff.same { "the same" } else { "different" })
            .with("pictures", verdict)
            .with(
                "totals",
                totals.map(|Total { key, a, b, .. }| format!("{key}: {a} in A, {b} in B")).collect::<Vec<_>>(),
            )
            .with("new_problems", problems.collect::<Vec<_>>())
            .with("caveats", &diff.notes);
        let first = diff.changes.iter().flat_map(|change| &change.events).find_map(|place| place.b);
        let answer = Answer::new("state", head)
            .rows("changes", diff.changes.iter().map(|change| record(change, self.all)))
            .at(first)
            .hint("The link shows B at the first change. Dropping A on that page compares the two there.");
        Ok(Answer { png, ..answer })
    }
}

fn record(change: &Change, is_whole: bool) -> Fields {
    let most = |usual| if is_whole { usize::MAX } else { usual };
    let detail = |detail: &Detail| {
        let sign = |is_added| if is_added { '+' } else { '-' };
        let lines = detail.lines.iter().map(|line| format!("{}{} {}", sign(line.added), line.number, line.text));
        [format!("{}: {}", detail.name, detail.values())].into_iter().chain(first_few(lines, most(LISTED_LINES)))
    };
    let details = change.details.iter().map(|it| detail(it).collect::<Vec<_>>().join("\n"));
    Fields::new()
        .with("summary", &change.summary)
        .with("at", first_few(change.events.iter().map(Place::to_string), most(LISTED_EVENTS)))
        .with("where", change.location())
        .with("affects_picture", change.affects_picture)
        .with("details", first_few(details, most(LISTED_DETAILS)))
}

fn first_few(all: impl ExactSizeIterator<Item = String>, most: usize) -> Vec<String> {
    let rest = (all.len() > most).then(|| format!("… `all` gives {} more", all.len() - most));
    all.take(most).chain(rest).collect()
}
