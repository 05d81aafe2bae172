//! The pipeline's state as people read it: named rows in sections, with what changed since the previous action.

mod bindings;
mod readers;
mod rows;
mod settings;
mod uses;

use std::collections::BTreeMap;

use rdc_core::{
    Capture, ResourceId,
    contents::Contents,
    frame::{Eid, Frame, Kind},
    resources::Resources,
    state::{Class, Origin, State, States},
};
use serde::{Deserialize, Serialize};

pub use self::{readers::Readers, rows::topology_name, uses::usage};
use crate::{events, shader::Library};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    pub eid: Eid,
    pub name: String,
    /// The previous draw, or the previous dispatch if this is the state for compute.
    pub compared_with: Option<Eid>,
    pub sections: Vec<Section>,
    /// What only the GPU knows, or the capture lacks.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Section {
    pub title: String,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Row {
    /// A setting, stage or slot.
    pub name: String,
    /// What the shaders call it.
    pub shader_name: Option<String>,
    /// Of a binding.
    pub class: Option<Class>,
    pub resource: Option<Named>,
    pub value: String,
    /// Such as `offset`, `stride` and `mip`, for programs.
    pub numbers: BTreeMap<String, u64>,
    pub set_by: SetBy,
    pub changed: bool,
    /// If it changed, what it was. `None` if it was not there.
    pub was: Option<String>,
    /// It is bound or set, but has no effect on this action.
    pub unused: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Named {
    pub id: ResourceId,
    pub name: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SetBy {
    /// `None` before the frame.
    pub eid: Option<Eid>,
    pub chunk: u32,
}

impl Row {
    fn new(name: impl Into<String>, value: impl ToString, origin: Origin) -> Self {
        let set_by = SetBy { eid: Some(origin.eid).filter(|&eid| eid > 0), chunk: origin.chunk };
        Self { name: name.into(), value: value.to_string(), set_by, ..Self::default() }
    }

    fn with<const N: usize>(mut self, numbers: [(&str, u64); N]) -> Self {
        self.numbers.extend(numbers.map(|(name, number)| (name.into(), number)));
        self
    }

    /// Its resource and value on one line.
    pub fn text(&self) -> String {
        match &self.resource {
            Some(resource) if self.value.is_empty() => resource.name.clone(),
            Some(resource) => format!("{}: {}", resource.name, self.value),
            None => self.value.clone(),
        }
    }
}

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
        let kind = if state.is_compute { Kind::Dispatch } else { Kind::Draw };
        let earlier = &frame.actions()[..frame.actions().partition_point(|action| action.eid < eid)];
        let compared_with = earlier.iter().rfind(|action| action.kind == kind).map(|action| action.eid);

        let mut sections = self.sections(&state);
        if let Some(before) = compared_with.and_then(|eid| states.at(capture, frame, eid)) {
            mark_changes(&mut sections, &self.sections(&before));
        }
        Some(Report {
            eid,
            name: events::name(capture, frame, eid)?.into(),
            compared_with,
            sections,
            notes: notes(&state),
        })
    }
}

fn mark_changes(sections: &mut [Section], before: &[Section]) {
    let rows = before.iter().flat_map(|section| section.rows.iter().map(|row| ((&section.title, &row.name), row)));
    let mut old = BTreeMap::<_, Vec<_>>::new();
    rows.for_each(|(key, row)| old.entry(key).or_default().push(row));
    for Section { title, rows } in sections {
        for row in rows {
            // Several of GL's uniforms can name one unit.
            let same_slot = old.get(&(&*title, &row.name)).cloned().unwrap_or_default();
            row.changed = !same_slot.iter().any(|old| (&old.resource, &old.value) == (&row.resource, &row.value));
            row.was = same_slot.first().filter(|_| row.changed).map(|old| old.text());
        }
    }
}

fn notes(state: &State) -> Vec<String> {
    let unlisted = "Not every descriptor is listed. Only the GPU knows which ones a bindless shader reads.";
    let undescribed = "The capture does not say which units this program reads, so everything bound is listed.";
    let all =
        [(state.has_unlisted_bindings, unlisted), (state.programs.iter().any(|it| !it.is_described), undescribed)];
    all.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.into()).collect()
}
