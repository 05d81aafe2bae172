//! `rdscope check`

use std::{
    io::{self, Write},
    path::PathBuf,
    rc::Rc,
};

use anyhow::{Result, bail};
use rdc_core::frame::Eid;
use rdc_protocol::{
    Command, Reply,
    problems::{Phase, Problem, Query, Report, Severity},
};
use rdc_views::text::{amount, count, counted, printable};

use super::{
    Outcome,
    edits::EditFlags,
    gates::{GateFlags, Gates},
    input::Input,
    output::{self, Bar, tell},
    replayer::{AlwaysReplays, Options, Replayer},
};

/// The events of a problem that the text names. JSON has all.
const NAMED_EVENTS: usize = 6;

#[derive(clap::Args)]
#[command(
    after_help = "The status is 1 if a frame has an error or fails a gate, and 2 if a gate cannot be checked. `rdscope rules` lists the rules."
)]
#[command(mut_arg("device", |device| device.default_value("cpu")))]
pub struct Args {
    /// Captures, or zip, 7z, tar, gzip or xz files with one inside
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Which capture to take from an archive of several: its number from 1, or its name
    #[arg(long, value_name = "NUMBER|NAME")]
    member: Option<String>,
    /// Turn these rules off
    #[arg(long, value_name = "RULE,…", value_delimiter = ',')]
    off: Vec<String>,
    /// Leave out the rules that run shaders, which take most of the time
    #[arg(long)]
    quick: bool,
    #[command(flatten)]
    _replay: AlwaysReplays,
    #[command(flatten)]
    options: Options,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    gates: GateFlags,
    #[command(flatten)]
    edits: EditFlags,
}

pub fn run(args: Args) -> Result<Outcome> {
    args.off.iter().try_for_each(|name| rdc_check::require_rule(name))?;
    let edits = args.edits.read()?;
    let query = Query { off: args.off, only_reads: args.quick };
    let inputs: Vec<_> = args.files.into_iter().map(|file| Input { file, member: args.member.clone() }).collect();
    if inputs.len() > 1 || args.gates.is_any_given() {
        return Gates::new(&args.gates, query, &args.options, &edits)?.run(&inputs, args.json);
    }
    let mut replayer = Replayer::start(&inputs[0], &args.options)?;
    replayer.settle()?;
    edits.apply(&mut replayer)?;
    let problems = find(&mut replayer, &query)?;
    output::even_if_unread(if args.json { output::json_rows(&problems) } else { print(&problems) })?;
    let has_error = problems.iter().any(|problem| problem.severity == Severity::Error);
    Ok(if has_error { Outcome::Finding } else { Outcome::Clean })
}

/// The frame's problems. What could not be checked goes to standard error.
pub fn find(replayer: &mut Replayer, query: &Query) -> Result<Vec<Problem>> {
    let report = examine(replayer, query)?;
    tell_notes(&report);
    Ok(report.problems.unwrap_or_default())
}

pub fn tell_notes(report: &Report) {
    report.notes.iter().for_each(|note| tell(format_args!("note: not checked: {}", printable(note))));
}

/// Runs the rules to their end.
pub fn examine(replayer: &mut Replayer, query: &Query) -> Result<Report> {
    let mut phase = None;
    loop {
        let (Reply::Problems(report), _) = replayer.get(Command::Problems(query.clone()))? else {
            bail!("the replay process did not check the frame")
        };
        if report.phase != phase {
            phase = report.phase;
            let doing = |phase| if phase == Phase::Reading { "Reading" } else { "Running shaders" };
            replayer.job_bar = phase.map(|phase| Rc::new(Bar::new(doing(phase))));
        }
        if let Some(bar) = &replayer.job_bar {
            bar.show(report.progress);
        } else {
            return Ok(report);
        }
    }
}

pub fn print(problems: &[Problem]) -> io::Result<()> {
    let mut out = output::stdout();
    for alike in problems.chunk_by(|a, b| (a.severity, &a.rule) == (b.severity, &b.rule)) {
        writeln!(out, "{}: {}", alike[0].severity.name(), alike[0].rule)?;
        for problem in alike {
            let size = problem.size.map(|size| format!(" ({})", amount(size))).unwrap_or_default();
            writeln!(out, "  {}{size}: {}", events_text(&problem.events), printable(&problem.message))?;
            let labels: Vec<_> = problem.evidence.iter().map(|evidence| &*evidence.label).collect();
            if !labels.is_empty() {
                writeln!(out, "    see: {}", printable(&labels.join("; ")))?;
            }
        }
        writeln!(out, "  help: {}\n", alike[0].remedy)?;
    }
    let of = |severity| problems.iter().filter(|problem| problem.severity == severity).count() as u64;
    let errors = counted(of(Severity::Error), "error", "errors");
    let warnings = counted(of(Severity::Warning), "warning", "warnings");
    writeln!(out, "{errors}, {warnings}, {}", counted(of(Severity::Advice), "piece of advice", "pieces of advice"))?;
    out.flush()
}

pub fn events_text(events: &[Eid]) -> String {
    let named: Vec<_> = events.iter().take(NAMED_EVENTS).map(Eid::to_string).collect();
    match events.len() {
        0 => "the capture".into(),
        1 => format!("event {}", named[0]),
        2..=NAMED_EVENTS => format!("events {}", named.join(", ")),
        all => format!("events {} and {} more", named.join(", "), count((all - NAMED_EVENTS) as u64)),
    }
}
