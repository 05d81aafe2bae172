//! What each stage of the pipeline lets through of one draw.

use rdc_core::frame::Eid;
use serde::{Deserialize, Serialize};

use super::{Number, Spot};

/// A fragment here is one covered sample. Each lost one is counted once, at the first step that the device took it to:
/// so one that fails an early test is never `discarded`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Funnel {
    pub eid: Eid,
    /// Of all instances and views.
    pub vertices: u64,
    /// The primitives that those make.
    pub assembled: u64,
    /// Those that leave the last vertex stage.
    pub primitives: u64,
    /// The primitives that are wholly outside the view.
    pub clipped: u64,
    /// Those that face the culled way, or have no area.
    pub culled: u64,
    /// Those whose box holds no sample that may be drawn.
    pub missed: u64,
    pub fragments: u64,
    /// By the shader, the alpha test or the shader's coverage.
    pub discarded: u64,
    pub failed_stencil: u64,
    /// With those that fail the depth bounds.
    pub failed_depth: u64,
    /// The fragments that pass, and may write nothing.
    pub masked: u64,
    pub written: u64,
    /// What is really different afterwards.
    pub changes: Changes,
    /// It writes buffers or images, records vertices, or is counted by a query.
    pub has_effects: bool,
    /// Why it changes nothing, or changes none of its colour targets.
    pub loss: Option<Loss>,
    pub non_finite: Option<NonFinite>,
    /// Why the counts may be wrong.
    pub caveat: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Changes {
    pub colour: bool,
    pub depth: bool,
    pub stencil: bool,
}

impl Changes {
    pub fn any(self) -> bool {
        self.colour || self.depth || self.stencil
    }
}

/// The step after which nothing is left of a draw.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Loss {
    pub step: FunnelStep,
    pub outlook: Outlook,
    /// Whole sentences, with the values.
    pub reason: String,
    /// The most telling comes first.
    pub calls: Vec<Culprit>,
}

/// A call that has a part in a [`Loss`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Culprit {
    /// Such as "scissor set by glScissor at event 12".
    pub label: String,
    pub chunk: u32,
    /// `None` for a call before the frame.
    pub eid: Option<Eid>,
}

/// In the order of the pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FunnelStep {
    Vertices,
    Primitives,
    Clipped,
    Culled,
    Missed,
    Fragments,
    Discarded,
    FailedStencil,
    FailedDepth,
    Masked,
    Written,
}

/// What a [`Loss`] says about the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outlook {
    /// With this state and these inputs it can never draw, whatever else is in the scene.
    Impossible,
    /// It is out of sight or behind something, as much of any scene is.
    Hidden,
    /// It has no vertices or no instances.
    Empty,
    /// Its condition fails, or an edit skips it.
    Skipped,
    /// It writes what this frame has already put there.
    Redundant,
    /// It writes what its target holds, which can be left from the frame before.
    Repeated,
}

/// Colours that are NaN, or that are infinite in a target of floats.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct NonFinite {
    pub fragments: u64,
    /// One of their pixels.
    pub spot: Spot,
    /// Red is 0.
    pub channel: u8,
    pub value: Number,
    /// The target holds floats. Any other stores NaN as 0.
    pub is_stored: bool,
}

/// One line of a funnel, as it is shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FunnelRow {
    pub step: FunnelStep,
    pub label: &'static str,
    pub count: u64,
    /// For a count of what is lost: that of which it is a part.
    pub out_of: Option<u64>,
}

impl Funnel {
    pub fn rows(&self) -> [FunnelRow; 11] {
        use FunnelStep::*;
        let (primitives, fragments) = (Some(self.primitives), Some(self.fragments));
        [
            (Vertices, "Vertices", self.vertices, None),
            (Primitives, "Primitives", self.primitives, None),
            (Clipped, "clipped", self.clipped, primitives),
            (Culled, "culled", self.culled, primitives),
            (Missed, "too small, or scissored", self.missed, primitives),
            (Fragments, "Fragments", self.fragments, None),
            (Discarded, "discarded", self.discarded, fragments),
            (FailedStencil, "failed stencil", self.failed_stencil, fragments),
            (FailedDepth, "failed depth", self.failed_depth, fragments),
            (Masked, "masked", self.masked, fragments),
            (Written, "Written", self.written, None),
        ]
        .map(|(step, label, count, out_of)| FunnelRow { step, label, count, out_of })
    }

    /// What the draw comes to, in sentences.
    pub fn verdict(&self) -> String {
        let Changes { colour, depth, stencil } = self.changes;
        let changed = [(colour, "colour"), (depth, "depth"), (stencil, "stencil")];
        let changed: Vec<_> = changed.into_iter().filter_map(|(is_changed, name)| is_changed.then_some(name)).collect();
        let outcome = match changed.split_last() {
            None if self.has_effects => "It changes no pixel, but writes a buffer, an image or a query.".into(),
            None => "It changes no pixel.".into(),
            Some((only, [])) if self.loss.is_some() => format!("It changes only {only}."),
            Some((only, [])) => format!("It changes {only}."),
            Some((last, others)) => format!("It changes {} and {last}.", others.join(", ")),
        };
        self.loss.iter().fold(outcome, |outcome, loss| format!("{outcome} {}", loss.reason))
    }
}
