//! `rdscope funnel`

use std::io::Write;

use anyhow::{Result, bail};
use rdc_core::frame::Eid;
use rdc_protocol::explain::{Command, Funnel, FunnelRow, Reply};
use rdc_views::text::{count, printable};

use super::{
    Outcome,
    edits::EditFlags,
    filter::Where,
    input::Input,
    output::{self, tell},
    replayer::{AlwaysReplays, Options, Replayer},
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The draws, as `rdscope events` numbers them
    #[arg(
        long,
        value_name = "EID,…",
        value_delimiter = ',',
        required_unless_present = "where",
        conflicts_with = "where"
    )]
    event: Vec<Eid>,
    #[command(flatten)]
    draws: Where,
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
    let edits = args.edits.read()?;
    let filter = args.draws.open(&args.input)?;
    let mut replayer = Replayer::start(&args.input, &args.options)?;
    edits.apply(&mut replayer)?;
    let readbacks = replayer.settle()?;
    let mut draws = args.event;
    if let Some(mut filter) = filter {
        filter.settle(readbacks);
        let counters = filter.measure(&mut replayer)?;
        draws = filter.rows(counters)?.iter().filter(|row| row.kind == "draw").map(|row| row.eid).collect();
        if draws.is_empty() {
            tell("note: no draw meets the filter");
        }
    }
    let ask = |&eid: &Eid| match replayer.explain(Command::Funnel { eid })?.0 {
        Reply::Funnel(funnel) => Ok(*funnel),
        _ => bail!("the replay process gave no funnel"),
    };
    let funnels = draws.iter().map(ask).collect::<Result<Vec<_>>>()?;
    for caveat in funnels.iter().filter_map(|funnel| funnel.caveat.as_ref()) {
        tell(format_args!("warning: {}", printable(caveat)));
    }
    match args.json {
        true => output::json_rows(&funnels)?,
        false => funnels.iter().try_for_each(print)?,
    }
    Ok(Outcome::Clean)
}

fn print(funnel: &Funnel) -> Result<()> {
    let row = |FunnelRow { step, label, count: number, out_of }| {
        let is_last = funnel.loss.as_ref().is_some_and(|loss| loss.step == step);
        let indent = if out_of.is_some() { "  " } else { "" };
        vec![format!("{indent}{label}"), count(number), if is_last { "<- ends here" } else { "" }.into()]
    };
    output::table(&[&format!("Event {}", funnel.eid), ">Count", ""], funnel.rows().into_iter().map(row))?;
    let mut out = output::stdout();
    writeln!(out, "{}", printable(&funnel.verdict()))?;
    for call in funnel.loss.iter().flat_map(|loss| &loss.calls) {
        writeln!(out, "  {}", printable(&call.label))?;
    }
    if let Some(found) = &funnel.non_finite {
        let [x, y] = found.spot.pixel;
        writeln!(
            out,
            "It writes {} at pixel {x},{y}. Fragments that are not finite: {}.",
            found.value,
            count(found.fragments)
        )?;
    }
    Ok(out.flush()?)
}
