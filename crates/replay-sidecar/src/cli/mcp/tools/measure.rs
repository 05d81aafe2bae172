use std::num::NonZeroUsize;

use anyhow::{Context, Result};
use rdc_core::frame::Eid;
use rdc_protocol::{
    counters::{DEFAULT_REPEATS, GPU_DURATION, Per, Settings},
    edits::DEFAULT_PAIRS,
};
use rdc_session::queries::profile::ListSubjects;
use rdc_views::{
    edits::timing_sentence,
    profile::{Cost, GroupBy, format_with_spread, software_caveat, spell_saving},
    text::seconds,
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Answer, Desk, Page, Tool};
use crate::cli::{
    counters::{
        self,
        explain::{self, Explained},
    },
    mcp::{answer::Fields, frame::Frame, mistake::refuse},
};

/// Says where the frame's GPU time goes, and why. It replays the frame several times. Times need a GPU and a Vulkan or
/// GL capture: the cpu device gives only counts, such as fragments shaded.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Measure {
    /// passes (the default), draws or markers: a row for each, the costliest first. shaders, pipelines, targets or
    /// textures: the time added up for each. bounds: what limits the pass around `eid`, found by experiments. edits:
    /// the time with and without the edits. counters: the counters that this device has.
    #[serde(default)]
    what: What,
    /// For passes, draws and markers: keys or categories of counters. Default: time, vertices and fragments.
    #[serde(default)]
    counters: Vec<String>,
    /// For bounds. Default: the costliest pass.
    eid: Option<Eid>,
    /// The most rows to give. Default: 20.
    limit: Option<NonZeroUsize>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum What {
    #[default]
    Passes,
    Draws,
    Markers,
    Shaders,
    Pipelines,
    Targets,
    Textures,
    Bounds,
    Edits,
    Counters,
}

const USUAL_LIMIT: usize = 20;
/// The rows are ordered by the first of the chosen counters that has values.
const USUAL_COUNTERS: [&str; 4] = [GPU_DURATION, "ps_invocations", "vs_invocations", "samples_passed"];
const LISTED_EVENTS: usize = 5;

impl Tool for Measure {
    const NAME: &str = "measure";

    fn run(self, desk: &mut Desk, _: Page) -> Result<Answer> {
        let frame = desk.frame()?;
        let replayer = frame.replayer()?;
        replayer.settle()?;
        let device = &replayer.device;
        if device.is_cpu() && !matches!(self.what, What::Passes | What::Draws | What::Markers | What::Counters) {
            refuse!("That needs times, and the cpu device has none. Ask for passes or draws, which it can count.");
        }
        let head = Fields::new().with("device", &device.name).with("device_caveat", software_caveat(device));
        let limit = self.limit.map_or(USUAL_LIMIT, usize::from);
        match self.what {
            What::Passes => rows(frame, head, Per::Pass, self.counters, limit),
            What::Draws => rows(frame, head, Per::Action, self.counters, limit),
            What::Markers => rows(frame, head, Per::Marker, self.counters, limit),
            What::Shaders => groups(frame, head, GroupBy::Shader, limit),
            What::Pipelines => groups(frame, head, GroupBy::Pipeline, limit),
            What::Targets => groups(frame, head, GroupBy::Target, limit),
            What::Textures => groups(frame, head, GroupBy::Texture, limit),
            What::Bounds => bounds(frame, head, self.eid),
            What::Edits => time_edits(frame, head),
            What::Counters => list(frame, head),
        }
    }
}

fn rows(frame: &mut Frame, head: Fields, per: Per, chosen: Vec<String>, limit: usize) -> Result<Answer> {
    let select = if chosen.is_empty() { USUAL_COUNTERS.map(String::from).into() } else { chosen };
    let settings = Settings { select: select.clone(), per: vec![per, Per::Frame], ..Settings::default() };
    let mut profile = counters::measure(frame.replayer()?, settings)?;
    profile.subjects = frame.session().ask(ListSubjects)?;
    let with_values = |fields: Fields, row: usize| {
        profile.plan.counters.iter().enumerate().fold(fields, |fields, (column, counter)| {
            fields.with(&counter.key, profile.cell(row, column).ok().map(|cell| format_with_spread(counter.unit, cell)))
        })
    };
    let has_values = |&column: &usize| profile.range(per).any(|row| profile.median(row, column).is_some());
    let columns = select.iter().filter_map(|key| profile.column(key)).chain(profile.columns_by_interest());
    let leading = columns.into_iter().find(has_values);
    let cost = |row: usize| leading.and_then(|column| profile.median(row, column)).unwrap_or(0.0);
    let mut order: Vec<_> = profile.range(per).collect();
    order.sort_by(|&one, &other| cost(other).total_cmp(&cost(one)));

    let record = |&index: &usize| {
        let row = &profile.rows()[index];
        let fields = Fields::new()
            .with("eid", row.eid)
            .with("last", (row.last > row.eid).then_some(row.last))
            .with("name", &row.name)
            .with("draws", profile.describe_draw(index));
        with_values(fields, index)
    };
    let unavailable =
        profile.plan.counters.iter().filter_map(|it| Some(format!("{}: {}", it.key, it.unavailable.as_ref()?)));
    let head = head
        .with("frame", profile.range(Per::Frame).next().map(|row| with_values(Fields::new(), row)))
        .with("measured", order.len())
        .with("ordered_by", leading.map(|column| &profile.plan.counters[column].key))
        .with("unavailable", unavailable.collect::<Vec<_>>())
        .with("caveats", profile.caveats());
    let costliest = order.first().map(|&row| profile.rows()[row].eid);
    Ok(Answer::new("profiler", head)
        .rows("rows", order.iter().take(limit).map(record))
        .at(costliest)
        .setting("profiler.per", per))
}

fn groups(frame: &mut Frame, head: Fields, by: GroupBy, limit: usize) -> Result<Answer> {
    let (costs, profile) = counters::groups::measure(frame.replayer()?, by, DEFAULT_REPEATS)?;
    let record = |cost: &Cost| {
        let events = profile.costliest_first(&cost.group.events);
        Fields::new()
            .with("resource", cost.group.id)
            .with("name", &cost.group.name)
            .with(GPU_DURATION, cost.gpu_duration.map(seconds))
            .with("share", cost.share.map(|share| format!("{:.1}%", 100.0 * share)))
            .with("events", events.len())
            .with("costliest_events", &events[..events.len().min(LISTED_EVENTS)])
    };
    let head =
        head.with("measured", costs.groups.len()).with("method", &costs.method).with("caveats", profile.caveats());
    Ok(Answer::new("profiler", head)
        .rows("groups", costs.groups.iter().take(limit).map(record))
        .setting("profiler.by", by))
}

fn bounds(frame: &mut Frame, head: Fields, eid: Option<Eid>) -> Result<Answer> {
    let eid = eid.map(|eid| frame.event(eid)).transpose()?;
    let replayer = frame.replayer()?;
    let chosen = explain::choose(replayer, &[Per::Pass], eid.as_slice())?;
    let row = chosen.into_iter().next().context("the frame has no pass with a time")?;
    let Explained { row, bounds } = explain::explain(replayer, row, DEFAULT_PAIRS)?;
    let experiments = bounds.experiments.iter().map(|it| {
        Fields::new()
            .with("tried", it.trial.label())
            .with("saves", it.saving.map(spell_saving))
            .with("not_tried", &it.absent)
    });
    let head =
        head.with("eid", row.eid).with("pass", &row.name).with("limit", bounds.limit).with("verdict", &bounds.sentence);
    Ok(Answer::new("profiler", head).rows("experiments", experiments).at(row.eid).setting("profiler.per", Per::Pass))
}

fn time_edits(frame: &mut Frame, head: Fields) -> Result<Answer> {
    if frame.edits.is_empty() {
        refuse!("There are no edits to time. Make one with `edit` first.");
    }
    let changes = counters::compare::time(frame.replayer()?, DEFAULT_PAIRS)?;
    Ok(Answer::new("edits", head).rows("changes", changes.iter().filter(|it| it.is_edited).map(timing_sentence)))
}

fn list(frame: &mut Frame, head: Fields) -> Result<Answer> {
    let all = counters::list(frame.replayer()?)?;
    let lines = all.iter().map(|counter| match &counter.unavailable {
        Some(reason) => format!("{} ({}) is unavailable: {reason}", counter.key, counter.category),
        None => format!("{} ({}): {}", counter.key, counter.category, counter.description),
    });
    Ok(Answer::new("profiler", head).rows("counters", lines).setting("profiler.picker", true))
}
