//! A notebook as JSON: the file that people export, and what a browser stores.

use std::io::Write;

use rdc_core::ResourceId;
use rdc_protocol::{Aspect, Subresource};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{Note, Notebook, Pixel, Subject};
use crate::{
    share::{counted, decode, excerpt},
    text::{PrintableJson, bytes, count},
    viewpoint::EventIdentity,
};

const VERSION: u32 = 1;
/// The member that every file of notes has.
const KEY: &str = "\"rdscope_notes\"";
/// Both are more than a browser can store.
pub const MOST_BYTES: u64 = 32 << 20;
const MOST_NOTES: usize = 100_000;
const FINGERPRINT_DIGITS: usize = 16;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("this is no file of notes: it has no {KEY}")]
    NotNotes,
    #[error("a newer rdscope wrote these notes, in format {0}. This one reads formats up to {VERSION}: update it")]
    Newer(u32),
    #[error("a file of notes holds at most {} and {} notes", bytes(MOST_BYTES), count(MOST_NOTES as u64))]
    TooLarge,
    #[error("the notes are damaged: {0}")]
    Damaged(String),
}

/// All that could be read of a file.
#[derive(Debug)]
#[non_exhaustive]
pub struct Read {
    pub notebook: Notebook,
    /// How many notes could not be read, and why the first could not.
    pub shortfall: Option<String>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Version {
    rdscope_notes: u32,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct File {
    capture: String,
    capture_name: Option<String>,
    /// Each is read by itself, so that a fault costs only its own note.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<Entry>"))]
    notes: Vec<Value>,
}

/// A misspelt member would lose its text in silence, so none is passed over.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct Entry {
    #[serde(skip_serializing_if = "Option::is_none")]
    event: Option<String>,
    /// As text, because many tools round a number of 64 bits.
    #[serde(skip_serializing_if = "Option::is_none")]
    resource: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pixel: Option<PixelEntry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bookmark: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct PixelEntry {
    x: u32,
    y: u32,
    #[serde(default)]
    mip: u32,
    #[serde(default)]
    layer: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    sample: Option<u32>,
    #[serde(default)]
    aspect: Aspect,
}

/// The JSON Schema of the file.
#[cfg(feature = "schema")]
pub fn schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({"allOf": [generator.subschema_for::<Version>(), generator.subschema_for::<File>()]})
}

impl Notebook {
    /// The text of its file, with a line for each note.
    pub fn json(&self) -> String {
        let mut json = Vec::new();
        self.write(&mut PrintableJson(&mut json)).expect("memory takes every write");
        String::from_utf8(json).expect("JSON is UTF-8")
    }

    fn write(&self, out: &mut impl Write) -> std::io::Result<()> {
        write!(out, "{{{KEY}:{VERSION},\"capture\":{},", json!(self.capture))?;
        if let Some(name) = &self.capture_name {
            write!(out, "\"capture_name\":{},", json!(name))?;
        }
        write!(out, "\"notes\":[")?;
        for (index, (&subject, note)) in self.notes.iter().enumerate() {
            writeln!(out, "{}", if index == 0 { "" } else { "," })?;
            serde_json::to_writer(&mut *out, &Entry::of(subject, note))?;
        }
        writeln!(out, "\n]}}")
    }

    /// The notes in a file, where they can stand among other text, in a Markdown fence or in quoted mail.
    pub fn read(file: &[u8]) -> Result<Read, Error> {
        let text = decode(file);
        if !text.characters.contains(KEY) {
            return Err(Error::NotNotes);
        }
        if file.len() as u64 > MOST_BYTES {
            return Err(Error::TooLarge);
        }
        let json = excerpt(&text.characters, KEY);
        if !text.is_exact && json.contains(char::REPLACEMENT_CHARACTER) {
            return Err(Error::Damaged("they are not UTF-8 text".into()));
        }
        match parse::<Version>(&json)?.rdscope_notes {
            ..=VERSION => parse::<File>(&json)?.read(),
            newer => Err(Error::Newer(newer)),
        }
    }
}

/// Whatever follows the notes is passed over.
fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Error> {
    T::deserialize(&mut serde_json::Deserializer::from_str(text))
        .map_err(|error| Error::Damaged(if error.is_eof() { "they were cut short".into() } else { error.to_string() }))
}

impl File {
    fn read(self) -> Result<Read, Error> {
        if self.notes.len() > MOST_NOTES {
            return Err(Error::TooLarge);
        }
        let capture = self.capture.trim().to_ascii_lowercase();
        if capture.len() != FINGERPRINT_DIGITS || !capture.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            return Err(Error::Damaged(format!("\"capture\" is not a fingerprint of {FINGERPRINT_DIGITS} hex digits")));
        }
        let mut notebook = Notebook { capture, capture_name: self.capture_name, ..Notebook::default() };
        let mut faults = Vec::new();
        for (number, entry) in (1..).zip(self.notes) {
            match Entry::deserialize(entry).map_err(|error| error.to_string()).and_then(Entry::read) {
                Ok((subject, note)) if !note.is_empty() => notebook.notes.entry(subject).or_default().merge(&note),
                Ok(_) => (),
                Err(cause) => faults.push(format!("note {number}: {cause}")),
            }
        }
        let unread = counted(faults.len(), "note", "notes");
        Ok(Read { notebook, shortfall: faults.first().map(|first| format!("{unread} cannot be read ({first})")) })
    }
}

impl Entry {
    fn of(subject: Subject, note: &Note) -> Self {
        let pixel = |Pixel { image, x, y }| PixelEntry {
            x,
            y,
            mip: image.mip,
            layer: image.layer,
            sample: image.sample,
            aspect: image.aspect,
        };
        Self {
            event: subject.event().map(String::from),
            resource: subject.resource().map(|id| id.to_string()),
            pixel: subject.pixel().map(pixel),
            bookmark: note.is_bookmark.then_some(true),
            name: (!note.name.is_empty()).then(|| note.name.clone()),
            text: (!note.text.is_empty()).then(|| note.text.clone()),
        }
    }

    fn read(self) -> Result<(Subject, Note), String> {
        let event = self.event.map(|text| text.trim().parse::<EventIdentity>()).transpose();
        let event = event.map_err(|_| "\"event\" is not of the form CHUNK.RUN.STEP")?;
        let resource = self.resource.map(|text| text.trim().parse().map(ResourceId)).transpose();
        let resource = resource.map_err(|_| "\"resource\" is not an ID")?;
        let subject = match (event, resource, self.pixel) {
            (Some(event), None, None) => Subject::Event(event),
            (None, Some(resource), None) => Subject::Resource(resource),
            (Some(event), Some(resource), Some(PixelEntry { x, y, mip, layer, sample, aspect })) => {
                Subject::Pixel(event, Pixel { image: Subresource { resource, mip, layer, sample, aspect }, x, y })
            }
            _ => return Err("it needs an \"event\", a \"resource\", or both and a \"pixel\"".into()),
        };
        let note = Note {
            is_bookmark: self.bookmark.unwrap_or_default(),
            name: self.name.unwrap_or_default(),
            text: self.text.unwrap_or_default(),
        };
        Ok((subject, note))
    }
}
