//! What a capture holds beside its calls: what people added in RenderDoc, and what helps to debug the program.
//!
//! Each is read when it is asked for, and a section that is missing gives an empty answer.

mod annotations;
mod modules;

use std::{collections::BTreeMap, ops::Range};

pub use annotations::{Annotation, command_annotation, object_annotations};
pub use modules::Modules;
use rdc_core::{
    Capture, Chunk, Container, ResourceId,
    container::SectionKind,
    fields::{Field, Shape, Value, Visitor},
    frame::{Eid, Frame, Part},
    resources::Resources,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("the section of {0} cannot be read: {1}")]
    Unreadable(&'static str, rdc_core::Error),
    #[error("the section of {0} is not as RenderDoc writes it: {1}")]
    Malformed(&'static str, String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Bookmark {
    #[serde(alias = "eventId")]
    pub eid: Eid,
    pub text: String,
}

pub fn bookmarks(container: &Container) -> Result<Vec<Bookmark>, Error> {
    let mut root: BTreeMap<String, Vec<Bookmark>> = json(container, SectionKind::BOOKMARKS, "bookmarks")?;
    Ok(root.remove("Bookmarks").unwrap_or_default())
}

/// By title. RenderDoc's own notes are `comments`.
pub fn notes(container: &Container) -> Result<BTreeMap<String, String>, Error> {
    json(container, SectionKind::NOTES, "notes")
}

/// The names that someone gave to resources in RenderDoc.
pub fn renames(container: &Container) -> Result<Vec<(ResourceId, String)>, Error> {
    let mut root: BTreeMap<String, BTreeMap<String, String>> = json(container, SectionKind::RENAMES, "resource names")?;
    let id = |key: String| key.strip_prefix("ResourceId::")?.parse().ok().map(ResourceId);
    Ok(root
        .remove("CustomResourceNames")
        .into_iter()
        .flatten()
        .filter_map(|(key, name)| Some((id(key)?, name)))
        .collect())
}

/// The capture's resources under the names that RenderDoc would show, [`renames`] included.
pub fn named_resources(capture: &Capture) -> Resources {
    let mut resources = Resources::scan(capture);
    for (id, name) in renames(capture.container()).unwrap_or_default() {
        resources.rename(id, name);
    }
    resources
}

/// RenderDoc's own log of the run.
pub fn log(container: &Container) -> Result<String, Error> {
    Ok(String::from_utf8_lossy(&contents(container, SectionKind::LOG, "the log")?.unwrap_or_default()).into_owned())
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Thumbnail {
    /// `image/png` or `image/jpeg`.
    pub media_type: String,
    pub bytes: Vec<u8>,
}

/// The lossless thumbnail if there is one that a browser can show, otherwise the header's.
pub fn thumbnail(container: &Container) -> Option<Thumbnail> {
    let extended = || {
        let section = contents(container, SectionKind::EXTENDED_THUMBNAIL, "the thumbnail").ok()??;
        let media_type = match section.get(8..12)? {
            [1, 0, 0, 0] => "image/png",
            [2, 0, 0, 0] => "image/jpeg",
            _ => return None,
        };
        Some(Thumbnail { media_type: media_type.into(), bytes: section[12..].to_vec() })
    };
    extended().or_else(|| Some(Thumbnail { media_type: "image/jpeg".into(), bytes: container.thumbnail().ok()?? }))
}

/// The extension of a file with a [`Thumbnail`] of this type.
pub fn thumbnail_extension(media_type: &str) -> &'static str {
    if media_type == "image/png" { "png" } else { "jpg" }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct EmbeddedFile {
    pub name: String,
    pub size: u64,
}

/// The DLLs and other files that travel in the capture. They are only ever listed.
pub fn embedded_files(container: &Container) -> Result<Vec<EmbeddedFile>, Error> {
    const WHAT: &str = "embedded files";
    let libraries = [(SectionKind::D3D12_CORE, "D3D12Core.dll"), (SectionKind::D3D12_SDK_LAYERS, "d3d12SDKLayers.dll")];
    let library =
        |(kind, name): (_, &str)| Some(EmbeddedFile { name: name.into(), size: container.section(kind)?.decoded_size });
    let mut files: Vec<_> = libraries.into_iter().filter_map(library).collect();

    // After a count, each file is a name and its data, both with their length first.
    let section = contents(container, SectionKind::EMBEDDED_FILES, WHAT)?.unwrap_or_default();
    let (count, mut rest) = section.split_first_chunk().unwrap_or((&[0; 4], &[]));
    let mut counted = || {
        let length = u32::from_le_bytes(rest.split_off(..4)?.try_into().ok()?);
        rest.split_off(..length as usize)
    };
    for _ in 0..i32::from_le_bytes(*count).min(rdc_core::limits::ARCHIVE_ENTRIES as i32) {
        let (name, data) = counted().zip(counted()).ok_or_else(|| Error::Malformed(WHAT, "it ends early".into()))?;
        files.push(EmbeddedFile { name: String::from_utf8_lossy(name).into_owned(), size: data.len() as u64 });
    }
    Ok(files)
}

/// What the API's debug layer said about a call while it was captured.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct DebugMessage {
    pub severity: String,
    pub category: String,
    pub text: String,
    /// `severity` as the capture numbers it.
    #[serde(skip)]
    pub(crate) level: u32,
}

/// Those of the whole frame. RenderDoc saves them with actions, each for the calls since the action before.
pub fn frame_messages(capture: &Capture, frame: &Frame) -> impl Iterator<Item = (Eid, DebugMessage)> {
    messages_in(capture, frame, 1..Eid::MAX)
}

/// Those of some events.
pub fn messages_in(capture: &Capture, frame: &Frame, events: Range<Eid>) -> impl Iterator<Item = (Eid, DebugMessage)> {
    let calls = (events.start.max(1)..events.end)
        .map_while(|eid| Some((eid, frame.event(eid)?)))
        .filter(|(_, event)| matches!(event.part, Part::Call | Part::Batch(0) | Part::Arguments(0)));
    calls.flat_map(|(eid, event)| {
        debug_messages(&capture.chunk(event.chunk)).into_iter().map(move |message| (eid, message))
    })
}

pub fn debug_messages(chunk: &Chunk) -> Vec<DebugMessage> {
    struct Collector(Vec<DebugMessage>, bool);

    impl Visitor for Collector {
        fn enter(&mut self, field: &Field, shape: Shape) -> bool {
            self.1 = field.type_name == "DebugMessage";
            self.0.extend((self.1 && shape == Shape::Struct).then(DebugMessage::default));
            self.1
        }

        fn value(&mut self, field: &Field, value: Value, _: Range<u64>) {
            match (self.0.last_mut().filter(|_| self.1), field.name, value) {
                (Some(message), "severity", Value::Enum(value, names)) => {
                    message.severity = names.spell(value).to_string();
                    message.level = value as u32;
                }
                (Some(message), "category", Value::Enum(value, names)) => {
                    message.category = names.spell(value).to_string()
                }
                (Some(message), "description", Value::String(text)) => message.text = text.unwrap_or_default(),
                _ => {}
            }
        }

        fn leave(&mut self, _: &Field, _: Shape, _: Range<u64>) {
            self.1 = false;
        }
    }

    let mut collector = Collector(Vec::new(), false);
    _ = chunk.walk(&mut collector);
    collector.0
}

fn contents(container: &Container, kind: SectionKind, what: &'static str) -> Result<Option<Vec<u8>>, Error> {
    container
        .section(kind)
        .map(|section| container.contents(section))
        .transpose()
        .map_err(|error| Error::Unreadable(what, error))
}

fn json<T: DeserializeOwned + Default>(
    container: &Container,
    kind: SectionKind,
    what: &'static str,
) -> Result<T, Error> {
    let Some(bytes) = contents(container, kind, what)? else { return Ok(T::default()) };
    serde_json::from_slice(&bytes).map_err(|error| Error::Malformed(what, error.to_string()))
}
