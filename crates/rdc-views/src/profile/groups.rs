//! Adds up the times of the events that share a shader, a texture or a problem.

use std::collections::BTreeSet;

use rdc_core::{
    ResourceId,
    frame::{Eid, Kind},
};
use rdc_protocol::{
    counters::{GPU_DURATION, Per},
    problems::{Problem, Severity},
};
use serde::{Deserialize, Serialize};

use super::Profile;
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum GroupBy {
    Shader,
    Pipeline,
    Target,
    Texture,
    Barrier,
    /// The advice among the frame's problems.
    Waste,
}

impl GroupBy {
    pub const ALL: &[Self] = &[Self::Shader, Self::Pipeline, Self::Target, Self::Texture, Self::Barrier, Self::Waste];

    pub fn name(self) -> &'static str {
        match self {
            Self::Shader => "shader",
            Self::Pipeline => "pipeline",
            Self::Target => "target",
            Self::Texture => "texture",
            Self::Barrier => "barrier",
            Self::Waste => "waste",
        }
    }

    /// Whether its events can be calls that are no actions, which only [`Per::Call`] times.
    pub fn wants_calls(self) -> bool {
        matches!(self, Self::Barrier | Self::Waste)
    }

    fn rule(self) -> &'static str {
        match self {
            Self::Shader => "A draw counts whole for the shader of its last stage.",
            Self::Pipeline => "A draw counts for its pipeline, or its GL program.",
            Self::Target => "An action counts whole for each of its targets.",
            Self::Texture => "A draw counts whole for each texture that it reads.",
            Self::Barrier => "A barrier counts whole for each resource that it names, with any work that it waits for.",
            Self::Waste => "An event counts whole, though only part of it may be waste.",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Group {
    pub by: GroupBy,
    pub id: Option<ResourceId>,
    pub name: String,
    /// In order.
    pub events: Vec<Eid>,
}

impl Group {
    /// One for each piece of advice that has events.
    pub fn of_waste(problems: &[Problem]) -> Vec<Self> {
        let group = |problem: &Problem| Self {
            by: GroupBy::Waste,
            id: None,
            name: format!("{}: {}", problem.rule, problem.message),
            events: problem.events.clone(),
        };
        problems.iter().filter(|it| it.severity == Severity::Advice && !it.events.is_empty()).map(group).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Cost {
    #[serde(flatten)]
    pub group: Group,
    /// The sum over its events, in seconds. `None` if none has a time.
    pub gpu_duration: Option<f64>,
    /// Of [`Costs::whole`], from 0 to 1.
    pub share: Option<f64>,
    /// How many of its events have no time.
    pub untimed: usize,
}

impl Cost {
    /// Such as `12`, or `12 (3 untimed)`.
    pub fn count_events(&self) -> String {
        let count = text::count(self.group.events.len() as u64);
        if self.untimed == 0 { count } else { format!("{count} ({} untimed)", text::count(self.untimed as u64)) }
    }
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Costs {
    /// The costliest first.
    pub groups: Vec<Cost>,
    /// The sum over all the frame's actions, or calls. The frame's own time is from other runs, and is no measure for a sum.
    pub whole: f64,
    /// How the figures come about, in a few sentences.
    pub method: String,
}

impl Profile {
    /// The row that has the time of one event.
    pub fn row_of_event(&self, eid: Eid) -> Option<usize> {
        self.find(Per::Action, eid).or_else(|| self.find(Per::Call, eid))
    }

    /// The GPU's time for one action or call, in seconds.
    pub fn time_of_event(&self, eid: Eid) -> Option<f64> {
        Some(self.get(self.row_of_event(eid)?, GPU_DURATION).ok()?.median)
    }

    /// The time of each draw that has one, in seconds.
    pub fn draw_times(&self) -> Vec<(Eid, f64)> {
        let draws = self.rows[self.range(Per::Action)].iter().filter(|row| row.kind == Some(Kind::Draw));
        draws.filter_map(|row| Some((row.eid, self.time_of_event(row.eid)?))).collect()
    }

    /// `problems` are only read for [`GroupBy::Waste`].
    pub fn costs(&self, by: GroupBy, problems: &[Problem]) -> Costs {
        let groups = match by {
            GroupBy::Waste => Group::of_waste(problems),
            _ => self.subjects.groups.iter().filter(|group| group.by == by).cloned().collect(),
        };
        let per = if by.wants_calls() && !self.range(Per::Call).is_empty() { Per::Call } else { Per::Action };
        let whole = self.sum_of_times(self.rows[self.range(per)].iter().map(|row| row.eid)).unwrap_or(0.0);
        let share = |seconds: f64| (whole > 0.0).then(|| seconds / whole);
        let events: BTreeSet<_> = groups.iter().flat_map(|group| group.events.iter().copied()).collect();
        let together = self.sum_of_times(events);
        let cost = |group: Group| {
            let gpu_duration = self.sum_of_times(group.events.iter().copied());
            let untimed = group.events.iter().filter(|&&eid| self.time_of_event(eid).is_none()).count();
            Cost { group, gpu_duration, share: gpu_duration.and_then(share), untimed }
        };
        let mut groups: Vec<_> = groups.into_iter().map(cost).collect();
        groups.sort_by(|a, b| b.gpu_duration.unwrap_or(-1.0).total_cmp(&a.gpu_duration.unwrap_or(-1.0)));

        let frame = self.most_expensive(Per::Frame, 1).pop();
        let frame = frame.map(|(_, time)| format!(" Timed whole, the frame takes {}.", text::seconds(time.median)));
        let sums = together.map_or("None of these has a time.".into(), |together| {
            let [together, whole] = [together, whole].map(text::seconds);
            let parts = per.name();
            format!("Together these take {together} of the {whole} that all {parts}s take one by one, and shares are of that sum.")
        });
        let method = format!("{} {sums}{}", by.rule(), frame.unwrap_or_default());
        Costs { groups, whole, method }
    }

    /// Events with no time come last.
    pub fn costliest_first(&self, events: &[Eid]) -> Vec<Eid> {
        let mut timed: Vec<_> = events.iter().map(|&eid| (eid, self.time_of_event(eid).unwrap_or(-1.0))).collect();
        timed.sort_by(|a, b| b.1.total_cmp(&a.1));
        timed.into_iter().map(|(eid, _)| eid).collect()
    }

    /// Over those of the events that have a time. `None` if none has.
    pub fn sum_of_times(&self, events: impl IntoIterator<Item = Eid>) -> Option<f64> {
        events.into_iter().filter_map(|eid| self.time_of_event(eid)).reduce(|sum, time| sum + time)
    }
}
