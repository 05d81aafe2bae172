//! The overlays that need a draw's fragments to meet the depth and stencil tests.

use rdc_core::frame::Eid;
use rdc_pipeline::draw::inspect::{self, Fragment, Rejection};
use rdc_replay::{FaultKind, Result, require};

use super::{Sheet, coverage::Subject, legends::OVERDRAW_STEPS};
use crate::{explain::Explainer, memory::Key};

impl Explainer<'_> {
    /// The shader runs only as far as it decides a fragment's fate. Gives the caveat, if what it read may be wrong.
    fn run_tests(
        &mut self,
        subject: &mut Subject,
        sample: Option<u32>,
        report: &mut dyn FnMut(&Fragment),
    ) -> Result<Option<String>> {
        let Subject { work, attached, focus } = subject;
        let linked = self.link(work, 0)?;
        self.watch_draw(work, &linked, |draw, workers| {
            inspect::shade(&draw, &mut attached.framebuffer, *focus, None, workers, &mut |fragment| {
                if sample.is_none_or(|sample| sample == fragment.sample) {
                    report(fragment);
                }
            })
        })
    }

    /// A pixel passes if any of its fragments does.
    pub(super) fn test_results(&mut self, sheet: &mut Sheet, is_stencil: bool) -> Result<()> {
        let work = self.draw(sheet.eid)?;
        let mut subject = self.subject(sheet, work)?;
        let (tests, targets) = (&subject.work.state.fixed_function.depth_stencil, &subject.attached.framebuffer);
        let (name, is_on) = match is_stencil {
            true => ("stencil", tests.stencil_test.value && targets.stencil.is_some()),
            false => ("depth", (tests.depth_test.value || tests.bounds_test.value) && targets.depth.is_some()),
        };
        require!(is_on, BadRequest, "event {} has no {name} test", sheet.eid);
        self.fill_depth(&subject.work, &mut subject.attached)?;
        sheet.note = self.run_tests(&mut subject, sheet.image.sample, &mut |fragment| {
            let class = match (fragment.rejection, is_stencil) {
                (Some(Rejection::Stencil), true) | (Some(Rejection::Depth | Rejection::DepthBounds), false) => 1,
                (None, _) | (Some(Rejection::Depth), true) => 2,
                _ => 0,
            };
            sheet.raise(fragment.pixel, class);
        })?;
        Ok(())
    }

    /// Counts the fragments that a GPU with early tests would shade. By quads, their helpers count too.
    pub(super) fn overdraw(&mut self, sheet: &mut Sheet, is_of_pass: bool, by_quads: bool) -> Result<()> {
        let last = self.draw(sheet.eid)?;
        let mut events = vec![last.eid()];
        if is_of_pass {
            events.splice(..0, self.earlier_draws_of_pass(sheet));
        }
        let journal = self.player.subject.journal.clone();
        let mut counts = vec![0_u32; sheet.classes.len()];
        let mut previous = None;
        for (&eid, done) in events.iter().zip(0..) {
            journal.progress(done, events.len() as u64);
            journal.check_cancelled()?;
            for work in self.all_work(eid).into_iter().filter(|work| !work.state.is_compute) {
                let counted = self.subject(sheet, work).and_then(|mut subject| {
                    self.carry_depth(previous.take(), &mut subject)?;
                    let caveat = self.count_shaded(&mut subject, sheet, by_quads, &mut |place| counts[place] += 1)?;
                    previous = Some(subject);
                    Ok(caveat)
                });
                match counted {
                    Ok(caveat) => sheet.note = sheet.note.take().or(caveat),
                    Err(fault) if eid == sheet.eid || fault.kind() == FaultKind::Cancelled => return Err(fault),
                    // It draws into another mip or layer.
                    Err(fault) if fault.kind() == FaultKind::BadRequest => {}
                    Err(fault) => sheet.note = Some(format!("event {eid} is not counted: {fault}")),
                }
            }
        }
        sheet.classes =
            counts.iter().map(|&count| OVERDRAW_STEPS.partition_point(|&step| step <= count) as u8).collect();
        Ok(())
    }

    /// `count` is given the place of each shaded fragment.
    pub(super) fn count_shaded(
        &mut self,
        subject: &mut Subject,
        sheet: &Sheet,
        by_quads: bool,
        count: &mut dyn FnMut(usize),
    ) -> Result<Option<String>> {
        // The quad at hand, and a bit for each of its pixels that has been counted.
        let (mut quad, mut counted) = (0, 0);
        self.run_tests(subject, sheet.image.sample, &mut |fragment| {
            if matches!(fragment.rejection, Some(Rejection::DepthBounds | Rejection::Stencil | Rejection::Depth)) {
                return;
            }
            if std::mem::replace(&mut quad, fragment.quad) != fragment.quad {
                counted = 0;
            }
            let [x, y] = fragment.pixel;
            let fresh = if by_quads { 0xF } else { 1 << (x % 2 + y % 2 * 2) } & !counted;
            counted |= fresh;
            for corner in (0..4).filter(|corner| fresh >> corner & 1 != 0) {
                let pixel = [(x & !1) + corner % 2, (y & !1) + corner / 2];
                if pixel[0] < sheet.width && pixel[1] < sheet.height {
                    count(sheet.place(pixel));
                }
            }
        })
    }

    /// The draws into the image since it was last cleared or copied to, or since a draw went elsewhere.
    fn earlier_draws_of_pass(&mut self, sheet: &Sheet) -> Vec<Eid> {
        let key = Key::Texture(sheet.image.resource);
        let earlier = self.player.script.steps.iter().filter(|step| step.eid < sheet.eid);
        let earlier: Vec<_> = earlier.map(|step| (step.eid, step.has_work, step.outputs.contains(&key))).collect();
        let mut draws = Vec::new();
        for (eid, has_work, writes_image) in earlier.into_iter().rev() {
            let is_draw = has_work && !self.all_work(eid).iter().any(|work| work.state.is_compute);
            if is_draw != writes_image {
                break;
            }
            draws.extend(is_draw.then_some(eid));
        }
        draws.reverse();
        draws
    }

    /// Goes on with the targets of the draw before, if nothing else has written them since.
    pub(super) fn carry_depth(&mut self, previous: Option<Subject>, next: &mut Subject) -> Result<()> {
        let script = &self.player.script;
        let is_current = |previous: &Subject| {
            let last_writer = |&id| script.version_after(Key::Texture(id), next.work.eid() - 1).eid;
            previous.attached.ids == next.attached.ids
                && next.attached.ids.iter().all(|id| last_writer(id) <= previous.work.eid())
                && previous.attached.depth_and_stencil().count() == next.attached.depth_and_stencil().count()
        };
        match previous.filter(is_current) {
            Some(previous) => next.attached.framebuffer.textures = previous.attached.framebuffer.textures,
            None => self.fill_depth(&next.work, &mut next.attached)?,
        }
        Ok(())
    }
}
