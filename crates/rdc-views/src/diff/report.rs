//! What a comparison finds. Throughout, `a` is of the first capture and `b` of the second.

use std::fmt;

use rdc_core::{ResourceId, frame::Eid};
use serde::{Deserialize, Serialize};

use super::Problem;
use crate::text;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Diff {
    pub same: bool,
    /// The earliest that can affect the picture, and then the others by kind.
    pub changes: Vec<Change>,
    /// What goes wrong more often in B than in A, the gravest first.
    #[serde(default)]
    pub problems: Vec<Problem>,
    pub totals: Vec<Total>,
    /// What could not be compared.
    pub notes: Vec<String>,
}

/// One difference, with every place at which it repeats.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Change {
    pub kind: ChangeKind,
    /// Such as `16 draws changed arguments`.
    pub summary: String,
    pub affects_picture: bool,
    /// In the frame's order.
    pub events: Vec<Place>,
    /// The name of the first of them, and the markers around it.
    pub name: String,
    pub markers: Vec<String>,
    pub details: Vec<Detail>,
}

/// In the order of listing: what a program seldom changes from frame to frame comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ChangeKind {
    Arguments,
    Removed,
    Added,
    Shader,
    State,
    Resources,
    Constants,
    Moved,
    /// Calls that are no actions, such as barriers.
    Calls,
    Markers,
}

/// An event in each capture, or in the one that has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Place {
    pub a: Option<Eid>,
    pub b: Option<Eid>,
}

/// One value, as it is at the change's first place.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Detail {
    pub name: String,
    pub a: Option<String>,
    pub b: Option<String>,
    /// The other places do not all have these two values.
    pub varies: bool,
    /// Of a shader's text.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<Line>,
    /// The resources that `a` and `b` describe.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub a_resource: Option<NamedResource>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub b_resource: Option<NamedResource>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct NamedResource {
    /// In its own capture.
    pub id: ResourceId,
    pub kind: NamedKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum NamedKind {
    Texture,
    Buffer,
    Shader,
    Other,
}

/// A line that only one side has.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Line {
    pub added: bool,
    /// From 1, on its own side.
    pub number: u32,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Total {
    /// Such as `draws`. One that ends in `_bytes` is memory.
    pub key: String,
    pub a: u64,
    pub b: u64,
}

impl Change {
    /// Where it first happens: `glDrawArrays under Scene > Sky`.
    pub fn location(&self) -> String {
        if self.markers.is_empty() {
            self.name.clone()
        } else {
            format!("{} under {}", self.name, self.markers.join(" > "))
        }
    }
}

impl Detail {
    /// `6 → 24`
    pub fn values(&self) -> String {
        let values = match (&self.a, &self.b) {
            (Some(a), Some(b)) if a == b => a.clone(),
            (Some(a), Some(b)) if let Some(components) = differing_components(a, b) => components,
            (a, b) => format!("{} → {}", a.as_deref().unwrap_or("none"), b.as_deref().unwrap_or("none")),
        };
        if self.varies { values + " (varies)" } else { values }
    }
}

/// Of a matrix or a long list, only the numbers that differ: `[12] 1 → 2, [13] 0 → 5`.
fn differing_components(a: &str, b: &str) -> Option<String> {
    const SHOWN: usize = 3;
    let numbers = |text| {
        str::split(text, [',', ';'])
            .map(str::trim)
            .map(|it| it.parse::<f64>().ok().map(|_| it))
            .collect::<Option<Vec<_>>>()
    };
    let (a, b) = numbers(a).zip(numbers(b)).filter(|(a, b)| a.len() == b.len() && a.len() > 4)?;
    let differing = a.iter().zip(b).enumerate().filter(|(_, (a, b))| *a != b);
    let mut parts: Vec<_> = differing.map(|(at, (a, b))| format!("[{at}] {a} → {b}")).collect();
    if parts.len() > SHOWN {
        let more = parts.drain(SHOWN..).len();
        parts.push(format!("and {more} more"));
    }
    Some(parts.join(", "))
}

impl Place {
    /// The event of the first capture (0) or the second (1).
    pub fn on(self, side: usize) -> Option<Eid> {
        if side == 0 { self.a } else { self.b }
    }

    /// With A and B exchanged.
    #[must_use]
    pub fn swapped(self) -> Self {
        Self { a: self.b, b: self.a }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (self.a, self.b) {
            (Some(a), Some(b)) if a == b => write!(out, "event {a}"),
            (Some(a), Some(b)) => write!(out, "event {a} in A, {b} in B"),
            (Some(a), None) => write!(out, "event {a} in A"),
            (None, b) => write!(out, "event {} in B", b.unwrap_or(0)),
        }
    }
}

impl Total {
    pub fn is_memory(&self) -> bool {
        self.key.ends_with("_bytes")
    }

    /// Its name, its two values and their difference, as text.
    pub fn cells(&self) -> [String; 4] {
        let show = if self.is_memory() { text::bytes } else { text::count };
        let sign = if self.b < self.a { '-' } else { '+' };
        let change = if self.a == self.b { String::new() } else { format!("{sign}{}", show(self.a.abs_diff(self.b))) };
        [self.key.replace("_bytes", " memory"), show(self.a), show(self.b), change]
    }
}
