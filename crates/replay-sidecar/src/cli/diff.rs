//! `rdscope diff`

mod print;

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    rc::Rc,
};

use anyhow::{Context, Result, anyhow, bail};
use futures_util::FutureExt;
use rdc_protocol::{
    Command, Device, Reply,
    counters::{self as measuring, DEFAULT_REPEATS, MAX_REPEATS},
};
use rdc_views::{
    diff::{Comparison, CounterChange, Diff, Limit, Measure, Pictures, Place, Steps},
    profile::software_caveat,
};
use serde::Serialize;

use super::{
    Outcome, counters,
    edits::EditFlags,
    input::Input,
    output::{self, Bar},
    provisional::{Keys, Marks},
    replayer::{Options, Replayer},
};

/// On a busy machine one process can stay slower than another for as long as it lives. So a limit on a counter that
/// varies must fail again in so many new pairs of processes.
const CONFIRMATIONS: u32 = 2;

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 if the frames are the same, 1 if they differ. With --fail-on, 1 only if a limit is exceeded."
)]
pub struct Args {
    /// The earlier, or good, capture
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
struct Findings {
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
}

#[derive(Serialize)]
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
    let mut a = inputs[0].open()?;
    let mut b = inputs[1].open()?;
    let edited = edits.descriptions();
    let needs_replay =
        args.replay || !edited.is_empty() || args.out.is_some() || args.fail_on.iter().any(Limit::needs_replay);
    let mut replayers = needs_replay.then(|| args.start_replay(&inputs)).transpose()?;
    if let Some([replayer_a, replayer_b]) = &mut replayers {
        a.settle(replayer_a.settle()?);
        b.settle(replayer_b.settle()?);
        edits.apply(replayer_b)?;
    }

    let comparison = a.compare(&b, &mut Bar::new("Comparing").report())?;
    let Comparison { mut diff, steps, binaries, .. } = comparison;
    diff.notes.extend(edited.iter().map(|edit| format!("B's pictures and counters have an edit: {edit}.")));
    for binaries in binaries {
        if let [Ok(a), Ok(b)] = binaries.code.map(|code| rdc_disassembly::disassemble(&code)) {
            diff.add_disassembly(binaries.change, [&a, &b]);
        }
    }
    let replay = replayers.as_mut().map(|replayers| args.replay(replayers, &steps)).transpose()?;
    if let Some([replayer_a, replayer_b]) = replayers {
        diff.add_replay_notes([&replayer_a.notes, &replayer_b.notes]);
    }
    if let Some((folder, replay)) = args.out.as_ref().zip(replay.as_ref()) {
        save(&replay.pictures, folder, &inputs)?;
    }

    let (pictures, counters) =
        (replay.as_ref().map(|it| &it.pictures), replay.as_ref().map_or(&[][..], |it| &it.counters));
    let exceeded = args.fail_on.iter().filter_map(|limit| limit.check(&diff, pictures, counters).transpose());
    let exceeded = exceeded.collect::<Result<Vec<_>, _>>().map_err(|cause| anyhow!(cause))?;
    diff.notes.extend(args.fail_on.iter().filter_map(|limit| limit.doubt(counters)));
    diff.same &= pictures.is_none_or(|pictures| pictures.differing_pixels == 0);
    let has_failed = if args.fail_on.is_empty() { !diff.same } else { !exceeded.is_empty() };

    let marks = print::Sides { a: Marks::of(&a), b: Marks::of(&b) };
    let after = Place { a: marks.a.after(), b: marks.b.after() };
    let provisional = (after.a.is_some() || after.b.is_some()).then(|| Keys::new(after));
    let provisional_totals = diff.totals.iter().filter(|total| marks.covers(total));
    let provisional_totals = provisional_totals.map(|total| total.key.clone()).collect();
    let findings = Findings { diff, replay, exceeded, provisional, provisional_totals };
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
    Ok(if has_failed { Outcome::Finding } else { Outcome::Clean })
}

impl Args {
    fn start_replay(&self, inputs: &[Input; 2]) -> Result<[Replayer; 2]> {
        let start = |input: &Input| {
            let context = || {
                format!(
                    "{}: replay is needed for all but the limits on api_errors, api_warnings, left_out, {}",
                    input.file.display(),
                    Limit::TOTALS.join(", ")
                )
            };
            let started = Replayer::start(input, &self.options);
            if self.fail_on.is_empty() {
                started.with_context(|| input.file.display().to_string())
            } else {
                started.with_context(context)
            }
        };
        let mut first = start(&inputs[0])?;
        if let (Reply::Counters(measuring::Reply::List(offered)), _) =
            first.get(Command::Counters(measuring::Command::List))?
        {
            for key in self.fail_on.iter().filter_map(Limit::counter) {
                let totals = Limit::TOTALS.iter().copied().chain(Limit::problems()).collect::<Vec<_>>().join(", ");
                let Some(counter) = offered.iter().find(|counter| counter.key == key) else {
                    bail!(
                        "--fail-on does not know {key}. It takes {totals}, pixels, or a key from `rdscope counters --list`"
                    )
                };
                if let Some(reason) = &counter.unavailable {
                    bail!("{key} is unavailable, so its limit cannot be checked: {reason}");
                }
            }
        }
        Ok([first, start(&inputs[1])?])
    }

    /// One request runs at a time, so neither replay ever slows the other.
    fn replay(&self, replayers: &mut [Replayer; 2], steps: &Steps) -> Result<Replayed> {
        let bar = share_bar(replayers, "Replaying");
        let mut ask = async |side: usize, command| replayers[side].get(command).map_err(|error| format!("{error:#}"));
        let pictures = finish(steps.replay_with_progress(&mut ask, &mut move |progress| bar.show(progress)))?;

        let bar = share_bar(replayers, "Measuring");
        let report = &mut |progress| bar.show(progress);
        let mut counters = match replayers.iter().find(|replayer| replayer.device.is_cpu()) {
            Some(on_cpu) => {
                let caveat = software_caveat(&on_cpu.device).unwrap_or_default();
                bar.above(|| output::tell(format_args!("note: {caveat}")));
                finish(steps.count(&self.fail_on, &mut measure(replayers), report))?
            }
            None => finish(steps.measure(&self.fail_on, self.repeats, &mut measure(replayers), report))?,
        };
        for _ in 0..CONFIRMATIONS {
            if !self.fail_on.iter().any(|limit| limit.needs_confirming(&counters)) {
                break;
            }
            replayers.iter_mut().for_each(Replayer::restart);
            finish(steps.confirm(&mut counters, &self.fail_on, self.repeats, &mut measure(replayers), report))?;
        }
        Ok(Replayed { device: replayers[0].device.clone(), pictures, counters })
    }
}

fn measure(replayers: &mut [Replayer; 2]) -> impl Measure {
    async |side: usize, settings| {
        counters::measure(&mut replayers[side], settings).map_err(|error| format!("{error:#}"))
    }
}

/// It goes away with the next one, or with the replayers.
fn share_bar(replayers: &mut [Replayer; 2], doing: &'static str) -> Rc<Bar> {
    let bar = Rc::new(Bar::new(doing));
    for replayer in replayers {
        replayer.job_bar = Some(bar.clone());
    }
    bar
}

fn finish<T>(work: impl Future<Output = Result<T, String>>) -> Result<T> {
    work.now_or_never().expect("asking blocks, so it never waits").map_err(|cause| anyhow!(cause))
}

fn save(pictures: &Pictures, folder: &Path, inputs: &[Input; 2]) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    for (name, picture) in
        ["a.png", "b.png", "difference.png"].into_iter().zip(pictures.frames.iter().chain(&pictures.difference))
    {
        let path = folder.join(name);
        let input = inputs.iter().find(|input| same_file::is_same_file(&input.file, &path).unwrap_or(false));
        input.unwrap_or(&inputs[0]).create(&path)?.write_all(&picture.to_png()?)?;
    }
    Ok(())
}
