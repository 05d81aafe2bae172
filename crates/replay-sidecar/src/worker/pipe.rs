//! Messages on a pipe, each with its length before it.

use std::io::{self, Read, Write};

use serde::Serialize;

pub fn send(pipe: &mut impl Write, message: &impl Serialize, data: &[u8]) -> io::Result<()> {
    let head = rdc_protocol::encode(message, &[]);
    pipe.write_all(&[&((head.len() + data.len()) as u64).to_le_bytes(), head.as_slice()].concat())?;
    pipe.write_all(data)?;
    pipe.flush()
}

/// `None` once the other end has gone.
pub fn receive(pipe: &mut impl Read) -> Option<Vec<u8>> {
    let (mut length, mut bytes) = ([0; 8], Vec::new());
    pipe.read_exact(&mut length).ok()?;
    let length = u64::from_le_bytes(length);
    (pipe.take(length).read_to_end(&mut bytes).ok()? as u64 == length).then_some(bytes)
}
