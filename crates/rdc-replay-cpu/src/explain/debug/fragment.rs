//! Finds the fragment that is asked for, and traces it.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use rdc_core::state::Rectangle;
use rdc_pipeline::draw::inspect::{self, Focus, Followed, Fragment};
use rdc_protocol::explain::Invocation;
use rdc_replay::{Result, fault, require};

use super::recorder::Recorder;
use crate::{
    explain::{
        Explainer,
        work::{Attached, Work},
    },
    run::{Ready, Rehearsal},
    shaders::Traced,
};

/// The side of the square in which a fragment's subgroup is looked for.
const SUBGROUP_REACH: u32 = 32;

/// As [`Invocation::Fragment`].
#[derive(Clone, Copy)]
pub struct Asked {
    pub pixel: [u32; 2],
    pub layer: Option<u32>,
    pub sample: Option<u32>,
    pub primitive: Option<u32>,
    pub instance: Option<u32>,
}

/// What a draw's fragments land in.
pub struct Canvas {
    pub size: [u32; 2],
    /// Those of its first target's texture.
    pub layers: Range<u32>,
}

/// Keeps the last fragment that passed, or else the last.
#[derive(Default)]
struct Choice {
    chosen: Option<Followed>,
    has_passed: bool,
    /// The run of the shader that made the chosen one.
    run: u64,
    /// More than one run of the shader fits what was asked.
    has_rivals: bool,
    /// By sample: the latest fragment.
    latest: BTreeMap<u32, Followed>,
}

impl Choice {
    fn consider(&mut self, fragment: &Fragment) {
        let Fragment { origin, pixel, sample, .. } = *fragment;
        let earlier = self.latest.get(&sample).filter(|it| it.origin == origin).map_or(0, |it| it.earlier + 1);
        let followed = Followed { origin, pixel, sample, earlier };
        self.latest.insert(sample, followed);
        let is_other_run = self.run != fragment.quad;
        self.has_rivals |= is_other_run && self.chosen.is_some();
        let passes = fragment.rejection.is_none();
        if self.chosen.is_none() || passes && !self.has_passed || is_other_run && passes == self.has_passed {
            self.chosen = Some(followed);
            self.run = fragment.quad;
            self.has_passed = passes;
        }
    }
}

impl Explainer<'_> {
    pub(super) fn trace_fragment(
        &mut self,
        work: &Work,
        traced: &Traced,
        asked: Asked,
        recorder: &mut Recorder,
    ) -> Result<Invocation> {
        let (eid, [x, y]) = (work.eid(), asked.pixel);
        let mut attached = self.attached(work)?;
        let Canvas { size: [width, height], layers } = canvas(work, &attached);
        require!(
            x < width && y < height,
            BadRequest,
            "pixel {x},{y} is outside the picture, which is {width} × {height}"
        );
        let layer = asked.layer.unwrap_or(layers.start);
        require!(layers.contains(&layer), BadRequest, "event {eid} does not draw into layer {layer}");
        let on_pixel = Focus::on_pixel(self.turn_over(asked.pixel, height), layer - layers.start);
        let followed =
            self.choose(work, asked, Focus { primitive: asked.primitive, instance: asked.instance, ..on_pixel })?;

        // What a shader fetches from its targets depends on every fragment before it.
        let origin = followed.origin;
        let mut focus = Focus { pixels: Some(neighbourhood(traced, followed.pixel)), ..on_pixel };
        if traced.linked.fetches_targets() {
            self.fill_depth(work, &mut attached)?;
            self.fill_colours(work, &mut attached)?;
        } else {
            focus = Focus {
                view: Some(origin.view),
                instance: Some(origin.instance),
                primitive: Some(origin.primitive),
                ..focus
            };
        }
        self.rehearse(work, &traced.linked, |Rehearsal { ready, mut workers, gaps }| {
            recorder.notes.extend(gaps.caveat("this trace"));
            let Ready::Draw(draw) = ready else { return Err(fault!(BadRequest, "event {eid} draws nothing")) };
            let observer = &mut |event: rdc_pipeline::machine::Event| recorder.take(event);
            let ran =
                inspect::trace_fragment(&draw, &mut attached.framebuffer, focus, followed, &mut workers, observer);
            recorder.unless_endless(ran)
        })?;
        Ok(Invocation::Fragment {
            pixel: asked.pixel,
            layer: Some(layer),
            sample: Some(followed.sample),
            primitive: Some(origin.primitive),
            instance: Some(origin.instance),
        })
    }

    /// The real depth and stencil can take most of a frame to make, so they are used only to decide between rivals.
    fn choose(&mut self, work: &Work, asked: Asked, focus: Focus) -> Result<Followed> {
        let mut choice = self.survey(work, asked, focus, false)?;
        if choice.has_rivals {
            choice = self.survey(work, asked, focus, true)?;
        }
        choice.chosen.ok_or_else(|| {
            let [x, y] = asked.pixel;
            let is_narrowed = asked.sample.or(asked.primitive).or(asked.instance).is_some();
            let such = if is_narrowed { "such " } else { "" };
            fault!(BadRequest, "event {} has no {such}fragment at pixel {x},{y}", work.eid())
        })
    }

    fn survey(&mut self, work: &Work, asked: Asked, focus: Focus, is_tested: bool) -> Result<Choice> {
        let mut attached = self.attached(work)?;
        if is_tested {
            self.fill_depth(work, &mut attached)?;
        }
        let linked = self.link(work, 0)?;
        let mut choice = Choice::default();
        self.watch_draw(work, &linked, |draw, workers| {
            inspect::shade(&draw, &mut attached.framebuffer, focus, None, workers, &mut |fragment| {
                if asked.sample.is_none_or(|sample| sample == fragment.sample) {
                    choice.consider(fragment);
                }
            })
        })?;
        Ok(choice)
    }

    fn fill_colours(&mut self, work: &Work, attached: &mut Attached) -> Result<()> {
        let depth: Vec<_> = attached.depth_and_stencil().map(|attachment| attachment.texture).collect();
        for (index, texture) in attached.framebuffer.textures.iter_mut().enumerate() {
            if !depth.contains(&index) {
                *texture = Arc::unwrap_or_clone(self.texture(attached.ids[index], work.eid() - 1)?);
            }
        }
        Ok(())
    }
}

/// A draw with no targets has its area, or else its viewport.
pub fn canvas(work: &Work, attached: &Attached) -> Canvas {
    let framebuffer = &attached.framebuffer;
    if let Some(first) = framebuffer.colour.iter().flatten().chain(attached.depth_and_stencil()).next() {
        let [width, height, layers] = framebuffer.textures[first.texture].shape.extent(first.mip);
        return Canvas { size: [width, height], layers: first.layers.start..first.layers.end.min(layers) };
    }
    let viewport = work.state.fixed_function.viewports.first().map(|it| it.area.value).unwrap_or_default();
    let of_viewport = [viewport.x + viewport.width, viewport.y + viewport.height.max(0.0)].map(|end| end as u32);
    let of_area =
        |area: Rectangle| [area.width.saturating_add_signed(area.x), area.height.saturating_add_signed(area.y)];
    Canvas { size: work.state.render_pass.and_then(|pass| pass.area).map_or(of_viewport, of_area), layers: 0..1 }
}

/// The pixels whose fragments run with one's own: its quad, or all that can be in its subgroup.
fn neighbourhood(traced: &Traced, pixel: [u32; 2]) -> Rectangle {
    let uses_subgroups = traced.linked.programs().last().is_some_and(|program| program.uses_subgroups());
    let side = if uses_subgroups { SUBGROUP_REACH } else { 2 };
    let [x, y] = pixel.map(|place| (place - place % side).cast_signed());
    Rectangle { x, y, width: side, height: side }
}
