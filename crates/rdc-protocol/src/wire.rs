//! A message as bytes: the length of its JSON as a little-endian `u32`, the JSON, then any bulk data.

use serde::{Serialize, de::DeserializeOwned};

/// The most of a capture that one message carries.
pub const MAX_PIECE_BYTES: usize = 1 << 20;
/// The longest list of edits fits, with the images in it.
pub const MAX_REQUEST_BYTES: usize = 17 * MAX_PIECE_BYTES;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Malformed {
    #[error("the message is shorter than its length says")]
    Short,
    #[error("the message is not understood: {0}")]
    Json(#[from] serde_json::Error),
}

pub fn encode(message: &impl Serialize, data: &[u8]) -> Vec<u8> {
    let json = serde_json::to_vec(message).expect("messages have no keys that JSON cannot hold");
    [&(json.len() as u32).to_le_bytes(), json.as_slice(), data].concat()
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<(T, &[u8]), Malformed> {
    let (length, rest) = bytes.split_first_chunk().ok_or(Malformed::Short)?;
    let (json, data) = rest.split_at_checked(u32::from_le_bytes(*length) as usize).ok_or(Malformed::Short)?;
    Ok((serde_json::from_slice(json)?, data))
}
