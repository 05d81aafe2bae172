//! The only texture that a shader samples began the frame as all zeros, and no event has written it. Its upload has
//! mostly been lost, or its file was never loaded.
//!
//! Vulkan's and D3D's captures hold contents for a texture that nothing ever wrote, so `unwritten-read` cannot tell.

use std::collections::HashMap;

use rdc_core::{Blob, Capture, ResourceId, contents::Texture};
use rdc_protocol::problems::{Phase, Severity};
use rdc_replay::Result;
use rdc_shader::{Kind, Stage};

use crate::{
    Event, Work,
    context::Context,
    rule::{Check, Rule, Standing, start},
};

pub const RULE: Rule = Rule {
    name: "blank-texture",
    summary: "A shader's only texture is all zeros",
    remedy: "Check that its file was loaded, and that the upload names it and is submitted.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: start::<BlankTexture>,
};

/// A texture with fewer texels stands in for one that a material lacks.
const LEAST_TEXELS: u64 = 64;
/// Nearly every picture is cleared by so many bytes.
const PIECE_BYTES: u64 = 64 << 10;

#[derive(Default)]
struct BlankTexture {
    /// For the textures that have been written or looked at.
    is_blank: HashMap<ResourceId, bool>,
}

impl Check for BlankTexture {
    fn event(&mut self, cx: &mut Context, event: &Event) -> Result<()> {
        let facts = cx.facts;
        self.is_blank
            .extend(event.plane_uses(facts).filter(|used| used.role.is_write()).map(|it| (it.texture.id, false)));
        let Some(state) = event.work.first() else { return Ok(()) };
        let stages = cx.stages(Work { eid: event.eid, index: 0, state });
        let Some(stage) = stages.get(Stage::Fragment) else { return Ok(()) };
        let mut textures = stage.used_resources().filter(|(_, resource, _)| resource.kind == Kind::Texture);
        let (Some((_, resource, reach)), None) = (textures.next(), textures.next()) else { return Ok(()) };
        let is_sampled = reach.is_surely_used() && !resource.is_storage && resource.count == Some(1);
        let Some(binding) = stage.bindings(facts.api, state, resource).next().filter(|_| is_sampled) else {
            return Ok(());
        };
        let id = binding.view.resource;
        let Some(texture) = facts.contents.texture(id).filter(|_| !facts.unlisted.borrow().has(id)) else {
            return Ok(());
        };
        let is_blank = match self.is_blank.get(&id) {
            Some(&known) => known,
            None => begins_blank(&facts.capture, texture)?,
        };
        self.is_blank.insert(id, is_blank);
        if is_blank {
            cx.report(event.eid, Severity::Warning, id, |problem| {
                problem.say(format!(
                    "`{}` samples {}, which holds nothing but zeros.",
                    resource.label(),
                    facts.texture(id)
                ));
                problem.resource(id).call("bound", binding.origin);
            });
        }
        Ok(())
    }
}

fn begins_blank(capture: &Capture, texture: &Texture) -> Result<bool> {
    if !texture.has_contents() || u64::from(texture.width) * u64::from(texture.height) < LEAST_TEXELS {
        return Ok(false);
    }
    for Blob { offset, size } in texture.stored() {
        for start in (0..size).step_by(PIECE_BYTES as usize) {
            let piece = capture.bytes(Blob { offset: offset + start, size: PIECE_BYTES.min(size - start) })?;
            if piece.iter().any(|&byte| byte != 0) {
                return Ok(false);
            }
        }
    }
    Ok(true)
}
