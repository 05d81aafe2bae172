//! `rdscope check`

use std::{
    io::{self, Write},
    rc::Rc,
};

use anyhow::{Result, bail};
use rdc_core::frame::Eid;
use rdc_protocol::{
    Command, Reply,
    problems::{Phase, Problem, Query, Severity},
};
use rdc_views::text::{amount, count, counted, printable};

use super::{
    Outcome,
    edits::EditFlags,
    input::Input,
    output::{self, Bar, tell},
    replayer::{AlwaysReplays, Options, Replayer},
};

/// The events of a problem that the text names. JSON has all.
const NAMED_EVENTS: usize = 6;

#[derive(clap::Args)]
#[command(after_help = "The status is 1 if the frame has an error. `rdscope rules` lists the rules.")]
#[command(mut_arg("device", |device| device.default_value("cpu")))]
pub struct Args {
    #[command(flatten)]
    input: Input,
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
    edits: EditFlags,
}

pub fn run(args: Args) -> Result<Outcome> {
    args.off.iter().try_for_each(|name| rdc_check::require_rule(name))?;
    let edits = args.edits.read()?;
    let mut replayer = Replayer::start(&args.input, &args.options)?;
    replayer.settle()?;
    edits.apply(&mut replayer)?;
    let problems = find(&mut replayer, &Query { off: args.off, only_reads: args.quick })?;
    output::even_if_unread(if args.json { output::json_rows(&problems) } else { print(&problems) })?;
    let has_error = problems.iter().any(|problem| problem.severity == Severity::Error);
    Ok(if has_error { Outcome::Finding } else { Outcome::Clean })
}

pub fn find(replayer: &mut Replayer, query: &Query) -> Result<Vec<Problem>> {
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
            report.notes.iter().for_each(|note| tell(format_args!("note: not checked: {}", printable(note))));
            return Ok(report.problems.unwrap_or_default());
        }
    }
}

fn print(problems: &[Problem]) -> io::Result<()> {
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

fn events_text(events: &[Eid]) -> String {
    let named: Vec<_> = events.iter().take(NAMED_EVENTS).map(Eid::to_string).collect();
    match events.len() {
        0 => "the capture".into(),
        1 => format!("event {}", named[0]),
        2..=NAMED_EVENTS => format!("events {}", named.join(", ")),
        all => format!("events {} and {} more", named.join(", "), count((all - NAMED_EVENTS) as u64)),
    }
}
