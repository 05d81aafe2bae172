//! The pipeline's state as people read it: named rows in sections, with what changed since the previous action.

mod bindings;
mod changes;
mod filter;
mod input;
mod needs;
mod notes;
mod objects;
mod readers;
mod report;
mod rows;
mod samplers;
mod settings;
mod uses;
mod views;

use rdc_core::{
    Capture,
    contents::Contents,
    frame::{Eid, Frame, Kind},
    resources::Resources,
    state::{State, States},
};

pub(crate) use self::uses::shader_writes;
pub use self::{
    filter::Filter,
    input::topology_name,
    needs::texture_mismatch,
    objects::ObjectUses,
    readers::Readers,
    report::{Elements, Named, Report, Row, Section, SetBy, Subject, Unlisted},
    uses::usage,
};
pub(crate) use self::{input::components, samplers::affects_sampling, settings::has_effect, views::texture_view};
use crate::{events, shader::Library};

/// What a report is made from. Each is worked out once for a capture.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub capture: &'a Capture,
    pub frame: &'a Frame,
    pub resources: &'a Resources,
    pub contents: &'a Contents,
    pub library: &'a Library,
}

impl Sources<'_> {
    /// `None` if the frame has no such event, or its API is not decoded.
    pub fn report(self, states: &mut States, eid: Eid) -> Option<Report> {
        let Self { capture, frame, .. } = self;
        let state = states.at(capture, frame, eid)?;
        let compared_with = previous_action(frame, &state, eid);

        let is_action = frame.action(eid).is_some_and(|action| action.kind == kind_of_work(&state));
        let mut sections = self.sections(&state, is_action);
        if let Some(before) = compared_with.and_then(|eid| states.at(capture, frame, eid)) {
            changes::mark(&mut sections, &self.sections(&before, true));
        }
        sections.retain(|section| !section.rows.is_empty() || !section.removed.is_empty());
        Some(Report {
            eid,
            name: events::name(capture, frame, eid)?.into(),
            compared_with,
            sections,
            arrays: self.unlisted(&state),
            notes: notes::of(&state),
        })
    }
}

/// The action that the state after `eid` is compared with: the previous draw, or the previous dispatch.
pub fn previous_action(frame: &Frame, state: &State, eid: Eid) -> Option<Eid> {
    let earlier = &frame.actions()[..frame.actions().partition_point(|action| action.eid < eid)];
    earlier.iter().rfind(|action| action.kind == kind_of_work(state)).map(|action| action.eid)
}

fn kind_of_work(state: &State) -> Kind {
    if state.is_compute { Kind::Dispatch } else { Kind::Draw }
}
