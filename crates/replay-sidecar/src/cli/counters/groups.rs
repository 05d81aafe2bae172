//! `rdscope counters --by`

use std::io::Write;

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use rdc_protocol::{
    counters::{GPU_DURATION, Per, Settings},
    problems::Query,
};
use rdc_views::{
    profile::{Cost, Costs, GroupBy, Profile, tiler_caveat},
    text,
};

use crate::cli::{check, output, replayer::Replayer};

/// So many of a group's events are listed. JSON has them all.
const LISTED_EVENTS: usize = 5;

pub fn parser() -> impl TypedValueParser<Value = GroupBy> {
    let names = PossibleValuesParser::new(GroupBy::ALL.iter().map(|by| by.name()));
    names.try_map(|name| GroupBy::ALL.iter().copied().find(|by| by.name() == name).context("no such grouping"))
}

/// The GPU's time for each group, and the profile that it is added up from.
pub fn measure(replayer: &mut Replayer, by: GroupBy, repeats: u32) -> Result<(Costs, Profile)> {
    let per = [Per::Action, Per::Frame].into_iter().chain(by.wants_calls().then_some(Per::Call)).collect();
    let mut profile = super::measure(replayer, Settings { select: vec![GPU_DURATION.into()], per, repeats })?;
    profile.subjects = super::subjects(replayer)?;
    let problems = if by == GroupBy::Waste { check::find(replayer, &Query::default())? } else { Vec::new() };
    Ok((profile.costs(by, &problems), profile))
}

pub fn run(replayer: &mut Replayer, by: GroupBy, repeats: u32, is_json: bool) -> Result<()> {
    let (costs, profile) = measure(replayer, by, repeats)?;
    if let Some(caveat) = tiler_caveat(&profile.plan) {
        output::tell(format_args!("warning: {caveat}"));
    }
    if is_json {
        return Ok(output::json_rows(costs.groups)?);
    }
    if costs.groups.is_empty() {
        writeln!(std::io::stdout(), "The frame has no {}.", by.name())?;
        return Ok(());
    }
    let headings = [">Σ gpu_duration", ">Share", ">Events", "Costliest events", "Name"];
    output::table(&headings, costs.groups.iter().map(|cost| line(&profile, cost)))?;
    Ok(writeln!(std::io::stdout(), "\n{}", costs.method)?)
}

fn line(profile: &Profile, cost: &Cost) -> Vec<String> {
    let events = profile.costliest_first(&cost.group.events);
    let listed: Vec<_> = events.iter().take(LISTED_EVENTS).map(ToString::to_string).collect();
    vec![
        cost.gpu_duration.map(text::seconds).unwrap_or_default(),
        cost.share.map(|share| format!("{:.1}%", 100.0 * share)).unwrap_or_default(),
        cost.count_events(),
        listed.join(" "),
        cost.group.name.clone(),
    ]
}
