//! All that touched one pixel.
//!
//! It replays that pixel alone. Each event that writes the image is taken in turn: a draw that cannot reach the pixel is
//! skipped, and one that can is run for the pixel's quad only. The depth and stencil that a draw meets are followed in the
//! same way, unlogged. A copy or a dispatch is run whole, and its result is read.

mod canvas;
mod draws;
mod gpu;
mod log;
mod rejections;
mod transfers;

use std::collections::BTreeMap;

use rdc_core::{ResourceId, frame::Eid};
use rdc_pipeline::draw::inspect::Reach;
use rdc_protocol::{
    Subresource,
    explain::{History, Spot, Touch, TouchKind},
};
use rdc_replay::{FaultKind, Result, require};

use self::{canvas::Canvas, log::Log};
use super::{Explainer, work::Work};
use crate::{memory::Key, run::Part, script::Step};

/// Where each draw can reach in its targets, so that a later history passes over it without a look at its state.
pub type Reaches = BTreeMap<Eid, (Vec<ResourceId>, Reach)>;

/// Follows one pixel of any number of images.
struct Follower<'e, 'a> {
    explainer: &'e mut Explainer<'a>,
    /// In rows as they are stored.
    pixel: [u32; 2],
    canvas: Canvas,
}

impl Explainer<'_> {
    pub fn history(&mut self, spot: Spot) -> Result<History> {
        let Spot { eid, image, pixel: [x, y] } = spot;
        let shape = self.blank(image.resource, eid)?.shape;
        let [width, height, layers] = shape.extent(image.mip);
        let has_image = image.mip < shape.mips && image.layer < layers && image.sample.unwrap_or(0) < shape.samples;
        require!(has_image, BadRequest, "texture {} has no such mip, layer or sample", image.resource);
        require!(
            x < width && y < height,
            BadRequest,
            "pixel {x},{y} is outside the picture, which is {width} × {height}"
        );

        let mut log = Log::new(image, shape.samples);
        let pixel = self.turn_over(spot.pixel, height);
        Follower { explainer: self, pixel, canvas: Canvas::default() }.record(eid, &mut log)?;
        let (touches, notes) = log.finish();
        Ok(History { spot, samples: shape.samples, touches, notes })
    }
}

impl Follower<'_, '_> {
    fn record(&mut self, last: Eid, log: &mut Log) -> Result<()> {
        let image = log.image;
        self.read(image, 0)?;
        self.follow(image, 0, last, Some(log))?;
        self.catch_up(last, log)?;
        self.note_left_out(log);
        Ok(())
    }

    /// Brings the pixel of an image that is not logged to what it is after `eid`.
    fn advance(&mut self, image: Subresource, eid: Eid) -> Result<()> {
        let player = &self.explainer.player;
        let version = player.script.version_after(Key::Texture(image.resource), eid);
        let held = self.canvas.eid(image).filter(|&held| held <= eid);
        if held.is_some_and(|held| held >= version.eid) {
            return Ok(());
        }
        if self.explainer.gpu.is_some() || player.runner.memory.holds(version) {
            return self.read(image, eid);
        }
        // Nothing from before the last clear of the whole texture matters.
        let writers = player.script.writers(version.key, held.unwrap_or(0), eid);
        let clears = |&&eid: &&Eid| player.script.step(eid).is_some_and(|step| step.replaced.contains(&image.resource));
        let start = match (writers.iter().rfind(clears), held) {
            (Some(&cleared), _) => {
                self.canvas.put(image, self.explainer.blank(image.resource, eid)?, cleared - 1);
                cleared - 1
            }
            (None, Some(held)) => held,
            (None, None) => self.read(image, 0).map(|()| 0)?,
        };
        self.follow(image, start, eid, None)?;
        self.canvas.set_eid(image, eid);
        Ok(())
    }

    /// Takes the pixel through the events after `start`, up to `last`.
    fn follow(&mut self, image: Subresource, start: Eid, last: Eid, mut log: Option<&mut Log>) -> Result<()> {
        let script = &self.explainer.player.script;
        let writers = script.writers(Key::Texture(image.resource), start, last);
        let steps: Vec<_> = writers.iter().filter_map(|&eid| script.step(eid).cloned()).collect();
        let journal = self.explainer.player.subject.journal.clone();
        for (step, done) in steps.iter().zip(0..) {
            journal.check_cancelled()?;
            if log.is_some() {
                journal.progress(done, steps.len() as u64);
            }
            if self.is_out_of_reach(step, image) {
                continue;
            }
            self.follow_operations(step, image, log.as_deref_mut())?;
            let all = self.explainer.all_work(step.eid);
            for work in &all {
                match self.follow_work(work, all.len() == 1, image, log.as_deref_mut()) {
                    Err(fault) if matches!(fault.kind(), FaultKind::Cancelled | FaultKind::Driver) => {
                        return Err(fault);
                    }
                    Err(fault) => self.canvas.leave_out(step.eid, &fault),
                    Ok(()) => {}
                }
            }
        }
        Ok(())
    }

    fn is_out_of_reach(&self, step: &Step, image: Subresource) -> bool {
        let known = self.explainer.reaches.get(&step.eid).filter(|_| step.operations.is_empty());
        known.is_some_and(|(targets, reach)| targets.contains(&image.resource) && !reach.may_touch(self.pixel))
    }

    fn follow_work(&mut self, work: &Work, is_alone: bool, image: Subresource, log: Option<&mut Log>) -> Result<()> {
        let is_target = work.state.targets.iter().any(|target| target.view.resource == image.resource);
        if is_target && !work.state.is_compute {
            return self.follow_draw(work, is_alone, image, log);
        }
        let linked = self.explainer.link(work, 0)?;
        let player = &mut *self.explainer.player;
        let needs =
            player.runner.needs(&player.subject, Part { step: &work.step, state: &work.state, linked: &linked });
        if !needs.written.contains(&Key::Texture(image.resource)) {
            return Ok(());
        }
        let Some(log) = log else { return self.read(image, work.eid()) };
        self.catch_up(work.eid() - 1, log)?;
        let before = self.contents(image);
        self.read(image, work.eid())?;
        let after = self.contents(image);
        let touch = Touch { eid: work.eid(), kind: TouchKind::Store, passed: true, ..Touch::default() };
        if before != after {
            log.add_each(&touch, before, after);
        } else if work.state.is_compute {
            let note = Some("it can write this image, and left the pixel as it was".into());
            log.add_each(&Touch { passed: false, note, ..touch }, before, after);
        }
        Ok(())
    }
}
