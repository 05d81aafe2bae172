//! The fragments that a draw has at a pixel.

use std::{collections::VecDeque, mem};

use rdc_core::{
    format::{Format, Numeric},
    state::BlendFactor,
};
use rdc_pipeline::draw::inspect::{self, Covered, Focus, Fragment, Origin, Rejection};
use rdc_protocol::{
    Subresource,
    explain::{Contents, Number, Touch, TouchKind},
};
use rdc_replay::{FaultKind, Result};

use super::{
    Follower,
    canvas::{colour_format, contents, is_same_image},
    log::Log,
    rejections,
};
use crate::{
    explain::work::{Attached, Role, Work, keep_everything},
    limits,
    run::store_as,
    shaders::wanted_outputs,
};

/// A touch of one sample.
pub struct SampleTouch {
    pub origin: Origin,
    pub sample: u32,
    pub touch: Touch,
}

/// A draw that can reach the pixel.
struct Visit<'a> {
    work: &'a Work,
    attached: Attached,
    role: Role,
    focus: Focus,
    /// Those of the framebuffer's textures that the canvas lends, with their images.
    lent: Vec<(usize, Subresource)>,
}

impl Follower<'_, '_> {
    /// A draw that `is_alone` in its event has its reach kept.
    pub(super) fn follow_draw(
        &mut self,
        work: &Work,
        is_alone: bool,
        image: Subresource,
        log: Option<&mut Log>,
    ) -> Result<()> {
        let attached = self.explainer.attached(work)?;
        let Some(role) = attached.role_of(image) else { return Ok(()) };
        if is_alone && !self.can_reach(work, &attached)? {
            return Ok(());
        }
        let focus = Focus::on_pixel(self.pixel, role.layer);
        let mut visit = Visit { work, attached, role, focus, lent: Vec::new() };
        match log {
            Some(log) => self.log_draw(&mut visit, log),
            None => {
                self.lend_targets(&mut visit, image, false)?;
                self.shade(&mut visit, 0, &mut |_| ()).map(drop)
            }
        }
    }

    fn can_reach(&mut self, work: &Work, attached: &Attached) -> Result<bool> {
        if !self.explainer.reaches.contains_key(&work.eid()) {
            let mut reach = None;
            let caveat = self.explainer.watch_geometry(work, keep_everything, |draw, workers| {
                inspect::reach(draw, &attached.framebuffer, workers).map(|found| reach = Some(found))
            })?;
            // Vertices that may be wrong say nothing of where the draw falls.
            if caveat.is_some() {
                return Ok(true);
            }
            self.explainer.reaches.extend(reach.map(|reach| (work.eid(), (attached.ids.clone(), reach))));
        }
        Ok(self.explainer.reaches.get(&work.eid()).is_some_and(|(_, reach)| reach.may_touch(self.pixel)))
    }

    fn log_draw(&mut self, visit: &mut Visit, log: &mut Log) -> Result<()> {
        let mut covering = VecDeque::new();
        let caveat = self.explainer.watch_geometry(visit.work, keep_everything, |draw, workers| {
            inspect::cover(draw, &visit.attached.framebuffer, visit.focus, workers, |covered| {
                keep_last(&mut covering, covered)
            })
        })?;
        if let Some(caveat) = caveat {
            log.note(caveat);
        }
        if covering.is_empty() {
            return Ok(());
        }
        let eid = visit.work.eid();
        self.catch_up(eid - 1, log)?;
        let before = self.contents(log.image);
        match self.fragments(visit, covering.make_contiguous(), log) {
            Ok(mut touches) => {
                self.hold_against_gpu(eid, log.image, &visit.lent, &mut touches)?;
                self.log_missed_samples(eid, before, &touches, log);
                touches.into_iter().for_each(|it| log.add(it.touch, it.sample));
            }
            Err(fault) if matches!(fault.kind(), FaultKind::Cancelled | FaultKind::Driver) => return Err(fault),
            Err(fault) => {
                if self.explainer.gpu.is_some() {
                    self.read(log.image, eid)?;
                } else {
                    self.canvas.leave_out(eid, &fault);
                }
                let after = self.contents(log.image);
                let touch = Touch { eid, passed: before != after, note: Some(fault.to_string()), ..Touch::default() };
                log.add_each(&touch, before, after);
            }
        }
        Ok(())
    }

    /// Runs the draw at the pixel. What is `covering` it and makes no fragment has been dropped before the shader.
    fn fragments(&mut self, visit: &mut Visit, covering: &[Covered], log: &mut Log) -> Result<Vec<SampleTouch>> {
        let Visit { work, role, .. } = *visit;
        self.lend_targets(visit, log.image, true)?;
        let mut held = self.lent_contents(log.image, &visit.lent);
        let format = self.canvas.texture(log.image).and_then(|texture| colour_format(texture));
        let colour = role.colour.and_then(|index| visit.attached.framebuffer.colour[index].as_ref());
        let viewed_format = colour.and_then(|attachment| attachment.format.or(format));

        let blending = role.colour.and_then(|index| work.state.fixed_function.blending.targets.get(index));
        let is_additive =
            blending.is_some_and(|it| it.enabled.value && it.colour.destination.value == BlendFactor::One);

        let mut made = VecDeque::new();
        let colours = role.colour.map_or(0, |index| wanted_outputs(&work.state).colours | 1 << index);
        let note = self.shade(visit, colours, &mut |fragment| {
            let rejection = fragment.rejection.map(|step| rejections::of_fragment(step, fragment, &work.state));
            let touch = Touch {
                passed: rejection.is_none(),
                rejection,
                is_additive,
                output: Some(output(fragment, role.colour.zip(viewed_format))),
                before: contents(fragment.before, format),
                after: contents(fragment.after, format),
                ..touch_of(work, fragment.origin, fragment.is_front)
            };
            keep_last(&mut made, SampleTouch { origin: fragment.origin, sample: fragment.sample, touch });
        })?;
        if made.len().max(covering.len()) == limits::TOUCHES {
            log.cut();
        }

        let mut all = Vec::from(made);
        all.extend(dropped(work, covering, &all, self.pixel));
        all.sort_by_key(|it| it.origin);
        for SampleTouch { sample, touch, .. } in &mut all {
            let sample = (*sample as usize).min(held.len() - 1);
            if touch.output.is_none() {
                touch.before.clone_from(&held[sample]);
                touch.after.clone_from(&held[sample]);
            }
            held[sample].clone_from(&touch.after);
            touch.note.clone_from(&note);
        }
        Ok(all)
    }

    /// Chooses the targets that the draw reads, and brings their pixels to the event before it.
    fn lend_targets(&mut self, visit: &mut Visit, image: Subresource, is_logged: bool) -> Result<()> {
        let Visit { work, attached, role, lent, .. } = visit;
        let reads_colours = is_logged && role.colour.is_some() && self.fetches_targets(work)?;
        let colours = attached.framebuffer.colour.iter().enumerate();
        let colours = colours.filter(|&(index, _)| reads_colours || role.colour == Some(index)).flat_map(|it| it.1);
        // The image itself comes first, so that it is the one that is lent of a texture which is attached twice.
        let mut wanted: Vec<_> = colours.chain(attached.depth_and_stencil()).collect();
        wanted.sort_by_key(|attachment| !is_same_image(attached.image_of(attachment, role.layer), image));
        for attachment in wanted {
            let other = attached.image_of(attachment, role.layer);
            if lent.iter().any(|&(index, _)| index == attachment.texture) {
                continue;
            }
            let is_depth = attached.depth_and_stencil().any(|it| it.texture == attachment.texture);
            // An earlier draw of the same bundle has brought it here already.
            match is_same_image(other, image) || self.canvas.eid(other) == Some(work.eid()) {
                true => {}
                false if is_depth && is_logged => self.advance(other, work.eid() - 1)?,
                false => self.read(other, work.eid() - 1)?,
            }
            self.canvas.texture(other).map_or(Ok(()), |texture| store_as(texture, is_depth))?;
            lent.push((attachment.texture, other));
        }
        Ok(())
    }

    fn fetches_targets(&mut self, work: &Work) -> Result<bool> {
        Ok(self.explainer.link(work, wanted_outputs(&work.state).colours)?.fetches_targets())
    }

    /// Draws into the canvas. Gives the caveat, if what the draw read may be wrong.
    fn shade(&mut self, visit: &mut Visit, colours: u8, report: &mut dyn FnMut(&Fragment)) -> Result<Option<String>> {
        let linked = self.explainer.link(visit.work, colours)?;
        self.swap_lent(visit);
        let outcome = self.explainer.watch_draw(visit.work, &linked, |draw, workers| {
            inspect::shade(&draw, &mut visit.attached.framebuffer, visit.focus, visit.role.colour, workers, report)
        });
        self.swap_lent(visit);
        visit.lent.iter().for_each(|&(_, image)| self.canvas.set_eid(image, visit.work.eid()));
        outcome
    }

    fn swap_lent(&mut self, visit: &mut Visit) {
        for &(index, image) in &visit.lent {
            if let Some(held) = self.canvas.texture(image) {
                mem::swap(held, &mut visit.attached.framebuffer.textures[index]);
            }
        }
    }

    /// The pixel by sample, with the depth and the stencil of a draw's other targets.
    pub(super) fn lent_contents(&mut self, image: Subresource, lent: &[(usize, Subresource)]) -> Vec<Contents> {
        let mut all = self.contents(image);
        for &(_, other) in lent {
            for (own, other) in all.iter_mut().zip(self.contents(other)) {
                own.depth = own.depth.or(other.depth);
                own.stencil = own.stencil.or(other.stencil);
            }
        }
        all
    }
}

fn keep_last<T>(kept: &mut VecDeque<T>, next: T) {
    if kept.len() == limits::TOUCHES {
        kept.pop_front();
    }
    kept.push_back(next);
}

fn touch_of(work: &Work, origin: Origin, is_front: bool) -> Touch {
    Touch {
        eid: work.eid(),
        kind: TouchKind::Fragment,
        primitive: Some(origin.primitive),
        instance: Some(origin.instance),
        is_front: Some(is_front),
        ..Touch::default()
    }
}

fn output(fragment: &Fragment, target: Option<(usize, Format)>) -> Contents {
    let colour = target.filter(|_| fragment.rejection != Some(Rejection::Discard)).map(|(index, format)| {
        let number = |word: u32| match format.numeric {
            Numeric::Uint => Number::Uint(word.into()),
            Numeric::Sint => Number::Int(word.cast_signed().into()),
            _ => f32::from_bits(word).into(),
        };
        fragment.colour(index).into_iter().map_while(|word| word.map(number)).collect()
    });
    let colour = colour.filter(|colour: &Vec<Number>| !colour.is_empty());
    Contents { colour, depth: Some(fragment.depth.into()), stencil: fragment.stencil_reference().map(|it| it as u8) }
}

/// The samples that are covered and made no fragment. `made` is in the order of drawing.
fn dropped(work: &Work, covering: &[Covered], made: &[SampleTouch], pixel: [u32; 2]) -> Vec<SampleTouch> {
    let mut dropped = Vec::new();
    for &Covered { origin, samples, is_front, .. } in covering {
        let own = made[made.partition_point(|it| it.origin < origin)..].iter().take_while(|it| it.origin == origin);
        for sample in (0..u32::BITS).filter(|sample| samples >> sample & 1 != 0) {
            if !own.clone().any(|it| it.sample == sample && it.touch.is_front == Some(is_front))
                && let Some(rejection) = rejections::before_shading(&work.state, pixel, sample, is_front)
            {
                let touch = Touch { rejection: Some(rejection), ..touch_of(work, origin, is_front) };
                dropped.push(SampleTouch { origin, sample, touch });
            }
        }
    }
    dropped
}
