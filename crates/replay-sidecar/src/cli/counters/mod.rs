//! `rdscope counters`

pub mod compare;
pub mod explain;
pub mod groups;
mod live;
mod live_values;
mod machine_code;
mod table;

use std::{io::Write, ops::ControlFlow};

use anyhow::{Context, Result, bail};
use clap::{
    ArgGroup,
    builder::{PossibleValuesParser, TypedValueParser},
    value_parser,
};
use rdc_hardware::StableClocks;
use rdc_protocol::{
    Command, Device, Reply,
    counters::{self, DEFAULT_REPEATS, MAX_REPEATS, Per, Settings},
    edits::DEFAULT_PAIRS,
};
use rdc_views::profile::{self, Format, GroupBy, Profile, Subjects};

#[cfg(feature = "schema")]
pub use self::{explain::Explained, live::LiveRow};
use super::{
    Outcome,
    edits::EditFlags,
    filter::Where,
    input::Input,
    output,
    replayer::{AlwaysReplays, Options, Replayer},
};
use crate::tell;

/// The hidden subcommand whose process holds the clocks.
pub const KEEPER: &str = "clock-keeper";

/// The flags that each choose another job than measuring rows.
const MODES: [&str; 6] = ["list", "live", "compare", "explain", "by", "machine_code"];

#[derive(clap::Args)]
#[command(group = ArgGroup::new("mode").args(MODES))]
#[command(group = ArgGroup::new("narrowed").arg("where").conflicts_with("per").conflicts_with_all(MODES))]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Show the counters of this device, and why any is unavailable
    #[arg(long)]
    list: bool,
    /// Keys or categories from --list, or `all` [default: time,pipeline,cpu]
    #[arg(long, value_name = "KEY,...", value_delimiter = ',', conflicts_with_all = modes_but(&["live"]))]
    select: Vec<String>,
    /// What a row stands for. Several can be given [default: action; on a tiled GPU, pass; for a trace, all but call]
    #[arg(long, value_delimiter = ',', value_parser = per_parser(), conflicts_with_all = modes_but(&["explain"]))]
    per: Vec<Per>,
    /// Samples of each value. More than one are taken after a run to warm up [default: 5; to compare or explain, 11]
    #[arg(long, value_name = "N", conflicts_with_all = modes_but(&["compare", "explain", "by"]))]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(MAX_REPEATS)))]
    repeats: Option<u32>,
    /// Print the rows as JSON
    #[arg(long)]
    json: bool,
    /// Print a file that also records the device, the driver and the settings
    #[arg(long, conflicts_with = "json", conflicts_with_all = MODES)]
    format: Option<Form>,
    /// Replay the frame over and over, and print its GPU time, with any sampled counters that --select names
    #[arg(id = "live", long = "loop")]
    live: bool,
    /// Time the frame and its passes with and without the edits, in turn, and say whether they paid
    #[arg(long, requires = "edit_flags")]
    compare: bool,
    /// Say what bounds the three costliest passes, or rows of --per, by timing edits of them
    #[arg(long)]
    explain: bool,
    /// Add up the GPU's time for each shader, or other kind of group, with the costliest first
    #[arg(long, value_parser = groups::parser())]
    by: Option<GroupBy>,
    /// Explain the rows that hold these events
    #[arg(long, value_name = "EID", value_delimiter = ',', requires = "explain")]
    #[arg(conflicts_with_all = modes_but(&["explain"]))]
    event: Vec<rdc_core::frame::Eid>,
    /// Show the registers, spills and machine code of the shaders of a Vulkan draw or dispatch
    #[arg(long, value_name = "EID")]
    machine_code: Option<rdc_core::frame::Eid>,
    /// End the loop after this many frames
    #[arg(long, value_name = "N", requires = "live", value_parser = value_parser!(u64).range(1..))]
    #[arg(conflicts_with_all = modes_but(&["live"]))]
    frames: Option<u64>,
    /// Hold an Intel GPU at its highest frequency while measuring. It affects every program, and usually takes root
    #[arg(long, conflicts_with_all = modes_but(&["live", "compare", "explain", "by"]))]
    stable_clocks: bool,
    #[command(flatten)]
    filter: Where,
    #[command(flatten)]
    _replay: AlwaysReplays,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    edits: EditFlags,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Form {
    Csv,
    Json,
    /// For ui.perfetto.dev
    Trace,
}

/// The modes that would ignore an option which only `users` read.
fn modes_but(users: &[&str]) -> impl Iterator<Item = &'static str> {
    MODES.into_iter().filter(|mode| !users.contains(mode))
}

fn per_parser() -> impl TypedValueParser<Value = Per> {
    let names = PossibleValuesParser::new(Per::ALL.iter().map(|per| per.name()));
    names.try_map(|name| Per::ALL.iter().copied().find(|per| per.name() == name).context("no such boundary"))
}

impl Args {
    fn settings(&self, device: &Device) -> Settings {
        let usual = Settings::default();
        let per = match self.format {
            _ if !self.per.is_empty() => self.per.clone(),
            _ if self.filter.text.is_some() => vec![Per::Action],
            Some(Form::Trace) => Per::TIMELINE.into(),
            _ => vec![Per::usual_on(device)],
        };
        let select = if self.select.is_empty() { usual.select } else { self.select.clone() };
        Settings { select, per, repeats: self.repeats.unwrap_or(DEFAULT_REPEATS) }
    }

    fn print(&self, profile: &Profile) -> Result<()> {
        let format = match self.format {
            Some(Form::Csv) => Format::Csv,
            Some(Form::Json) => Format::Json,
            Some(Form::Trace) => Format::Trace,
            None if self.json => return Ok(output::json_rows(profile::json_rows(profile))?),
            None => return Ok(table::results(profile, self.select.is_empty())?),
        };
        let mut out = output::stdout();
        profile.write(format, &mut out)?;
        Ok(out.flush()?)
    }
}

pub fn run(args: Args) -> Result<Outcome> {
    let edits = args.edits.read()?;
    let mut filter = args.filter.open(&args.input)?;
    let mut replayer = Replayer::start(&args.input, &args.options)?;
    edits.apply(&mut replayer)?;
    if args.list {
        let list = list(&mut replayer)?;
        if args.json { output::json_rows(list) } else { table::list(&list) }?;
        return Ok(Outcome::Clean);
    }
    if let Some(eid) = args.machine_code {
        machine_code::run(&mut replayer, eid, args.json)?;
        return Ok(Outcome::Clean);
    }
    if let Some(caveat) = profile::software_caveat(&replayer.device) {
        tell(format_args!("note: {caveat}"));
    }
    let clocks = args.stable_clocks.then(|| hold_clocks(&replayer.device)).transpose().context("--stable-clocks")?;
    let readbacks = replayer.settle()?;
    if let Some(by) = args.by {
        groups::run(&mut replayer, by, args.repeats.unwrap_or(DEFAULT_REPEATS), args.json)?;
    } else if args.compare {
        compare::run(&mut replayer, args.repeats.unwrap_or(DEFAULT_PAIRS), args.json)?;
    } else if args.explain {
        explain::run(&mut replayer, &args.per, &args.event, args.repeats.unwrap_or(DEFAULT_PAIRS), args.json)?;
    } else if args.live && !args.select.is_empty() {
        live_values::run(&mut replayer, args.frames, args.select, args.json)?;
    } else if args.live {
        live::run(&mut replayer, args.frames, args.json)?;
    } else {
        let mut settings = args.settings(&replayer.device);
        if let Some(filter) = &mut filter {
            filter.settle(readbacks);
            // The filter judges the very values that are printed.
            settings.select.extend(filter.counters(&mut replayer)?);
        }
        let has_draws = !settings.per.iter().copied().all(profile::is_region);
        let subjects = if has_draws { subjects(&mut replayer)? } else { Subjects::default() };
        // What was measured before a driver failed is still worth having.
        let (profile, outcome) = collect(&mut replayer, settings);
        if let Some(mut profile) = profile {
            profile.subjects = subjects;
            if let Some(filter) = filter {
                filter.narrow(&mut profile)?;
            }
            args.print(&profile)?;
            if let Some(caveat) = profile::tiler_caveat(&profile.plan) {
                tell(format_args!("warning: {caveat}"));
            }
            if profile.is_partial() {
                tell(format_args!("warning: these results are partial, as the measurement ended early"));
            }
        }
        outcome?;
    }
    clocks.map(StableClocks::release).transpose()?;
    Ok(Outcome::Clean)
}

fn hold_clocks(device: &Device) -> Result<StableClocks> {
    let mut keeper = std::process::Command::new(std::env::current_exe()?);
    let clocks = StableClocks::hold(&device.name, &device.driver, keeper.arg(KEEPER))?;
    tell(format_args!("note: the GPU is held at {} MHz until rdscope ends", clocks.megahertz));
    Ok(clocks)
}

/// The names of the draws, from the process that already has the capture open.
pub fn subjects(replayer: &mut Replayer) -> Result<Subjects> {
    let (_, data) = replayer.get(Command::Counters(counters::Command::Subjects))?;
    let (subjects, _) = rdc_protocol::decode(&data).context("the replay process did not name the draws")?;
    Ok(subjects)
}

/// The counters of the replay's device, with those that it cannot measure.
pub fn list(replayer: &mut Replayer) -> Result<Vec<counters::Counter>> {
    match replayer.get(Command::Counters(counters::Command::List))?.0 {
        Reply::Counters(counters::Reply::List(list)) => Ok(list),
        _ => bail!("the replay process listed no counters"),
    }
}

/// Measures a frame that has been settled.
pub fn measure(replayer: &mut Replayer, settings: Settings) -> Result<Profile> {
    let (profile, outcome) = collect(replayer, settings);
    outcome?;
    profile.context("the replay process measured nothing")
}

fn collect(replayer: &mut Replayer, settings: Settings) -> (Option<Profile>, Result<()>) {
    let mut profile = None;
    let outcome = replayer.ask(Command::Counters(counters::Command::Measure(settings)), &mut |reply| {
        match (reply, &mut profile) {
            (Reply::Counters(counters::Reply::Started(plan)), _) => profile = Some(Profile::new(plan)),
            (Reply::Counters(reply), Some(profile)) => profile.apply(reply),
            _ => {}
        }
        ControlFlow::Continue(())
    });
    if let Some(profile) = &mut profile {
        profile.notes.clone_from(&replayer.notes);
    }
    (profile, outcome.map(drop))
}
