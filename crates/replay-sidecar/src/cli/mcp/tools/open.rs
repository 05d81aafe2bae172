use std::path::PathBuf;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Answer, Desk, Page, Tool, summarise};

/// Opens a RenderDoc capture, and gives its API, size and counts. Start here. Later calls are about it, unless their
/// `capture` names another. Four stay open at a time.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Open {
    /// A .rdc file, or a zip, 7z or tar file with one inside. Default: the one that the server was started with.
    path: Option<PathBuf>,
    /// In an archive of several captures: its number from 1, or its name.
    member: Option<String>,
    /// "cpu", which needs no driver, or part of a GPU's name. Default: a GPU that can replay it, or else "cpu".
    /// It makes pictures and times. Histories, traces and problems are always worked out on the cpu.
    device: Option<String>,
}

impl Tool for Open {
    const NAME: &str = "open";

    fn run(self, desk: &mut Desk, _: Page) -> Result<Answer> {
        let frame = desk.choose(self.path.as_deref(), self.member, self.device)?;
        let hint = "`problems` says what is wrong, `picture` shows the frame, and `summarise` lists its passes.";
        Ok(Answer::new("overview", summarise::at_a_glance(frame)?).hint(hint))
    }
}
