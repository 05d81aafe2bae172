use anyhow::{Context, Result};
use rdc_core::{ResourceId, frame::Eid, state::Stage};
use rdc_views::text::Words;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Answer, Desk, Page, Tool, edit::editable_source};
use crate::{
    answers::shader_text::{self, Choice, View},
    cli::mcp::{answer::Fields, mistake::refuse},
};

/// A shader's text, with line numbers. Name it by `shader`, or by `eid` and `stage`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Shader {
    /// Its ID.
    shader: Option<u64>,
    /// An event that runs it.
    eid: Option<Eid>,
    /// Such as "vertex", "fragment" or "compute". Default: fragment, or else the first.
    #[schemars(with = "Option<String>")]
    stage: Option<Stage>,
    /// Default: the source, or else decompiled. "editable" is the text that `edit` patches, with earlier patches.
    form: Option<Form>,
    /// Which of several source files, from 0.
    file: Option<usize>,
    /// Only the lines with all these words. To start at line N, give `from` as N - 1.
    #[serde(default)]
    search: String,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Form {
    Source,
    Decompiled,
    Disassembly,
    Editable,
}

impl Tool for Shader {
    const NAME: &str = "shader";

    fn run(self, desk: &mut Desk, _: Page) -> Result<Answer> {
        if self.shader.is_none() && self.eid.is_none() {
            refuse!("Give `shader`, or the `eid` of a draw or a dispatch.");
        }
        let frame = desk.frame()?;
        let eid = self.eid.map(|eid| frame.event(eid)).transpose()?;
        let view = match self.form {
            Some(Form::Source) => Some(View::Source),
            Some(Form::Decompiled) => Some(View::Decompiled),
            Some(Form::Disassembly) => Some(View::Disassembly),
            Some(Form::Editable) | None => None,
        };
        let choice = Choice { shader: self.shader.map(ResourceId), eid, stage: self.stage, view, file: self.file };
        let found = shader_text::read(frame.session(), &choice)?;
        let head = Fields::new().with("shader", found.shader).with("name", &found.name).with("stage", found.stage);
        let (head, text) = if self.form == Some(Form::Editable) {
            let stage = found.stage.or(self.stage).context("the shader has several stages, so it needs `stage`")?;
            let source = editable_source(frame, &frame.edits.clone(), found.shader, stage)?;
            (head, source.text().context("the shader is a binary, with no text to edit")?.to_owned())
        } else {
            let head = head.with("form", found.view).with("files", &found.files).with("entry_line", found.entry_line);
            (head, found.text)
        };
        let words = Words::of(&self.search);
        let lines = (1..).zip(text.lines()).filter(|(_, line)| words.are_in(&[line]));
        Ok(Answer::new("shaders", head)
            .rows("lines", lines.map(|(number, line): (u32, _)| format!("{number} {}", line.replace('\t', " "))))
            .at(eid)
            .setting("shaders.resource", found.shader)
            .setting("shaders.find", self.search))
    }
}
