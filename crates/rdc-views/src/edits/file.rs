//! A list of edits as JSON: the file that people save, and what a browser stores.

use std::io::Write;

use rdc_protocol::edits::Edit;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{
    share::{decode, excerpt},
    text::{PrintableJson, bytes, count},
};

const VERSION: u32 = 1;
/// The member that every file of edits has.
const KEY: &str = "\"rdscope_edits\"";
pub const MOST_BYTES: u64 = 16 << 20;
pub const MOST_EDITS: usize = 4096;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("this is no file of edits: it has no {KEY}")]
    NotEdits,
    #[error("a newer rdscope wrote these edits, in format {0}. This one reads formats up to {VERSION}: update it")]
    Newer(u32),
    #[error("a file of edits holds at most {} and {} edits", bytes(MOST_BYTES), count(MOST_EDITS as u64))]
    TooLarge,
    #[error("the edits are damaged: {0}")]
    Damaged(String),
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Version {
    rdscope_edits: u32,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct File {
    /// Each is read by itself, so that a fault names its edit.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<Edit>"))]
    edits: Vec<Value>,
}

/// The JSON Schema of the file.
#[cfg(feature = "schema")]
pub fn schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({"allOf": [generator.subschema_for::<Version>(), generator.subschema_for::<File>()]})
}

/// With a line for each edit.
pub fn to_json(edits: &[Edit]) -> String {
    let mut json = Vec::new();
    write(edits, &mut PrintableJson(&mut json)).expect("memory takes every write");
    String::from_utf8(json).expect("JSON is UTF-8")
}

fn write(edits: &[Edit], out: &mut impl Write) -> std::io::Result<()> {
    write!(out, "{{{KEY}:{VERSION},\"edits\":[")?;
    for (index, edit) in edits.iter().enumerate() {
        writeln!(out, "{}", if index == 0 { "" } else { "," })?;
        serde_json::to_writer(&mut *out, edit)?;
    }
    writeln!(out, "\n]}}")
}

/// The edits in a file, where they can stand among other text. It gives all or none, because a frame with only some of
/// them would pass for the one that was meant.
pub fn from_json(file: &[u8]) -> Result<Vec<Edit>, Error> {
    if file.len() as u64 > MOST_BYTES {
        return Err(Error::TooLarge);
    }
    let text = decode(file);
    if !text.characters.contains(KEY) {
        return Err(Error::NotEdits);
    }
    let json = excerpt(&text.characters, KEY);
    if !text.is_exact && json.contains(char::REPLACEMENT_CHARACTER) {
        return Err(Error::Damaged("they are not UTF-8 text".into()));
    }
    let File { edits } = match parse::<Version>(&json)?.rdscope_edits {
        ..=VERSION => parse(&json)?,
        newer => return Err(Error::Newer(newer)),
    };
    if edits.len() > MOST_EDITS {
        return Err(Error::TooLarge);
    }
    let read = |(number, edit): (usize, Value)| {
        Edit::deserialize(edit).map_err(|error| Error::Damaged(format!("edit {number}: {:.300}", error.to_string())))
    };
    (1..).zip(edits).map(read).collect()
}

/// Whatever follows the edits is passed over.
fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Error> {
    T::deserialize(&mut serde_json::Deserializer::from_str(text))
        .map_err(|error| Error::Damaged(if error.is_eof() { "they were cut short".into() } else { error.to_string() }))
}
