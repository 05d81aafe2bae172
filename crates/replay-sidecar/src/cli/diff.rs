//! `rdscope diff`

mod baseline;
mod print;
pub mod replaying;

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail, ensure};
use rdc_core::Severity;
use rdc_protocol::{
    Device,
    counters::{DEFAULT_REPEATS, MAX_REPEATS},
};
use rdc_session::Session;
use rdc_views::diff::{Comparison, CounterChange, Diff, Limit, Pictures, Place};
use serde::Serialize;

use self::print::Sides;
use super::{
    Outcome,
    edits::{EditFlags, EditList},
    input::Input,
    output::{self, Bar},
    provisional::{Keys, Marks},
    received,
    replayer::{Options, Replayer},
};

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 if the frames are the same, 1 if they differ. With --fail-on, 1 only if a limit is exceeded."
)]
pub struct Args {
    /// The earlier, or good, capture, or its report from `rdscope share --report`
    a: PathBuf,
    /// The later, or bad, capture. Edits change this one, and with them it is A by default
    #[arg(required_unless_present = "edit_flags")]
    b: Option<PathBuf>,
    /// Which capture to take if A is an archive of several: its number from 1, or its name
    #[arg(long, value_name = "NUMBER|NAME")]
    member_a: Option<String>,
    /// The same for B
    #[arg(long, value_name = "NUMBER|NAME")]
    member_b: Option<String>,
    /// List every change, value and line
    #[arg(long)]
    all: bool,
    /// Also replay both, to settle their event IDs and to compare their pictures and counters
    #[arg(long)]
    replay: bool,
    /// Replay, and save a.png, b.png and difference.png in this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Samples of each counter. One whose limit is still in doubt gets more
    #[arg(long, value_name = "N", default_value_t = DEFAULT_REPEATS, value_parser = clap::value_parser!(u32).range(3..=i64::from(MAX_REPEATS)))]
    repeats: u32,
    /// Fail only if a total, a counter, `pixels` or a kind of problem rises by more than this: draws, api_errors, gpu_duration=5%
    #[arg(long, value_name = "NAME[=LIMIT[%]]", value_delimiter = ',')]
    fail_on: Vec<Limit>,
    #[command(flatten)]
    options: Options,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    edits: EditFlags,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(super) struct Findings {
    #[serde(flatten)]
    diff: Diff,
    #[serde(skip_serializing_if = "Option::is_none")]
    replay: Option<Replayed>,
    /// A sentence for each limit that is exceeded.
    exceeded: Vec<String>,
    #[serde(flatten)]
    provisional: Option<Keys<Place>>,
    /// The keys of the totals that replay may raise.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    provisional_totals: Vec<String>,
    /// A report stood for a capture, so only what it holds was compared.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    from_report: bool,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Replayed {
    device: Device,
    #[serde(flatten)]
    pictures: Pictures,
    counters: Vec<CounterChange>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let edits = args.edits.read()?;
    let first = (&args.a, &args.member_a);
    let inputs = [first, args.b.as_ref().map_or(first, |b| (b, &args.member_b))]
        .map(|(file, member)| Input { file: file.clone(), member: member.clone() });
    let reports = [received::summary(&inputs[0].file)?, received::summary(&inputs[1].file)?];
    let (findings, marks) = if reports.iter().any(Option::is_some) {
        ensure!(edits.descriptions().is_empty(), "a report holds no frame to replay, so edits need both captures");
        baseline::compare(&args, &inputs, &reports)?
    } else {
        compare_captures(&args, &inputs, &edits)?
    };

    let printed = if args.json { output::json(&findings) } else { print::findings(&findings, marks, args.all) };
    output::even_if_unread(printed)?;
    for (side, marks) in [("A", marks.a), ("B", marks.b)] {
        if let Some(explanation) = marks.explanation() {
            output::tell(format_args!("note: in {side}, {explanation}"));
        }
    }
    if !findings.provisional_totals.is_empty() {
        let totals = findings.provisional_totals.join(", ");
        output::tell(format_args!(
            "note: these totals, and any limit on them, leave out what only the GPU knows: {totals}"
        ));
    }
    let has_failed = if args.fail_on.is_empty() { !findings.diff.same } else { !findings.exceeded.is_empty() };
    Ok(if has_failed { Outcome::Finding } else { Outcome::Clean })
}

/// All that needs no replay, with the lines that differ in the disassembly of shaders that have no source.
pub fn compare(a: &Session, b: &Session) -> Result<Comparison> {
    let mut comparison = a.compare(b, &mut Bar::new("Comparing").report())?;
    for binaries in std::mem::take(&mut comparison.binaries) {
        if let [Ok(a), Ok(b)] = binaries.code.map(|code| rdc_disassembly::disassemble(&code)) {
            comparison.diff.add_disassembly(binaries.change, [&a, &b]);
        }
    }
    Ok(comparison)
}

fn compare_captures(args: &Args, inputs: &[Input; 2], edits: &EditList) -> Result<(Findings, Sides)> {
    let mut a = inputs[0].open()?;
    let mut b = inputs[1].open()?;
    let edited = edits.descriptions();
    let needs_replay =
        args.replay || !edited.is_empty() || args.out.is_some() || args.fail_on.iter().any(Limit::needs_replay);
    let mut replayers = needs_replay.then(|| args.start_replay(inputs)).transpose()?;
    if let Some([replayer_a, replayer_b]) = &mut replayers {
        a.settle(replayer_a.settle()?);
        b.settle(replayer_b.settle()?);
        edits.apply(replayer_b)?;
    } else {
        settle_for_limits(&mut a, &inputs[0], args)?;
        settle_for_limits(&mut b, &inputs[1], args)?;
    }

    let Comparison { mut diff, steps, .. } = compare(&a, &b)?;
    diff.notes.extend(edited.iter().map(|edit| format!("B's pictures and counters have an edit: {edit}.")));
    let replay = replayers.as_mut().map(|replayers| args.replay(replayers, &steps)).transpose()?;
    if let Some([replayer_a, replayer_b]) = replayers {
        diff.add_replay_notes([&replayer_a.notes, &replayer_b.notes]);
    }
    if let Some((folder, replay)) = args.out.as_ref().zip(replay.as_ref()) {
        replaying::save(&replay.pictures, folder, inputs)?;
    }

    let (pictures, counters) =
        (replay.as_ref().map(|it| &it.pictures), replay.as_ref().map_or(&[][..], |it| &it.counters));
    let exceeded = args.fail_on.iter().filter_map(|limit| limit.check(&diff, pictures, counters).transpose());
    let exceeded = exceeded.collect::<Result<Vec<_>, _>>().map_err(|cause| anyhow!(cause))?;
    if exceeded.is_empty()
        && let Some(key) = args.fail_on.iter().map(Limit::key).find(|key| Limit::TOTALS.contains(key))
        && let Some(damage) = b.capture().findings().iter().find(|it| it.problem.severity() == Severity::Damage)
    {
        bail!("the limit on {key} cannot be checked: part of B cannot be read: {damage}");
    }
    diff.notes.extend(args.fail_on.iter().filter_map(|limit| limit.doubt(counters)));
    diff.same &= pictures.is_none_or(|pictures| pictures.differing_pixels == 0);

    let marks = Sides { a: Marks::of(&a), b: Marks::of(&b) };
    Ok((Findings::new(diff, replay, exceeded, marks), marks))
}

/// A limit must not pass on a total that leaves out what only the GPU knows. The `cpu` device finds that on any runner.
fn settle_for_limits(session: &mut Session, input: &Input, args: &Args) -> Result<()> {
    if args.fail_on.iter().any(|limit| Marks::of(session).covers_total(limit.key())) {
        session.settle(Replayer::start(input, &args.options.on_cpu_by_default())?.settle()?);
    }
    Ok(())
}

impl Findings {
    fn new(diff: Diff, replay: Option<Replayed>, exceeded: Vec<String>, marks: Sides) -> Self {
        let after = Place { a: marks.a.after(), b: marks.b.after() };
        let provisional = (after.a.is_some() || after.b.is_some()).then(|| Keys::new(after));
        let provisional_totals = diff.totals.iter().filter(|total| marks.covers(total));
        let provisional_totals = provisional_totals.map(|total| total.key.clone()).collect();
        Self { diff, replay, exceeded, provisional, provisional_totals, from_report: false }
    }
}
