//! Answers the requests about edits, and keeps the device on the frame that each request is about.

use std::rc::Rc;

use rdc_protocol::{
    Command, Reply, counters,
    edits::{self, Edit, Effect},
};

use super::{Answer, Service};
use crate::{
    Image, Result,
    edits::{Editor, Patches, Resolved, shaders::Tools, timing::Stopwatch},
    fault,
};

#[derive(Default)]
pub struct Editing {
    tools: Option<Rc<dyn Tools>>,
    /// It is made on first need.
    editor: Option<Editor>,
    /// Those of the list that is in force.
    pub patches: Rc<Patches>,
    effects: Vec<Effect>,
    device_has: DeviceHas,
}

/// The device goes back to the edits only when a request needs them, so that a read of the original which is cancelled
/// and repeated keeps its work.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum DeviceHas {
    #[default]
    Edits,
    Original,
    Unknown,
}

impl Service {
    /// Lets it compile edited shaders with the user's own programs.
    pub fn with_tools(mut self, tools: Rc<dyn Tools>) -> Self {
        self.editing.tools = Some(tools);
        self
    }

    /// Gives the device the edits that are in force, if the answer to `command` depends on them.
    pub(super) fn restore_edits_for(&mut self, command: &Command) -> Result<()> {
        let is_same_either_way = matches!(
            command,
            Command::Edits(_)
                | Command::Targets { .. }
                | Command::Counters(counters::Command::List | counters::Command::Plan(_))
        );
        if self.editing.device_has != DeviceHas::Edits && !is_same_either_way {
            self.replay.set_patches(self.editing.patches.clone()).map_err(|refusal| refusal.fault)?;
            self.editing.device_has = DeviceHas::Edits;
        }
        Ok(())
    }

    pub(super) fn edit(&mut self, command: edits::Command, stream: &mut dyn FnMut(Reply)) -> Result<Answer> {
        self.settle()?;
        let reply = match command {
            edits::Command::Set(edits) => self.set_edits(&edits)?,
            edits::Command::Source { shader, stage } => edits::Reply::Source(self.editor().source(shader, stage)?),
            edits::Command::Original { eid, of } => {
                let has_original = match self.editing.device_has {
                    DeviceHas::Edits => *self.editing.patches == Patches::default(),
                    DeviceHas::Original => true,
                    DeviceHas::Unknown => false,
                };
                if !has_original {
                    self.replay.set_patches(Rc::default()).map_err(|refusal| refusal.fault)?;
                    self.editing.device_has = DeviceHas::Original;
                }
                let Image { texels, bytes } = self.read_texture(eid, of)?;
                return Ok(Answer { reply: Reply::Texels(texels), data: bytes });
            }
            edits::Command::Time { pairs } => {
                let (patches, effects) = (&self.lend_device(), &self.editing.effects);
                // Only the rounds are passed on, as the device's own progress starts again with each run.
                let report = &mut |progress| stream(Reply::Counters(counters::Reply::Ran(progress)));
                let mut stopwatch = Stopwatch { replay: &mut *self.replay, journal: &self.journal, report };
                edits::Reply::Timed(stopwatch.compare(&self.capture, &self.frame, patches, effects, pairs)?)
            }
            _ => return Err(fault!(BadRequest, "that request is not for a replay device")),
        };
        Ok(Reply::Edits(reply).into())
    }

    fn set_edits(&mut self, edits: &[Edit]) -> Result<edits::Reply> {
        let resolved = if edits.is_empty() { Ok(Resolved::default()) } else { self.editor().resolve(edits)? };
        let Resolved { patches, effects } = match resolved {
            Ok(resolved) => resolved,
            Err(rejection) => return Ok(edits::Reply::Rejected(rejection)),
        };
        if patches != *self.editing.patches {
            let patches = Rc::new(patches);
            if let Err(refusal) = self.replay.set_patches(patches.clone()) {
                return refusal.among(edits, &effects).map(edits::Reply::Rejected);
            }
            self.editing.patches = patches;
            self.editing.device_has = DeviceHas::Edits;
        }
        self.editing.effects.clone_from(&effects);
        Ok(edits::Reply::Applied(effects))
    }

    /// The patches that are in force, for one who will give the device others.
    pub(super) fn lend_device(&mut self) -> Rc<Patches> {
        self.editing.device_has = DeviceHas::Unknown;
        self.editing.patches.clone()
    }

    pub(super) fn editor(&mut self) -> &mut Editor {
        let Editing { editor, tools, .. } = &mut self.editing;
        editor.get_or_insert_with(|| {
            Editor::new(self.capture.clone(), self.frame.clone(), self.journal.clone(), tools.clone())
        })
    }
}
