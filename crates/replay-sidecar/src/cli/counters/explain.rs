//! `rdscope counters --explain`

use std::io::Write;

use anyhow::{Context, Result, bail};
use rdc_core::frame::Eid;
use rdc_protocol::{
    Command, Reply,
    bounds::{Bounds, Experiment},
    counters::{self, GPU_DURATION, Per, Row, Settings},
};
use rdc_views::{
    profile::{Profile, spell_saving},
    text::printable,
};
use serde::Serialize;

use crate::cli::{output, replayer::Replayer};

/// So many rows are explained where the user names none.
const COSTLIEST: usize = 3;

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Explained {
    #[serde(flatten)]
    pub row: Row,
    pub bounds: Bounds,
}

pub fn run(replayer: &mut Replayer, per: &[Per], events: &[Eid], rounds: u32, is_json: bool) -> Result<()> {
    let rows = choose(replayer, per, events)?;
    if rows.is_empty() && !is_json {
        writeln!(output::stdout(), "The frame has nothing of that kind with a time.")?;
    }
    let mut explained = rows.into_iter().map(|row| explain(replayer, row, rounds));
    if is_json {
        return Ok(output::json_rows(explained.collect::<Result<Vec<_>>>()?)?);
    }
    explained.try_for_each(|explained| print(&explained?))
}

/// The rows of each boundary that hold `events`, or else its costliest. With no boundary, they are passes.
pub fn choose(replayer: &mut Replayer, per: &[Per], events: &[Eid]) -> Result<Vec<Row>> {
    let per = if per.is_empty() { &[Per::Pass] } else { per };
    let settings = Settings { select: vec![GPU_DURATION.into()], per: per.into(), ..Settings::default() };
    let profile = super::measure(replayer, settings)?;
    let chosen = per.iter().map(|&per| chosen_rows(&profile, per, events)).collect::<Result<Vec<_>>>()?;
    Ok(chosen.into_iter().flatten().map(|index| profile.rows()[index].clone()).collect())
}

/// Times each experiment on a row, so many times.
pub fn explain(replayer: &mut Replayer, row: Row, rounds: u32) -> Result<Explained> {
    let asked = counters::Command::Bounds { first: row.eid, last: row.last, rounds };
    let (Reply::Counters(counters::Reply::Bounds(bounds)), _) = replayer.get(Command::Counters(asked))? else {
        bail!("the replay process did not run the experiments");
    };
    Ok(Explained { row, bounds: *bounds })
}

fn chosen_rows(profile: &Profile, per: Per, events: &[Eid]) -> Result<Vec<usize>> {
    if events.is_empty() {
        return Ok(profile.most_expensive(per, COSTLIEST).into_iter().map(|(row, _)| row).collect());
    }
    events
        .iter()
        .map(|&eid| profile.around(per, eid).with_context(|| format!("event {eid} is in no {}", per.name())))
        .collect()
}

fn print(Explained { row, bounds }: &Explained) -> Result<()> {
    let mut out = output::stdout();
    writeln!(out, "{} (event {})\n{}\n", printable(&row.name), row.eid, printable(&bounds.sentence))?;
    out.flush()?;
    drop(out);
    let experiment = |Experiment { trial, saving, absent }: &Experiment| {
        let not_tried = || format!("not tried: {}", absent.as_deref().unwrap_or_default());
        vec![
            format!("  {}", trial.label()),
            saving.map_or_else(not_tried, |saving| format!("saves {}", spell_saving(saving))),
        ]
    };
    let units = bounds
        .throughputs
        .iter()
        .map(|unit| vec![format!("  {}", unit.name), format!("{:.1}% of its peak", unit.percent)]);
    output::table(&[], bounds.experiments.iter().map(experiment).chain(units).chain([Vec::new()]))?;
    Ok(())
}
