//! The device, as the service sees it.

use std::rc::Rc;

use rdc_core::{
    Api, ResourceId,
    frame::{Eid, Frame, Readbacks},
};
use rdc_protocol::{Device, LeftOut, Subresource, Targets, explain, problems};
use rdc_replay::{
    Answer, Explain, Image, Measure, Renumbering, Replay, Result, Setup,
    edits::{Patches, Refusal},
    require,
};

use crate::{
    explain::{Explainer, Reaches},
    player::Player,
    targets,
    windows::WindowGuess,
};

pub struct Cpu {
    pub(crate) player: Player,
    /// The frame whose IDs requests use, while that is not the settled one.
    provisional: Option<Rc<Frame>>,
    renumbering: Option<Renumbering>,
    readbacks: Readbacks,
    window_guess: WindowGuess,
    reaches: Reaches,
    /// As requests number it.
    eid: Eid,
}

impl Cpu {
    pub fn open(Setup { capture, frame, journal, .. }: Setup) -> Result<Self> {
        let is_known = matches!(capture.api(), Api::Gl | Api::Vulkan | Api::D3d11 | Api::D3d12);
        let api = capture.container().header.api_name();
        require!(is_known, Unsupported, "{api} captures can be inspected but not replayed");
        let provisional = (!frame.wanted().is_empty()).then(|| frame.clone());
        let player = Player::new(capture, frame, journal);
        Ok(Self {
            player,
            provisional,
            renumbering: None,
            readbacks: Readbacks::new(),
            window_guess: WindowGuess::default(),
            reaches: Reaches::default(),
            eid: 0,
        })
    }

    /// An event's ID in the settled frame, which is the only one that can run.
    fn settled(&mut self, eid: Eid) -> Result<Eid> {
        self.player.settle(&mut self.readbacks)?;
        self.window_guess.make(&mut self.player)?;
        let Some(provisional) = &self.provisional else { return Ok(eid) };
        let settled = &self.player.subject.frame;
        Ok(self.renumbering.get_or_insert_with(|| Renumbering::new(provisional, settled)).end_of(eid))
    }

    pub(crate) fn run_all(&mut self, last: Eid) -> Result<()> {
        let last = self.settled(last)?;
        self.player.run_all(last)?;
        self.report();
        Ok(())
    }

    /// The journal lists events under the IDs that requests use, so its list waits until those are settled.
    fn report(&mut self) {
        if self.provisional.is_none() {
            for (eid, fault) in self.player.runner.left_out.drain(..) {
                self.player.subject.journal.leave_out([eid], &fault);
            }
        }
    }
}

impl Replay for Cpu {
    fn device(&self) -> Device {
        Device::cpu()
    }

    fn renumber(&mut self, frame: Rc<Frame>) -> Result<()> {
        if frame != self.player.subject.frame {
            self.player.renumber(frame);
        }
        self.provisional = None;
        Ok(())
    }

    fn run_to(&mut self, eid: Eid) -> Result<()> {
        self.eid = eid;
        Ok(())
    }

    fn run_whole(&mut self) -> Result<()> {
        self.run_all(self.eid)
    }

    fn targets(&mut self) -> Result<Targets> {
        let eid = self.settled(self.eid)?;
        Ok(self.player.targets(eid))
    }

    fn read_texture(&mut self, of: Subresource) -> Result<Image> {
        let eid = self.settled(self.eid)?;
        let image = self.player.read_texture(of, eid);
        self.report();
        image
    }

    fn read_buffer(&mut self, buffer: ResourceId, offset: u64, size: u64) -> Result<Vec<u8>> {
        let eid = self.settled(self.eid)?;
        let bytes = self.player.read_buffer(buffer, offset, size, eid);
        self.report();
        bytes
    }

    fn set_window_guess(&mut self, is_enabled: bool) -> Result<()> {
        self.window_guess.set(is_enabled)
    }

    fn left_out_of(&mut self, resource: ResourceId) -> Result<Vec<LeftOut>> {
        let eid = self.settled(self.eid)?;
        let memory = &self.player.runner.memory;
        let Some(key) = memory.key_of(memory.contents.resolve(resource)) else { return Ok(Vec::new()) };
        let mut gaps = self.player.bring(key, eid)?.gaps(key).clone();
        self.player.unplaced_gaps().filter(|gap| gap.eid <= eid).for_each(|gap| gaps.add(gap));
        Ok(gaps.list())
    }

    fn picture_so_far(&mut self) -> Option<(Eid, Image)> {
        let (eid, target) = self.player.runner.last_drawn.take()?;
        // An image that cannot be read is reported when the read that wants it ends.
        Some((eid, self.player.working_image(targets::subresource(&target)).ok()?))
    }

    fn set_patches(&mut self, patches: Rc<Patches>) -> Result<(), Refusal> {
        // The window's guess is that of the captured frame.
        self.settled(0)?;
        self.player.try_patches(patches)?;
        self.reaches.clear();
        Ok(())
    }

    fn as_measure(&mut self) -> Option<&mut dyn Measure> {
        Some(self)
    }

    fn as_explain(&mut self) -> Option<&mut dyn Explain> {
        Some(self)
    }
}

impl Explain for Cpu {
    fn explain(&mut self, command: explain::Command, _: Option<&mut dyn Replay>) -> Result<Answer> {
        self.settled(command.eid())?;
        let answer = Explainer { player: &mut self.player, gpu: None, reaches: &mut self.reaches }.answer(command);
        self.report();
        answer
    }

    fn problems(&mut self, query: problems::Query, _: Option<&mut dyn Replay>) -> Result<problems::Report> {
        // Only shaders need the guess at the window's earlier pixels, which can take the whole frame to make.
        if self.player.checking.as_ref().is_some_and(|checking| checking.runs_shaders(&query)) {
            self.settled(0)?;
        }
        let report = Explainer { player: &mut self.player, gpu: None, reaches: &mut self.reaches }.problems(query);
        self.report();
        report
    }
}
