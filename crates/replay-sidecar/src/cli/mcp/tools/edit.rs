use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use rdc_core::{ResourceId, frame::Eid, state::Stage};
use rdc_protocol::{
    Command, Reply,
    edits::{self, Change, Effect, Source},
};
use rdc_session::queries::textures::Look;
use rdc_views::edits::{describe, to_json};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    Answer, Desk, Page, Tool,
    image::{self, USUAL_SIZE, fitted_png},
};
use crate::cli::mcp::{answer::Fields, frame::Frame, mistake::refuse};

/// Tries a fix: changes the frame, and gives its new picture with the number of pixels that differ from the captured
/// one. The file is never changed. Edits add up, and every tool that replays sees them until they are undone.
/// It cannot change a call's arguments, a binding or a vertex format, though a shader's patch can often stand in.
///
/// Each of `add` is one of these, where `events` is like "120,130-140":
///
/// {"kind":"skip","events":"120"}, or "isolate" to draw only those;
///
/// {"kind":"constant","shader":ID,"name":"lights[0].colour","values":[1,0,0]}, with a matrix row by row, and optionally
/// "block" and "events";
///
/// {"kind":"state","events":"120","set":{"cull":"none"}}, or depth_test, depth_write, stencil_test (true or false),
/// depth_function, stencil_function ("always", "less", ...), stencil_reference,
/// blend ("off", "alpha", "additive"), scissor ("off"), write_mask (15 is all);
///
/// {"kind":"texture","texture":ID,"with":"checker"}, or "mip_colours", or {"colour":[255,0,0,255]};
///
/// {"kind":"shader","shader":ID,"stage":"fragment","source":{"glsl":"..."}}, or "hlsl". `patch` is shorter.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    #[serde(default)]
    #[schemars(with = "Vec<serde_json::Map<String, serde_json::Value>>")]
    add: Vec<edits::Edit>,
    patch: Option<Patch>,
    /// First take back so many of the latest edits. A large number takes back all.
    #[serde(default)]
    undo: usize,
    /// The picture is this event's target. Default: the finished frame.
    eid: Option<Eid>,
    /// Also save the list as a .json file, which the page and `rdscope replay --edits` read.
    save: Option<PathBuf>,
}

/// Replaces text in a shader's source, as `shader` gives it in the form "editable".
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Patch {
    shader: u64,
    /// Such as "vertex", "fragment" or "compute".
    #[schemars(with = "String")]
    stage: Stage,
    /// It must occur exactly once.
    find: String,
    replace: String,
}

impl Tool for Edit {
    const NAME: &str = "edit";
    const ONLY_READS: bool = false;

    fn run(self, desk: &mut Desk, _: Page) -> Result<Answer> {
        let frame = desk.frame()?;
        let eid = frame.event(self.eid)?;
        let mut list = frame.edits[..frame.edits.len().saturating_sub(self.undo)].to_vec();
        list.extend(self.add);
        if let Some(patch) = self.patch {
            let change = patch.apply(frame, &list)?;
            list.push(change.into());
        }
        let effects = frame.set_edits(list.clone()).context("the earlier edits stay in force")?;
        let is_in_force = "the edits are in force, and `undo` takes them back";
        let (head, png) = compare(frame, eid).context(is_in_force)?;
        let saved = self.save.map(|name| desk.writable.save(&name, "json", to_json(&list).as_bytes()));
        let saved = saved.transpose().unwrap_or_else(|cause| Some(format!("no: {cause:#}")));

        let record = |(edit, effect): (&edits::Edit, Effect)| {
            Fields::new().with("edit", describe(&edit.change)).with("changes_events", effect.events)
        };
        let answer =
            Answer::new("edits", head.with("saved", saved)).rows("edits", list.iter().zip(effects).map(record));
        Ok(Answer { png: Some(png), ..answer.at(eid) })
    }
}

impl Patch {
    fn apply(self, frame: &mut Frame, list: &[edits::Edit]) -> Result<Change> {
        let shader = ResourceId(self.shader);
        let source = editable_source(frame, list, shader, self.stage)?;
        let text = source.text().context("the shader is a binary, with no text to patch")?;
        let times = text.matches(&self.find).count();
        if times != 1 {
            refuse!(
                "`patch.find` occurs {times} times, and must occur once. `shader` in the form \"editable\" gives the text."
            );
        }
        let source = source.with_text(text.replacen(&self.find, &self.replace, 1));
        Ok(Change::Shader { shader, stage: Some(self.stage), source })
    }
}

/// The text that the latest of `list` gives a shader, or else that from which an edit of it starts.
pub fn editable_source(frame: &mut Frame, list: &[edits::Edit], shader: ResourceId, stage: Stage) -> Result<Source> {
    let edited = list.iter().rev().filter(|edit| !edit.is_off).find_map(|edit| match &edit.change {
        Change::Shader { shader: own, stage: its, source } if *own == shader && its.is_none_or(|its| its == stage) => {
            Some(source.clone())
        }
        _ => None,
    });
    if let Some(source) = edited {
        return Ok(source);
    }
    match frame.replayer()?.get(Command::Edits(edits::Command::Source { shader, stage }))?.0 {
        Reply::Edits(edits::Reply::Source(source)) => Ok(source),
        _ => bail!("the replay process gave no source"),
    }
}

fn compare(frame: &mut Frame, eid: Eid) -> Result<(Fields, Vec<u8>)> {
    let edited = image::read(frame, eid, None)?;
    let caveat = frame.replayer()?.caveat.clone();
    let original = image::ask(frame, Command::Edits(edits::Command::Original { eid, of: Some(edited.about.image) }))?;
    let pixels = edited.surface.width as usize * edited.surface.height as usize;
    let [before, after] =
        [&original, &edited].map(|it| it.surface.bytes.chunks((it.surface.bytes.len() / pixels.max(1)).max(1)));
    let (png, shown) = fitted_png(&image::develop(frame.session(), &edited, Look::default())?.0, USUAL_SIZE)?;
    let head = Fields::new()
        .with("resource", edited.about.image.resource)
        .with("size", [edited.surface.width, edited.surface.height])
        .with("shown_as", shown)
        .with("pixels_changed", before.zip(after).filter(|(before, after)| before != after).count())
        .with("caveat", caveat);
    Ok((head, png))
}
