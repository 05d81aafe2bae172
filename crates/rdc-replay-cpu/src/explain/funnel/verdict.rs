//! Finds the step that loses all of a draw. Those before the first primitive are explained here.

use rdc_core::{
    frame::{Eid, Work},
    state::{Attachment, Origin, Stage, State, Target},
};
use rdc_protocol::explain::{Culprit, Funnel, FunnelStep, Loss, Outlook};
use rdc_views::text::counted;

use super::Clears;
use crate::{player::Subject, run::Watched};

/// All that is known of a draw that has run.
pub struct Case<'a> {
    pub subject: &'a Subject,
    pub state: &'a State,
    pub watched: &'a Watched,
    pub funnel: &'a Funnel,
    pub clears: &'a Clears,
}

/// What a call did, such as "scissor set", and the call if any did.
pub type Blame<'a> = (&'a str, Option<Origin>);

impl Case<'_> {
    pub fn loss(&self) -> Option<Loss> {
        let Funnel { changes, fragments, masked, written, .. } = *self.funnel;
        if changes.colour || changes.any() && self.colour_targets().next().is_none() {
            return None;
        }
        Some(match self.before_primitives() {
            Some(loss) => loss,
            None if fragments == 0 => self.of_geometry(),
            None if masked + written == 0 => self.of_tests(),
            None => self.of_writing(),
        })
    }

    fn before_primitives(&self) -> Option<Loss> {
        use FunnelStep::{Primitives, Vertices};
        let Self { state, watched, funnel, .. } = *self;
        if let Some(fault) = &watched.fault {
            return Some(self.lose(Vertices, Outlook::Impossible, format!("It cannot run: {fault}."), &[]));
        }
        let discard = state.fixed_function.rasteriser.discard;
        Some(if funnel.vertices == 0 && watched.fails_condition {
            let begun = ("condition set", state.condition.map(|condition| condition.origin));
            self.lose(Vertices, Outlook::Skipped, "Its condition fails, so it does not run.", &[begun])
        } else if funnel.vertices == 0 {
            let lacked = match state.work {
                Work::Draw(draw) if draw.vertices > 0 && draw.instances > 0 => "only indices that restart a strip",
                Work::Draw(draw) if draw.vertices > 0 => "0 instances",
                Work::Draw(draw) if draw.is_indexed => "0 indices",
                _ => "0 vertices",
            };
            self.lose(Vertices, Outlook::Empty, format!("It has {lacked}."), &[])
        } else if funnel.assembled == 0 {
            let vertices = if let Work::Draw(draw) = state.work { draw.vertices.into() } else { funnel.vertices };
            let reason = format!("No whole primitive can be made of its {}.", counted(vertices, "vertex", "vertices"));
            self.lose(Primitives, Outlook::Impossible, reason, &[("topology set", state.topology.map(|it| it.1))])
        } else if discard.value {
            let reason = "Rasterisation is off, so every primitive is discarded.";
            self.lose(Primitives, Outlook::Impossible, reason, &[("turned off", discard.origin)])
        } else if funnel.primitives == 0 {
            let reason = match state.shaders.iter().any(|shader| shader.stage == Stage::Geometry) {
                true => "Its geometry shader emits no whole primitive.",
                false => "Its tessellation levels drop every patch.",
            };
            self.lose(Primitives, Outlook::Hidden, reason, &[])
        } else {
            return None;
        })
    }

    pub fn lose(&self, step: FunnelStep, outlook: Outlook, reason: impl Into<String>, blamed: &[Blame]) -> Loss {
        let mut calls: Vec<Culprit> = Vec::new();
        for &(deed, origin) in blamed {
            let is_new =
                |origin: &Origin| *origin != Origin::default() && calls.iter().all(|it| it.chunk != origin.chunk);
            let Some(Origin { eid, chunk }) = origin.filter(is_new) else { continue };
            let name = self.subject.capture.chunk(chunk).name();
            let label = match eid {
                // GL and D3D11 keep the state that a frame starts with, and not the calls that set it.
                0 if name.starts_with("Internal::") => format!("{deed} before the frame"),
                0 => format!("{deed} by {name} before the frame"),
                _ => format!("{deed} by {name} at event {eid}"),
            };
            calls.push(Culprit { label, chunk, eid: (eid != 0).then_some(eid) });
        }
        calls.sort_by_key(|call| call.eid.is_none());
        Loss { step, outlook, reason: reason.into(), calls }
    }

    pub fn call_of(&self, eid: Eid) -> Option<Origin> {
        self.subject.frame.event(eid).map(|event| Origin { eid, chunk: event.chunk })
    }

    /// Each with its index.
    pub fn colour_targets(&self) -> impl Iterator<Item = (usize, &Target)> {
        self.state.targets.iter().filter_map(|target| match target.attachment {
            Attachment::Colour(index) => Some((index as usize, target)),
            _ => None,
        })
    }
}
