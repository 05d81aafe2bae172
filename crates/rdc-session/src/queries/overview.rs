//! The capture at a glance: where it comes from, what is wrong with it, and what people and programs added to it.

use std::collections::BTreeMap;

use rdc_core::{Container, frame::Eid};
use rdc_views::{
    extras::{self, Annotation, DebugMessage, EmbeddedFile},
    findings,
    overview::{Inside, Outside},
};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::Named;
use crate::{Query, Result, Session};

/// A capture within both limits is checked whole without being asked.
const SMALL_CHUNKS: u32 = 100_000;
const SMALL_BYTES: u64 = 128 << 20;
/// Of a longer log, only the end is given.
const LOG_BYTES: usize = 256 << 10;

/// What a capture's header tells, before its frame has been read.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Header {
    pub outside: Outside,
    pub thumbnail: Option<Thumbnail>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Thumbnail {
    pub media_type: String,
    #[cfg_attr(feature = "schema", schemars(with = "Vec<u8>"))]
    pub bytes: ByteBuf,
}

impl Header {
    pub fn of(container: &Container) -> Self {
        let thumbnail = extras::thumbnail(container)
            .map(|image| Thumbnail { media_type: image.media_type, bytes: image.bytes.into() });
        Self { outside: Outside::of(container), thumbnail }
    }
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Describe;

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Overview {
    pub header: Header,
    pub inside: Inside,
    /// If this is set, the counts of events and draws are provisional.
    pub provisional_after: Option<Eid>,
}

impl Query for Describe {
    const NAME: &str = "overview.describe";
    type Answer = Overview;

    fn answer(self, session: &Session) -> Result<Overview> {
        Ok(Overview {
            header: Header::of(session.capture().container()),
            inside: Inside::clone(&session.inside()),
            provisional_after: session.provisional_after(),
        })
    }
}

/// What is damaged or not understood, and what the API's debug layer said.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Check {
    /// Decode every chunk, even of a large capture.
    pub is_demanded: bool,
}

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Checked {
    /// If this is false, the findings are only those of opening the capture, and there are no messages.
    pub is_complete: bool,
    pub findings: Vec<findings::Row>,
    pub messages: Vec<EventMessage>,
}

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct EventMessage {
    pub eid: Eid,
    pub message: DebugMessage,
}

impl Query for Check {
    const NAME: &str = "overview.check";
    type Answer = Checked;

    fn answer(self, session: &Session) -> Result<Checked> {
        let capture = session.capture();
        let is_small = capture.chunk_count() <= SMALL_CHUNKS && capture.stream_size() <= SMALL_BYTES;
        if self.is_demanded || is_small {
            return Ok(Checked { is_complete: true, findings: session.verify()?, messages: session.debug_messages() });
        }
        let found = [&capture.findings(), session.frame().findings()].concat();
        let findings = found.iter().map(|finding| findings::row(capture, finding)).collect();
        Ok(Checked { is_complete: false, findings, messages: Vec::new() })
    }
}

impl Session {
    /// Decodes every block and every field, and gives all that is damaged or not understood.
    pub fn verify(&self) -> Result<Vec<findings::Row>> {
        let found = self.capture().verify(&mut |progress| self.report(progress))?;
        Ok(found.iter().map(|finding| findings::row(self.capture(), finding)).collect())
    }

    /// What the API's debug layer said during the frame.
    pub fn debug_messages(&self) -> Vec<EventMessage> {
        let messages = extras::frame_messages(self.capture(), self.frame());
        messages.map(|(eid, message)| EventMessage { eid, message }).collect()
    }
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ReadExtras;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Extras {
    /// By title. None is empty.
    pub notes: BTreeMap<String, String>,
    pub bookmarks: Vec<Bookmark>,
    pub annotations: Vec<Annotated>,
    pub files: Vec<EmbeddedFile>,
    pub log: String,
    /// The start of the log is left out.
    pub is_log_cut: bool,
    /// Why sections could not be read.
    pub problems: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Bookmark {
    pub eid: Eid,
    pub event_name: String,
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Annotated {
    pub owner: Owner,
    pub annotation: Annotation,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Owner {
    Event(Eid),
    Resource(Named),
}

impl Query for ReadExtras {
    const NAME: &str = "overview.extras";
    type Answer = Extras;

    fn answer(self, session: &Session) -> Result<Extras> {
        Ok(Extras::clone(&session.cached(|| Extras::read(session))))
    }
}

impl Extras {
    fn read(session: &Session) -> Self {
        let container = session.capture().container();
        let mut problems = Vec::new();
        let bookmarks = or_note(extras::bookmarks(container), &mut problems);
        let log = or_note(extras::log(container), &mut problems);
        let mut notes = or_note(extras::notes(container), &mut problems);
        let files = or_note(extras::embedded_files(container), &mut problems);

        notes.retain(|_, note| !note.is_empty());
        let log_start = log.ceil_char_boundary(log.len().saturating_sub(LOG_BYTES));
        let named = |mark: extras::Bookmark| Bookmark {
            eid: mark.eid,
            event_name: session.event_name(mark.eid),
            text: mark.text,
        };
        Self {
            notes,
            bookmarks: bookmarks.into_iter().map(named).collect(),
            annotations: annotations(session),
            files,
            log: log[log_start..].into(),
            is_log_cut: log_start > 0,
            problems,
        }
    }
}

/// A damaged section costs only itself.
fn or_note<T: Default>(section: Result<T, extras::Error>, problems: &mut Vec<String>) -> T {
    section.unwrap_or_else(|error| {
        problems.push(error.to_string());
        T::default()
    })
}

/// Those on events, and then those on resources.
fn annotations(session: &Session) -> Vec<Annotated> {
    let capture = session.capture();
    let mut all = Vec::new();
    for (eid, event) in (1..).zip(session.frame().events()) {
        // The chunk's ID is in the index, so only these chunks are read.
        let call = capture.api().chunk_name(capture.chunk_ids()[event.chunk as usize]);
        if call.contains("Annotation")
            && let Some(annotation) = extras::command_annotation(&capture.chunk(event.chunk))
        {
            all.push(Annotated { owner: Owner::Event(eid), annotation });
        }
    }
    for (id, annotations) in extras::object_annotations(capture) {
        let owner = Owner::Resource(Named::of(session, id));
        all.extend(annotations.into_iter().map(|annotation| Annotated { owner: owner.clone(), annotation }));
    }
    all
}
