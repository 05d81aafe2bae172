//! Where the subjects of notes are in a capture, as its events are numbered now.

use rdc_core::{
    Capture,
    frame::{Eid, Frame},
    resources::Resources,
};
use serde::{Deserialize, Serialize};

use super::Subject;
use crate::{
    events,
    text::printable,
    viewpoint::{EventIdentity, FoundEvent},
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Located {
    pub subject: Subject,
    /// `None` for a resource, and for a call that the frame lacks.
    pub event: Option<LocatedEvent>,
    /// The capture's own name for the resource, or for the pixel's texture.
    pub resource_name: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct LocatedEvent {
    pub eid: Eid,
    /// If not, the event is a draw that only replay knows of, and this is the call that makes it.
    pub is_exact: bool,
    /// Replay may raise its ID.
    pub is_provisional: bool,
    pub name: String,
    /// The outermost first.
    pub markers: Vec<String>,
}

/// In the frame's order, with resources last.
pub fn locate(capture: &Capture, frame: &Frame, resources: &Resources, subjects: &[Subject]) -> Vec<Located> {
    let found = EventIdentity::find_each(subjects.iter().filter_map(|subject| subject.event()), frame);
    let describe = |&FoundEvent { eid, is_exact }: &FoundEvent| LocatedEvent {
        eid,
        is_exact,
        is_provisional: frame.provisional_after().is_some_and(|call| eid > call),
        name: events::name(capture, frame, eid).unwrap_or_default().into_owned(),
        markers: frame.markers(eid).into_iter().map(String::from).collect(),
    };
    let place = |&subject: &Subject| Located {
        subject,
        event: subject.event().and_then(|identity| found.get(&identity)).map(describe),
        resource_name: subject.resource().map(|id| resources.name(id).into_owned()),
    };
    let mut located: Vec<_> = subjects.iter().map(place).collect();
    located.sort_by_key(|it| (it.eid().unwrap_or(Eid::MAX), it.subject));
    located
}

impl Located {
    pub fn eid(&self) -> Option<Eid> {
        self.event.as_ref().map(|event| event.eid)
    }

    /// The call's name, the resource's, or the pixel's place. It is printable.
    pub fn title(&self) -> String {
        let resource = printable(self.resource_name.as_deref().unwrap_or_default());
        match (self.subject, &self.event) {
            (Subject::Pixel(_, pixel), _) => format!("Pixel {pixel} of {resource}"),
            (Subject::Resource(_), _) => resource.to_string(),
            (Subject::Event(_), Some(event)) => printable(&event.name).to_string(),
            (Subject::Event(identity), None) => format!("Call {identity}"),
        }
    }

    /// Why its event is not quite the one that the note is on.
    pub fn caveat(&self) -> Option<&'static str> {
        match &self.event {
            Some(event) if !event.is_exact => Some("On one of this call's draws, which only replay knows of."),
            None if self.subject.event().is_some() => Some("The frame does not have this call."),
            _ => None,
        }
    }
}

impl LocatedEvent {
    /// `120`, or `≥120` while it is provisional.
    pub fn number(&self) -> String {
        format!("{}{}", if self.is_provisional { "≥" } else { "" }, self.eid)
    }

    /// Its markers on one printable line.
    pub fn path(&self) -> String {
        printable(&self.markers.join(" › ")).to_string()
    }
}
