//! Holds a history against the GPU that replays the frame.

use rdc_core::frame::Eid;
use rdc_protocol::{
    LeftOut, Subresource,
    explain::{Contents, Number, Touch},
};
use rdc_replay::Result;

use super::{Follower, draws::SampleTouch, log::Log};

/// How far two devices' colours can be apart by rounding alone: a little over two 8-bit steps, or a share of the value.
const COLOUR_STEP: f64 = 2.5 / 255.0;
const COLOUR_SHARE: f64 = 0.01;
/// A little over a step of 16-bit depth.
const DEPTH_STEP: f64 = 1.5 / 65535.0;

impl Follower<'_, '_> {
    /// Takes the logged pixel to `eid`, past events in which the CPU found nothing. Any change that the GPU made there
    /// is found by bisection, and listed.
    pub(super) fn catch_up(&mut self, eid: Eid, log: &mut Log) -> Result<()> {
        let image = log.image;
        let Some(mut since) = self.canvas.eid(image).filter(|_| self.explainer.gpu.is_some()) else { return Ok(()) };
        while since < eid {
            let before = self.contents(image);
            let mut changed = eid;
            if self.is_unchanged(image, changed, &before, log)? {
                break;
            }
            while changed - since > 1 {
                let middle = since.midpoint(changed);
                *(if self.is_unchanged(image, middle, &before, log)? { &mut since } else { &mut changed }) = middle;
            }
            self.read(image, changed)?;
            let touch = self.touch_of_gpu(changed);
            log.add_each(&touch, before, self.contents(image));
            since = changed;
        }
        Ok(())
    }

    fn touch_of_gpu(&self, eid: Eid) -> Touch {
        let cause = self.canvas.reason_for(eid).unwrap_or("the GPU changed it, and the CPU finds no fragment here");
        Touch { eid, passed: true, note: Some(cause.into()), ..Touch::default() }
    }

    /// Lists what a draw did on the GPU to the samples that it has none of its `touches` for.
    pub(super) fn log_missed_samples(
        &mut self,
        eid: Eid,
        before: Vec<Contents>,
        touches: &[SampleTouch],
        log: &mut Log,
    ) {
        if self.explainer.gpu.is_none() || touches.is_empty() {
            return;
        }
        for ((before, after), sample) in before.into_iter().zip(self.contents(log.image)).zip(0..) {
            if touches.iter().all(|it| it.sample != sample) && before.differs(&after, log.image.aspect) {
                log.add(Touch { before, after, ..self.touch_of_gpu(eid) }, sample);
            }
        }
    }

    fn is_unchanged(&mut self, image: Subresource, eid: Eid, before: &[Contents], log: &Log) -> Result<bool> {
        self.read(image, eid)?;
        let mut pairs = before.iter().zip(self.contents(image)).zip(0..);
        Ok(pairs.all(|((before, after), sample)| !log.shows(sample) || !before.differs(&after, image.aspect)))
    }

    /// Gives the draw's last fragment of each sample the GPU's result: as its own if the two agree, and else beside it.
    pub(super) fn hold_against_gpu(
        &mut self,
        eid: Eid,
        image: Subresource,
        lent: &[(usize, Subresource)],
        touches: &mut [SampleTouch],
    ) -> Result<()> {
        if self.explainer.gpu.is_none() {
            return Ok(());
        }
        // A change that has no touch to go with is left for `catch_up`.
        if touches.is_empty() {
            self.canvas.set_eid(image, eid - 1);
            return Ok(());
        }
        lent.iter().try_for_each(|&(_, image)| self.read(image, eid))?;
        for (real, sample) in self.lent_contents(image, lent).into_iter().zip(0..) {
            // What comes after the last fragment that was shaded has changed nothing.
            let own = touches.iter_mut().filter(|it| it.sample == sample).map(|it| &mut it.touch);
            let mut own: Vec<_> = own.collect();
            let last = own.iter().rposition(|touch| touch.output.is_some()).unwrap_or(own.len().saturating_sub(1));
            let Some((touch, later)) = own[last..].split_first_mut() else { continue };
            let real = Contents { colour: real.colour.filter(|_| touch.after.colour.is_some()), ..real };
            for touch in later {
                touch.before.clone_from(&real);
                touch.after.clone_from(&real);
            }
            if agree(&touch.after, &real) {
                touch.after = real;
            } else {
                touch.gpu_after = Some(real);
            }
        }
        Ok(())
    }

    /// Says what the CPU could not run. With a GPU, whatever such work did to the pixel has its own touch.
    pub(super) fn note_left_out(&self, log: &mut Log) {
        if let Some(caveat) = LeftOut::caveat(&self.canvas.left_out()).filter(|_| self.explainer.gpu.is_none()) {
            log.note(format!("this history {caveat}"));
        }
    }
}

fn agree(cpu: &Contents, gpu: &Contents) -> bool {
    let is_near = |one: Number, other: Number, step: f64, share: f64| match (one, other) {
        (Number::Float(a), Number::Float(b)) => one == other || (a - b).abs() <= step.max(share * a.abs().min(b.abs())),
        _ => one == other,
    };
    let mut colours = cpu.colour.iter().flatten().zip(gpu.colour.iter().flatten());
    colours.all(|(&one, &other)| is_near(one, other, COLOUR_STEP, COLOUR_SHARE))
        && cpu.depth.zip(gpu.depth).is_none_or(|(one, other)| is_near(one, other, DEPTH_STEP, 0.0))
        && cpu.stencil.zip(gpu.stencil).is_none_or(|(one, other)| one == other)
}
