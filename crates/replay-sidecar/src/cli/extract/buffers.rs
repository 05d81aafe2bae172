//! The file of a buffer's bytes.

use std::io::{self, Write};

use anyhow::Result;
use rdc_core::{contents::Buffer, frame::Eid};
use rdc_protocol::Command;
use rdc_session::queries::saving::contents_at;
use rdc_views::inventory::{PIECE_BYTES, write_buffer, write_buffer_after};

use super::Extraction;
use crate::cli::{replayer::Replayer, saving::Saved};

impl Extraction<'_> {
    pub(super) fn buffer(&mut self, buffer: &Buffer) -> Result<()> {
        let eid = self.eid;
        let capture = self.session.capture();
        let contents = contents_at(self.session, eid);
        let name = self.name(buffer.id).event(eid);
        let saved = match self.replayer.as_deref_mut() {
            Some(replayer) => {
                self.folder.save(name, "bin", |out| write_replayed(replayer, buffer, eid, out).map(|()| Vec::new()))?
            }
            None if eid > 0 => {
                self.folder.save(name, "bin", |out| write_buffer_after(capture, &contents, buffer, eid, out))?
            }
            None if contents.stored(buffer.id).is_empty() => Saved::not_held(),
            None => self
                .folder
                .save(name, "bin", |mut out| write_buffer(capture, &contents, buffer, &mut out).map(|()| Vec::new()))?,
        };
        self.record(buffer.id, "buffer", saved);
        Ok(())
    }
}

fn write_replayed(replayer: &mut Replayer, buffer: &Buffer, eid: Eid, out: &mut dyn Write) -> io::Result<()> {
    (0..buffer.size).step_by(PIECE_BYTES).try_for_each(|offset| {
        let command = Command::Buffer { eid, resource: buffer.id, offset, size: PIECE_BYTES as u64 };
        let (_, bytes) = replayer.get(command).map_err(io::Error::other)?;
        out.write_all(&bytes)
    })
}
