//! One model for every counter, whichever source it comes from.

use rdc_core::{
    Progress,
    frame::{Eid, Kind},
};
use serde::{Deserialize, Serialize};

use crate::{Device, bounds::Bounds, machine_code::MachineCode};

pub const GPU_START: &str = "gpu_start";
pub const GPU_DURATION: &str = "gpu_duration";
pub const CPU_START: &str = "cpu_start";
pub const CPU_DURATION: &str = "cpu_duration";
pub const RECORDED_START: &str = "recorded_start";
pub const RECORDED_DURATION: &str = "recorded_duration";

pub const DEFAULT_REPEATS: u32 = 5;
pub const MAX_REPEATS: u32 = 1000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Counter {
    /// Stable across releases and devices, such as `gpu_duration`.
    pub key: String,
    pub name: String,
    pub description: String,
    pub category: String,
    pub unit: Unit,
    pub value_type: ValueType,
    /// Why this device cannot measure it.
    pub unavailable: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    Seconds,
    Bytes,
    Cycles,
    Percent,
    Count,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ValueType {
    Integer,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum Value {
    Integer(i64),
    Float(f64),
}

impl Value {
    pub fn as_f64(self) -> f64 {
        match self {
            Self::Integer(integer) => integer as f64,
            Self::Float(float) => float,
        }
    }
}

impl From<u64> for Value {
    fn from(count: u64) -> Self {
        i64::try_from(count).map_or(Self::Float(count as f64), Self::Integer)
    }
}

/// What a row stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Per {
    /// A draw, dispatch, clear or copy. A multi-draw is one for each of its draws.
    Action,
    /// Any call of the API.
    Call,
    /// One of the program's regions.
    Marker,
    Pass,
    Frame,
}

impl Per {
    pub const ALL: &[Self] = &[Self::Action, Self::Call, Self::Marker, Self::Pass, Self::Frame];
    /// What a timeline shows.
    pub const TIMELINE: &[Self] = &[Self::Action, Self::Marker, Self::Pass, Self::Frame];

    /// The finest boundary whose times mean something on a device.
    pub fn usual_on(device: &Device) -> Self {
        if device.is_tiler() { Self::Pass } else { Self::Action }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Action => "action",
            Self::Call => "call",
            Self::Marker => "marker",
            Self::Pass => "pass",
            Self::Frame => "frame",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Settings {
    /// Keys, categories or `all`.
    pub select: Vec<String>,
    pub per: Vec<Per>,
    /// Samples of each value. More than one are taken after a run to warm up.
    pub repeats: u32,
}

impl Default for Settings {
    fn default() -> Self {
        let select = ["time", "pipeline", "cpu"].map(String::from).into();
        Self { select, per: vec![Per::Action], repeats: DEFAULT_REPEATS }
    }
}

/// How some settings would be measured.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Plan {
    pub device: Device,
    pub settings: Settings,
    /// Those selected, whether or not the device has them.
    pub counters: Vec<Counter>,
    /// How often the frame runs for one sample of everything.
    pub passes: u32,
    /// How often it runs in all, with repeats and warming up.
    pub runs: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Row {
    pub per: Per,
    /// Its first event.
    pub eid: Eid,
    pub last: Eid,
    /// That of the action or call, if it is one.
    pub kind: Option<Kind>,
    pub name: String,
    /// The program's regions around it, outermost first.
    pub markers: Vec<String>,
}

/// The samples of one counter on one row, in the counter's unit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Summary {
    pub median: f64,
    pub min: f64,
    pub max: f64,
    /// The median distance of a sample from the median.
    pub spread: f64,
    pub samples: u32,
}

impl Summary {
    /// `None` if there are no `values`. It leaves them as their distances from the median.
    pub fn of(values: &mut [f64], is_integer: bool) -> Option<Self> {
        let middle = median(values, is_integer)?;
        let min = *values.first()?;
        let max = *values.last()?;
        for value in values.iter_mut() {
            *value = (*value - middle).abs();
        }
        Some(Self { median: middle, min, max, spread: median(values, is_integer)?, samples: values.len() as u32 })
    }
}

/// Sampled counters over one run of the frame. Times are seconds on that run's own clock.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Tracks {
    /// The rows that the run timed, in order, each with its start and its end.
    pub rows: Vec<(u32, [f64; 2])>,
    /// The start and the end of each point.
    pub points: Vec<[f64; 2]>,
    pub counters: Vec<TrackValues>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct TrackValues {
    pub counter: u32,
    /// The values are for each second.
    pub is_rate: bool,
    /// By point.
    pub values: Vec<Option<f32>>,
}

/// Sorts `values`. Of an even number of integers the median is the lower middle one, so that it is an integer too.
fn median(values: &mut [f64], is_integer: bool) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    let upper = *values.get(values.len() / 2)?;
    let lower = values[(values.len() - 1) / 2];
    Some(if is_integer { lower } else { lower.midpoint(upper) })
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Command {
    /// Gives `List`.
    List,
    /// Measures nothing. Gives `Planned`.
    Plan(Settings),
    /// Gives `Started`, then all `Rows`, then `Values`, `Absent` and `Ran` as they come, then `Finished`.
    Measure(Settings),
    /// Replays until it is cancelled, or for so many frames. Gives `FrameTimes` as they come, then `Finished`.
    Live { frames: Option<u64> },
    /// As `Live`, with sampled counters. Gives `LiveCounters`, `FrameValues` as they come, then `Finished`.
    LiveValues { frames: Option<u64>, select: Vec<String> },
    /// Times some events under each of a few edits, so many times. Gives `Ran` after each round, then `Bounds`.
    Bounds { first: Eid, last: Eid, rounds: u32 },
    /// Compiles the pipeline of a draw or a dispatch once more, and asks the driver about it. Gives `MachineCode`.
    MachineCode { eid: Eid },
    /// For a client that has not opened the capture itself. Gives `Subjects`.
    Subjects,
}

/// `counter` is an index into the plan's counters, and a row is an index into all the rows sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reply {
    List(Vec<Counter>),
    Planned(Plan),
    Started(Plan),
    /// In the order of [`Per`], then of their first events.
    Rows(Vec<Row>),
    Values {
        counter: u32,
        values: Vec<(u32, Summary)>,
    },
    Absent {
        counter: u32,
        reason: String,
        rows: Vec<u32>,
    },
    /// Counts the plan's runs.
    Ran(Progress),
    /// Seconds on the GPU, for each frame since the last such reply.
    FrameTimes(Vec<f64>),
    Finished,
    /// It comes with the values of sampled counters.
    Tracks(Tracks),
    LiveCounters(Vec<Counter>),
    /// One frame's time, and a value for each of `LiveCounters`.
    FrameValues {
        seconds: Option<f64>,
        values: Vec<Option<f64>>,
    },
    Bounds(Box<Bounds>),
    MachineCode(MachineCode),
    /// Its data is a message that holds the names and groups of the frame's draws, as `rdc_views::profile::Subjects`.
    Subjects,
}

impl Reply {
    pub fn is_final(&self) -> bool {
        matches!(
            self,
            Self::List(_) | Self::Planned(_) | Self::Finished | Self::Bounds(_) | Self::MachineCode(_) | Self::Subjects
        )
    }
}
