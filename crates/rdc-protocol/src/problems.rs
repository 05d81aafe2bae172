//! What is wrong with a frame. `docs/problems.md` describes the rules.
//!
//! A check is long, so each [`Query`] does one short slice of it. The client sends the same query until a [`Report`]
//! [`is_finished`](Report::is_finished), and can ask anything else in between.

use rdc_core::{
    Progress, ResourceId,
    frame::Eid,
    state::{Origin, Stage},
};
use serde::{Deserialize, Serialize};

use crate::explain::Spot;

/// One that differs from the last begins the check again.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Query {
    /// The names of the rules that are turned off.
    pub off: Vec<String>,
    /// Leaves out every rule that runs shaders.
    pub only_reads: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Report {
    /// The rules that are at work. `None` once all have finished.
    pub phase: Option<Phase>,
    /// Of that phase.
    pub progress: Progress,
    /// All so far, with the likeliest cause first. A long list is not sent with every slice, but always with the last.
    pub problems: Option<Vec<Problem>>,
    /// What could not be checked, and why.
    pub notes: Vec<String>,
    /// Those that are off too.
    pub rules: Vec<Rule>,
}

impl Report {
    pub fn is_finished(&self) -> bool {
        self.phase.is_none()
    }
}

/// In the order in which they go through the frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    /// The rules that read calls, state, bytes and code.
    Reading,
    /// The rules that run shaders.
    Running,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Rule {
    /// Such as `index-type`. It never changes.
    pub name: String,
    pub group: String,
    pub phase: Phase,
    /// What it finds.
    pub summary: String,
}

/// The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// The program is wrong.
    Error,
    /// It is probably wrong, though a working program can do this.
    Warning,
    /// It does more work than it needs to.
    Advice,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Advice => "advice",
        }
    }
}

/// One fault, with all its repeats. The message and the evidence are those of the first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Problem {
    pub rule: String,
    pub severity: Severity,
    /// The first of `events`, or 0 for a problem of the whole capture.
    pub eid: Eid,
    pub message: String,
    /// What to do about it.
    pub remedy: String,
    /// Every event that has it, in order.
    pub events: Vec<Eid>,
    /// The most telling comes first.
    pub evidence: Vec<Evidence>,
    /// What is wasted, over all the repeats.
    pub size: Option<Size>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Size {
    pub amount: u64,
    pub unit: Unit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Unit {
    Bytes,
    Calls,
    Draws,
    Vertices,
    Fragments,
}

impl Unit {
    pub fn times(self, amount: u64) -> Size {
        Size { amount, unit: self }
    }
}

/// Something to look at.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Evidence {
    /// Such as "bound by glBindTexture".
    pub label: String,
    #[serde(flatten)]
    pub link: Link,
}

/// One that names no event is to be seen at its problem's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Link {
    Event {
        eid: Eid,
    },
    /// The call that set something. One from before the frame has no event.
    Call {
        chunk: u32,
        eid: Option<Eid>,
    },
    Panel {
        panel: Panel,
    },
    Resource {
        resource: ResourceId,
    },
    /// `line` counts from 1, in the source.
    Shader {
        resource: ResourceId,
        stage: Stage,
        line: Option<u32>,
    },
    /// `name` is the path in its block, such as `bones[3]`.
    Constant {
        stage: Stage,
        block: String,
        name: String,
    },
    Pixel(Spot),
}

impl From<Origin> for Link {
    fn from(Origin { eid, chunk }: Origin) -> Self {
        Self::Call { chunk, eid: (eid != 0).then_some(eid) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Panel {
    State,
    Mesh,
    Textures,
}
