//! Says why a frame looks as it does, by running the draws in question alone and watching them.
//!
//! It is written once for all four APIs. Beside a GPU, it takes from that device whatever earlier draws and dispatches
//! wrote, so it runs nothing but the work in question.

mod debug;
mod funnel;
mod history;
mod mesh;
mod overlay;
mod problems;
mod supply;
mod trail;
mod work;

use std::rc::Rc;

use rdc_core::{Api, frame::Eid};
use rdc_protocol::{
    Reply, Subresource,
    explain::{self, Command, Spot},
    problems::{Query, Report},
};
use rdc_replay::{Answer, Explain, Journal, Replay, Result, Setup, edits::Patches, fault};

pub use self::{history::Reaches, problems::Checking};
use crate::player::Player;

/// All that one question is answered with.
pub struct Explainer<'a> {
    pub player: &'a mut Player,
    pub gpu: Option<&'a mut dyn Replay>,
    pub reaches: &'a mut Reaches,
}

impl Explainer<'_> {
    pub fn answer(&mut self, command: Command) -> Result<Answer> {
        use explain::Reply::*;
        self.player.plan_to(command.eid())?;
        let (reply, data) = match command {
            Command::History { eid, image, pixel } => {
                let spot = Spot { eid, image: self.image_or_target(image, eid)?, pixel };
                (History(self.history(spot)?), Vec::new())
            }
            Command::Trail { eid, image, pixel } => {
                let spot = Spot { eid, image: self.image_or_target(image, eid)?, pixel };
                (Trail(self.trail(spot)?), Vec::new())
            }
            Command::Overlay { eid, image, kind } => {
                let image = self.image_or_target(image, eid)?;
                self.overlay(eid, image, kind, &[]).map(|(overlay, classes)| (Overlay(overlay), classes))?
            }
            Command::Cost { eid, image, times } => {
                let image = self.image_or_target(image, eid)?;
                let (overlay, classes) = self.overlay(eid, image, explain::OverlayKind::Cost, &times)?;
                (Overlay(overlay), classes)
            }
            Command::Mesh { eid, stage, instance, view } => {
                self.mesh(eid, stage, instance, view).map(|(mesh, data)| (Mesh(mesh), data))?
            }
            Command::Trace { eid, invocation } => (Trace(Box::new(self.trace(eid, invocation)?)), Vec::new()),
            Command::Paint { eid, site, layer } => {
                self.paint(eid, site, layer).map(|(painted, data)| (Painted(painted), data))?
            }
            Command::Descriptors { eid } => (Descriptors(self.descriptors(eid)?), Vec::new()),
            Command::Funnel { eid } => (Funnel(Box::new(self.funnel(eid)?)), Vec::new()),
            _ => return Err(fault!(BadRequest, "that question is not known")),
        };
        Ok(Answer { reply: Reply::Explained(reply), data })
    }

    fn image_or_target(&mut self, image: Option<Subresource>, eid: Eid) -> Result<Subresource> {
        let image = image.or_else(|| {
            let targets = self.player.targets(eid);
            targets.colour.first().copied().or(targets.depth)
        });
        let image = image.ok_or_else(|| fault!(BadRequest, "event {eid} has no target"))?;
        Ok(Subresource { resource: self.player.runner.memory.contents.resolve(image.resource), ..image })
    }

    fn is_bottom_up(&self) -> bool {
        self.player.subject.capture.api() == Api::Gl
    }

    /// Turns a pixel of the upright picture into one as it is stored, or back. It is within the image.
    fn turn_over(&self, [x, y]: [u32; 2], height: u32) -> [u32; 2] {
        [x, if self.is_bottom_up() { height - 1 - y } else { y }]
    }
}

/// Explains a frame that a GPU replays.
pub struct BesideGpu {
    player: Player,
    reaches: Reaches,
}

impl BesideGpu {
    pub fn new(Setup { capture, frame, journal, .. }: Setup) -> Self {
        // What the CPU would leave out or do differently says nothing of the GPU's replay, so only progress is passed on.
        let listener = journal.clone();
        let pass_on = move |reply| {
            if let Reply::Progress(progress) = reply {
                listener.progress(progress.done, progress.total);
            }
        };
        let quiet = Journal::new(pass_on, move || journal.is_cancelled());
        Self { player: Player::new(capture, frame, Rc::new(quiet)), reaches: Reaches::default() }
    }
}

impl Explain for BesideGpu {
    fn follow_patches(&mut self, patches: &Rc<Patches>) {
        if !Rc::ptr_eq(patches, &self.player.subject.patches) {
            self.player.set_patches(patches.clone());
            self.reaches.clear();
        }
    }

    fn explain(&mut self, command: Command, gpu: Option<&mut dyn Replay>) -> Result<Answer> {
        Explainer { player: &mut self.player, gpu: gpu.map(|gpu| gpu as _), reaches: &mut self.reaches }.answer(command)
    }

    fn problems(&mut self, query: Query, gpu: Option<&mut dyn Replay>) -> Result<Report> {
        Explainer { player: &mut self.player, gpu: gpu.map(|gpu| gpu as _), reaches: &mut self.reaches }.problems(query)
    }
}
