//! Messages on a pipe, each with its length before it.

use std::io::{self, Read, Write};

use serde::Serialize;

/// Ample for the largest buffer or image. Any text that is mistaken for a length is far beyond it.
const MOST_BYTES: u64 = 2 * rdc_core::limits::BLOB_BYTES;

pub fn send(pipe: &mut impl Write, message: &impl Serialize, data: &[u8]) -> io::Result<()> {
    let head = rdc_protocol::encode(message, &[]);
    pipe.write_all(&[&((head.len() + data.len()) as u64).to_le_bytes(), head.as_slice()].concat())?;
    pipe.write_all(data)?;
    pipe.flush()
}

/// `None` once the other end has gone. After an error, nothing more can be read.
pub fn receive(pipe: &mut impl Read) -> Option<io::Result<Vec<u8>>> {
    let (mut length, mut bytes) = ([0; 8], Vec::new());
    pipe.read_exact(&mut length).ok()?;
    let length = u64::from_le_bytes(length);
    if length > MOST_BYTES {
        return Some(Err(io::Error::other(format!("a message claims {length} bytes, of at most {MOST_BYTES}"))));
    }
    (pipe.take(length).read_to_end(&mut bytes).ok()? as u64 == length).then_some(Ok(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_in_place_of_a_length_is_refused_before_more_is_read() {
        let mut pipe: &[u8] = b"Warning: a layer speaks";
        assert!(receive(&mut pipe).unwrap().unwrap_err().to_string().starts_with("a message claims"));
        assert_eq!(pipe, b" a layer speaks");
    }
}
