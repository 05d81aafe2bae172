use anyhow::Result;
use rdc_core::frame::Eid;
use rdc_protocol::explain::Invocation;
use rdc_views::text::Words;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{Answer, Desk, Page, Tool};
use crate::cli::{
    debug::{self, traces},
    mcp::{answer::Fields, mistake::refuse},
};

/// Runs a shader for one fragment, vertex or compute thread. Gives its outputs, where NaN, an unwritten value or a read
/// out of range first arose, and each line that ran with the values that it read and made. Give exactly one of `pixel`,
/// `vertex` and `thread`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DebugShader {
    /// A draw or a dispatch.
    eid: Eid,
    /// [x, y] in the draw's target, for the fragment shader.
    pixel: Option<[u32; 2]>,
    /// A place in the draw from 0, for the vertex shader.
    vertex: Option<u32>,
    /// The global ID [x, y, z], for the compute shader.
    thread: Option<[u32; 3]>,
    /// Which fragment at the pixel, as `pixel_history` gives it. Default: the last that passed.
    primitive: Option<u32>,
    instance: Option<u32>,
    /// Only the steps with all these words, such as a variable's name or "NaN".
    #[serde(default)]
    search: String,
}

impl Tool for DebugShader {
    const NAME: &str = "debug_shader";

    fn run(self, desk: &mut Desk, _: Page) -> Result<Answer> {
        let Self { primitive, instance, .. } = self;
        let invocation = match (self.pixel, self.vertex, self.thread) {
            (Some(pixel), None, None) => Invocation::Fragment { pixel, layer: None, sample: None, primitive, instance },
            (None, Some(vertex), None) => Invocation::Vertex { vertex, instance: instance.unwrap_or(0), view: None },
            (None, None, Some(thread)) => Invocation::Thread(thread),
            _ => refuse!("Give exactly one of `pixel`, `vertex` and `thread`."),
        };
        let frame = desk.frame()?;
        let eid = frame.event(self.eid)?;
        let trace = debug::trace(eid, invocation, frame.replayer()?)?;
        let joined = |cells: Vec<String>| cells.join(": ");
        let head = Fields::new()
            .with("shader", trace.shader)
            .with("of", traces::describe(trace.invocation))
            .with("is_discarded", trace.is_discarded)
            .with("outputs", traces::outputs(&trace).map(joined).collect::<Vec<_>>())
            .with("warnings_by_line", traces::warning_lines(&trace).map(joined).collect::<Vec<_>>())
            .with("caveats", &trace.notes);
        let words = Words::of(&self.search);
        let steps = traces::lines(&trace).map(|cells| cells.join(" | ")).filter(|line| words.are_in(&[line]));
        Ok(Answer::new("debugger", head)
            .rows("steps", steps)
            .at(eid)
            .pin(self.pixel)
            .setting("debugger.of", json!({ "eid": eid, "invocation": trace.invocation })))
    }
}
