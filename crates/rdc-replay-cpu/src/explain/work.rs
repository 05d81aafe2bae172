//! One draw or dispatch in question, and the ways in which it can be run.

use std::{rc::Rc, sync::Arc};

use rdc_core::{
    ResourceId,
    frame::Eid,
    state::{FixedFunction, Stage, State},
};
use rdc_pipeline::draw::{Attachment, Draw, Framebuffer, Wanted, Workers};
use rdc_protocol::{Aspect, Subresource};
use rdc_replay::{Fault, Result, fault};

use super::Explainer;
use crate::{
    pipeline_fault,
    player::Player,
    run::{Part, Ready, Rehearsal, Targets, store_as},
    script::Step,
    shaders::{Linked, wanted_outputs},
};

pub struct Work {
    pub step: Rc<Step>,
    /// It records no vertices.
    pub state: State,
}

impl Work {
    pub fn eid(&self) -> Eid {
        self.step.eid
    }

    /// The same work, with only some of its shaders.
    pub fn keeping(&self, keeps: impl Fn(Stage) -> bool) -> Self {
        let mut state = self.state.clone();
        state.shaders.retain(|shader| keeps(shader.stage));
        Self { step: self.step.clone(), state }
    }
}

/// A draw's targets, which hold zeros until someone fills them.
pub struct Attached {
    /// Those of the framebuffer's textures.
    pub ids: Vec<ResourceId>,
    pub framebuffer: Framebuffer,
}

/// Where an image is among a draw's targets.
#[derive(Clone, Copy)]
pub struct Role {
    /// `None` for depth or stencil.
    pub colour: Option<usize>,
    /// Counted from the first that is attached.
    pub layer: u32,
}

impl Attached {
    pub fn role_of(&self, image: Subresource) -> Option<Role> {
        let Framebuffer { colour, depth, stencil, .. } = &self.framebuffer;
        let layer_in = |attachment: &Option<Attachment>| {
            let Attachment { texture, mip, layers, .. } = attachment.as_ref()?;
            let has_image = self.ids[*texture] == image.resource && *mip == image.mip && layers.contains(&image.layer);
            has_image.then(|| image.layer - layers.start)
        };
        let colours = colour.iter().enumerate().filter(|_| image.aspect == Aspect::Colour);
        let mut roles = colours.map(|(index, it)| (Some(index), it)).chain([(None, depth), (None, stencil)]);
        roles.find_map(|(colour, attachment)| Some(Role { colour, layer: layer_in(attachment)? }))
    }

    /// The image of an attachment that the fragments of a layer reach.
    pub fn image_of(&self, attachment: &Attachment, layer: u32) -> Subresource {
        let layer = attachment.layers.start.saturating_add(layer);
        Subresource { resource: self.ids[attachment.texture], mip: attachment.mip, layer, ..Subresource::default() }
    }

    pub fn depth_and_stencil(&self) -> impl Iterator<Item = &Attachment> {
        self.framebuffer.depth.iter().chain(&self.framebuffer.stencil)
    }
}

impl Explainer<'_> {
    /// An event has several only if it is a D3D12 bundle.
    pub fn all_work(&mut self, eid: Eid) -> Vec<Work> {
        let Player { subject, states, script, .. } = &mut *self.player;
        let Some(step) = script.step(eid).filter(|step| step.has_work) else { return Vec::new() };
        let work = |mut state: State| {
            state.feedback = None;
            Work { step: step.clone(), state }
        };
        subject.work_at(states, eid).into_iter().map(work).collect()
    }

    pub fn work(&mut self, eid: Eid) -> Result<Work> {
        self.all_work(eid).pop().ok_or_else(|| self.lack_of("draw or dispatch", eid))
    }

    pub fn draw(&mut self, eid: Eid) -> Result<Work> {
        let draw = self.all_work(eid).into_iter().rfind(|work| !work.state.is_compute);
        draw.ok_or_else(|| self.lack_of("draw", eid))
    }

    fn lack_of(&self, work: &str, eid: Eid) -> Fault {
        if self.player.subject.patches.skips(eid) {
            return fault!(BadRequest, "an edit skips event {eid}");
        }
        fault!(BadRequest, "event {eid} is no {work}")
    }

    pub fn attached(&mut self, work: &Work) -> Result<Attached> {
        let mut textures = Vec::new();
        let targets = Targets::of(&work.state, |id, as_depth| {
            let mut texture = self.blank(id, work.eid())?;
            store_as(&mut texture, as_depth)?;
            let aspects = [texture.depth.is_some(), texture.stencil.is_some()];
            textures.push((id, texture));
            Ok(aspects)
        })?;
        let take = |id| Some(textures.swap_remove(textures.iter().position(|(own, _)| own == id)?).1);
        let framebuffer = targets.framebuffer(targets.textures.iter().filter_map(take).collect());
        Ok(Attached {
            ids: targets.textures,
            framebuffer: Framebuffer { has_foreign_depths: self.gpu.is_some(), ..framebuffer },
        })
    }

    /// Fills the depth and stencil targets as the draw finds them.
    pub fn fill_depth(&mut self, work: &Work, attached: &mut Attached) -> Result<()> {
        let mut indices: Vec<_> = attached.depth_and_stencil().map(|attachment| attachment.texture).collect();
        indices.dedup();
        for index in indices {
            let texture = &mut attached.framebuffer.textures[index];
            *texture = Arc::unwrap_or_clone(self.texture(attached.ids[index], work.eid() - 1)?);
            store_as(texture, true)?;
        }
        Ok(())
    }

    /// Its shaders, with only the colours that have a bit in `colours`.
    pub fn link(&mut self, work: &Work, colours: u8) -> Result<Rc<Linked>> {
        self.link_wanting(work, Wanted { colours, ..wanted_outputs(&work.state) })
    }

    pub fn link_wanting(&mut self, work: &Work, wanted: Wanted) -> Result<Rc<Linked>> {
        self.player.runner.pipelines.wanting(&self.player.subject, &work.state, wanted)
    }

    /// Brings all that the work reads with these shaders, and hands it over ready to run.
    pub fn rehearse<T>(
        &mut self,
        work: &Work,
        linked: &Linked,
        watch: impl FnOnce(Rehearsal) -> Result<T>,
    ) -> Result<T> {
        let part = Part { step: &work.step, state: &work.state, linked };
        let needs = self.player.runner.needs(&self.player.subject, part);
        self.bring(&needs.keys, work.eid() - 1)?;
        let Player { subject, script, runner, .. } = &mut *self.player;
        runner.rehearse(subject, script, part, &needs.keys, watch)
    }

    /// `watch` is not called for a draw of nothing. Gives the caveat, if what the draw read may be wrong.
    pub fn watch_draw(
        &mut self,
        work: &Work,
        linked: &Linked,
        watch: impl FnOnce(Draw, &mut Workers) -> rdc_pipeline::Result<()>,
    ) -> Result<Option<String>> {
        self.rehearse(work, linked, |Rehearsal { ready, mut workers, gaps }| {
            if let Ready::Draw(draw) = ready {
                watch(draw, &mut workers).map_err(pipeline_fault)?;
            }
            Ok(gaps.caveat(format_args!("event {}", work.eid())))
        })
    }

    /// As [`watch_draw`](Self::watch_draw), with no fragment shader, and its fixed functions changed by `edit`.
    pub fn watch_geometry(
        &mut self,
        work: &Work,
        edit: impl FnOnce(&mut FixedFunction),
        watch: impl FnOnce(&Draw, &mut Workers) -> rdc_pipeline::Result<()>,
    ) -> Result<Option<String>> {
        let work = work.keeping(|stage| stage != Stage::Fragment);
        let linked = self.link_wanting(&work, Wanted::default())?;
        self.watch_draw(&work, &linked, |mut draw, workers| {
            edit(Arc::make_mut(&mut draw.fixed_function));
            watch(&draw, workers)
        })
    }
}

/// Turns off all that drops a primitive's samples before they become fragments.
pub fn keep_everything(fixed: &mut FixedFunction) {
    fixed.rasteriser.discard.value = false;
    fixed.rasteriser.culling.value = false;
    fixed.rasteriser.depth_clip.value = false;
    fixed.rasteriser.clip_distances.value = 0;
    fixed.multisampling.mask_test.value = false;
    fixed.viewports.iter_mut().for_each(|viewport| viewport.scissor_test.value = false);
}
