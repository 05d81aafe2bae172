//! Edits as people keep and read them: their file, their descriptions, and the files that they bring in.

mod file;
mod images;
mod sources;
mod words;

#[cfg(feature = "schema")]
pub use self::file::schema;
pub use self::{
    file::{Error, MOST_BYTES, MOST_EDITS, from_json, to_json},
    images::read_image,
    sources::{extension_of, read_source},
    words::{describe, time_change, timing_sentence},
};
