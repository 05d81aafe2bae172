//! What edits did to the GPU's time.

use serde::{Deserialize, Serialize};

use crate::counters::{Row, Summary};

/// How often the frame is timed with and without its edits, unless the user chooses.
pub const DEFAULT_PAIRS: u32 = 11;
/// No fewer give an interval of 95%.
pub const LEAST_PAIRS: u32 = 6;

/// All in seconds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct TimeChange {
    #[serde(flatten)]
    pub row: Row,
    /// Whether an edit changes any of the row's own draws or dispatches.
    pub is_edited: bool,
    pub original: Summary,
    pub edited: Summary,
    /// The median of the pairs' differences. It is negative where the edits save time.
    pub change: f64,
    /// The true median lies in it, at least 95 times in 100.
    pub interval: [f64; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Faster,
    Slower,
    /// The interval holds zero.
    Unclear,
}

impl TimeChange {
    pub fn verdict(&self) -> Verdict {
        match self.interval {
            [_, most] if most < 0.0 => Verdict::Faster,
            [least, _] if least > 0.0 => Verdict::Slower,
            _ => Verdict::Unclear,
        }
    }
}
