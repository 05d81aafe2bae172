//! What the gates say of each capture. `--json` prints it, and the summaries are made from it.

use rdc_core::frame::Eid;
use rdc_protocol::problems::Problem;
use rdc_views::text::{count, counted};
use serde::Serialize;

/// The gravest comes last, and stands for a whole capture or run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// It is on an optional marker that the frame lacks.
    Skipped,
    Passed,
    Failed,
    /// It could not be decided.
    Unchecked,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum GateKind {
    /// The capture could not be opened or replayed.
    Capture,
    Rule,
    Limit,
    /// Whether the frame has a marker that the budget names.
    Marker,
    Picture,
}

/// One condition on one capture.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Gate {
    pub kind: GateKind,
    /// Such as `draws <= 500`. It is the same in every run.
    pub name: String,
    pub verdict: Verdict,
    pub message: String,
    /// In bytes, or a count. Of several regions, the one that is furthest from keeping the limit.
    pub value: Option<u64>,
    pub limit: Option<u64>,
    /// That region, or the first problem's event.
    pub eid: Option<Eid>,
    /// The problems, the other regions that do not pass, or the pictures that were saved.
    pub details: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CheckedCapture {
    /// As it was given.
    pub file: String,
    pub verdict: Verdict,
    pub gates: Vec<Gate>,
    pub problems: Vec<Problem>,
    /// What the rules could not check.
    pub notes: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CheckedCaptures {
    pub verdict: Verdict,
    pub captures: Vec<CheckedCapture>,
}

impl Verdict {
    pub fn gravest(verdicts: impl Iterator<Item = Self>) -> Self {
        verdicts.fold(Self::Passed, Self::max)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Skipped => "skipped",
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Unchecked => "unchecked",
        }
    }
}

impl Gate {
    pub fn new(kind: GateKind, name: impl Into<String>, verdict: Verdict, message: String) -> Self {
        Self { kind, name: name.into(), verdict, message, value: None, limit: None, eid: None, details: Vec::new() }
    }

    pub fn unchecked(kind: GateKind, name: &str, cause: &anyhow::Error) -> Self {
        Self::new(kind, name, Verdict::Unchecked, format!("{cause:#}"))
    }

    /// The first details, and a line that counts the others.
    pub fn first_details(&self) -> impl Iterator<Item = String> {
        const LISTED: usize = 10;
        let others = self.details.len().checked_sub(LISTED).filter(|&others| others > 0);
        self.details
            .iter()
            .take(LISTED)
            .cloned()
            .chain(others.map(|others| format!("and {} more", count(others as u64))))
    }
}

impl CheckedCapture {
    pub fn count(&self, verdict: Verdict) -> usize {
        self.gates.iter().filter(|gate| gate.verdict == verdict).count()
    }
}

impl CheckedCaptures {
    /// `3 captures: 2 passed, 1 failed`
    pub fn tally(&self) -> String {
        let part = |verdict: Verdict| {
            let captures = self.captures.iter().filter(|capture| capture.verdict == verdict).count();
            (captures > 0).then(|| format!("{} {}", count(captures as u64), verdict.name()))
        };
        let parts: Vec<_> =
            [Verdict::Passed, Verdict::Failed, Verdict::Unchecked].into_iter().filter_map(part).collect();
        format!("{}: {}", counted(self.captures.len() as u64, "capture", "captures"), parts.join(", "))
    }
}
