//! Events as rows of a list.

use std::{borrow::Cow, ops::Range};

use rdc_core::{
    Capture,
    api::common::MessageSeverity,
    frame::{Eid, Frame, Kind, Part, Work},
};
use serde::{Deserialize, Serialize};

use crate::extras;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Row<'a> {
    pub eid: Eid,
    /// An action's kind, or `call` for any other event.
    pub kind: &'static str,
    pub name: Cow<'a, str>,
    /// The program's regions around it, outermost first.
    pub markers: Vec<&'a str>,
    /// The index of its chunk.
    pub chunk: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vertices: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instances: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub groups: Option<[u32; 3]>,
    /// Its ID may rise, once replay has read a count that only the GPU knows.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub provisional: bool,
}

/// `None` if the frame has no such event.
pub fn row<'a>(capture: &Capture, frame: &'a Frame, eid: Eid) -> Option<Row<'a>> {
    let action = frame.action(eid);
    let work = action.map_or(Work::None, |action| action.work);
    let draw = if let Work::Draw(draw) = work { Some(draw) } else { None };
    Some(Row {
        eid,
        kind: action.map_or("call", |action| action.kind.name()),
        name: name(capture, frame, eid)?,
        markers: frame.markers(eid),
        chunk: frame.event(eid)?.chunk,
        vertices: draw.map(|draw| draw.vertices),
        instances: draw.map(|draw| draw.instances),
        groups: if let Work::Groups(groups) = work { Some(groups) } else { None },
        provisional: frame.provisional_after().is_some_and(|first| eid > first),
    })
}

/// A marker's text, or the API's name for the call.
pub fn name<'a>(capture: &Capture, frame: &'a Frame, eid: Eid) -> Option<Cow<'a, str>> {
    let (event, action) = (frame.event(eid)?, frame.action(eid));
    if let Some(label) = action.and_then(|action| action.label.as_deref()) {
        return Some(label.into());
    }
    let call = capture.api().chunk_name(capture.chunk_ids()[event.chunk as usize]);
    Some(match event.part {
        Part::Call | Part::Batch(0) => call,
        Part::Batch(index) | Part::Draw(index) => format!("{call}[{index}]").into(),
        Part::Arguments(_) => format!("{call} arguments").into(),
        Part::Begin => "Begin command buffer".into(),
        Part::End => "End command buffer".into(),
        Part::Close if action.is_some_and(|action| action.kind == Kind::Pop) => format!("{call} end").into(),
        Part::Close => call,
    })
}

/// An error or a warning that the API gave while the frame was captured.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ApiProblem {
    pub eid: Eid,
    pub is_error: bool,
    pub text: String,
}

/// The debug messages of some events, in order, but for those that only inform.
pub fn api_problems(capture: &Capture, frame: &Frame, events: Range<Eid>) -> impl Iterator<Item = ApiProblem> {
    extras::messages_in(capture, frame, events).filter_map(|(eid, message)| {
        let severity = MessageSeverity(message.level);
        let is_error = severity == MessageSeverity::High;
        (severity != MessageSeverity::Info).then_some(ApiProblem { eid, is_error, text: message.text })
    })
}
