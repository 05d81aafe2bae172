//! A comparison in which a saved report, or a link, stands for a capture.

use anyhow::{Result, anyhow, bail, ensure};
use rdc_session::{
    Session,
    queries::share::{Omit, Summarise},
};
use rdc_views::{
    diff::{self, Limit},
    share::Summary,
};

use super::{Args, Findings, print::Sides};
use crate::cli::{
    gates::Doubts,
    input::Input,
    provisional::Marks,
    replayer::{Options, Replayer},
};

struct Side {
    summary: Summary,
    /// That of a capture. A report has none.
    doubts: Option<Doubts>,
}

/// `reports` has the summary of each input that is no capture.
pub fn compare(args: &Args, inputs: &[Input; 2], reports: &[Option<Summary>; 2]) -> Result<(Findings, Sides)> {
    ensure!(
        !args.replay && args.out.is_none(),
        "a report holds no frame to replay, so --replay and --out need both captures"
    );
    if let Some(key) = args.fail_on.iter().map(Limit::key).find(|key| !held_totals().any(|held| held == *key)) {
        let held: Vec<_> = held_totals().collect();
        bail!("a report does not hold {key}. With one, --fail-on takes {}", held.join(", "));
    }
    let side = |own: usize| match &reports[own] {
        Some(_) if inputs[own].member.is_some() => {
            bail!("{} is no archive, so it has no member", inputs[own].file.display())
        }
        Some(summary) => Ok(Side { summary: summary.clone(), doubts: None }),
        None => Side::of_capture(&inputs[own], reports[1 - own].as_ref(), &args.options),
    };
    let (a, b) = (side(0)?, side(1)?);
    let mut diff = diff::compare_summaries([&a.summary, &b.summary]);
    for (letter, side) in [("A", &a), ("B", &b)] {
        for key in args.fail_on.iter().map(Limit::key) {
            if let Some(doubt) = side.doubt(key) {
                bail!("the limit on {key} cannot be checked: in {letter}, {doubt}");
            }
        }
    }
    let exceeded = args.fail_on.iter().filter_map(|limit| limit.check(&diff, None, &[]).transpose());
    let exceeded = exceeded.collect::<Result<_, _>>().map_err(|cause| anyhow!(cause))?;
    let lost_calls = [&a, &b].into_iter().filter_map(|side| side.doubts.as_ref()?.lost_calls.as_ref());
    diff.notes.extend(lost_calls.map(|doubt| format!("The totals may be too low, as {doubt}.")));

    let marks = Sides { a: Marks::of_summary(&a.summary), b: Marks::of_summary(&b.summary) };
    Ok((Findings { from_report: true, ..Findings::new(diff, None, exceeded, marks) }, marks))
}

fn held_totals() -> impl Iterator<Item = &'static str> {
    Limit::TOTALS.iter().copied().filter(|key| *key != "vertices")
}

fn summarise(session: &Session) -> Result<Summary> {
    let omit = Omit { names: false, thumbnail: true };
    Ok(session.ask(Summarise { destination: None, viewpoint: None, note: String::new(), omit, profile: None })?)
}

impl Side {
    /// It is settled if the report that it is compared with was.
    fn of_capture(input: &Input, report: Option<&Summary>, options: &Options) -> Result<Self> {
        let mut session = input.open()?;
        let unsettled = Self { summary: summarise(&session)?, doubts: Some(Doubts::of(&session)) };
        if !session.extent().wants_readbacks || report.is_some_and(|it| Marks::of_summary(it).after().is_some()) {
            return Ok(unsettled);
        }
        let mut replayer = Replayer::start(input, &options.on_cpu_by_default())?;
        let doubts = Doubts::settle(&mut session, &mut replayer)?;
        let settled = Self { summary: summarise(&session)?, doubts: Some(doubts) };
        // Format 1 cannot say that a report is provisional, but one of this very capture shows it.
        let is_unsettled = report.is_some_and(|report| {
            report.fingerprint == settled.summary.fingerprint
                && report.counts != settled.summary.counts
                && report.counts == unsettled.summary.counts
        });
        Ok(if is_unsettled { unsettled } else { settled })
    }

    /// Why one of its totals may be wrong.
    fn doubt(&self, key: &str) -> Option<String> {
        if Marks::of_summary(&self.summary).covers_total(key) {
            return Some(
                "only the GPU knows how many draws there are. Save the report with `rdscope share --replay`".into(),
            );
        }
        let doubts = self.doubts.as_ref()?;
        let follows_arguments = matches!(key, "events" | "draws" | "dispatches");
        let of_arguments = || doubts.of_arguments(&(1..=self.summary.counts.events)).filter(|_| follows_arguments);
        let of_formats = || doubts.unsized_texture.clone().filter(|_| key == "texture_bytes");
        doubts.lost_calls.clone().or_else(of_arguments).or_else(of_formats)
    }
}
