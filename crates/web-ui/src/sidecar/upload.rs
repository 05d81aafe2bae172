//! Sends a file to the sidecar in pieces, with only a few on their way at a time.

use std::collections::VecDeque;

use rdc_core::Progress;
use rdc_protocol::{CaptureKey, Command, MAX_PIECE_BYTES, Reply};
use web_sys::File;

use super::{Connection, Replies, unexpected};
use crate::{prelude::*, worker::read_file};

const PIECES_IN_FLIGHT: usize = 8;

/// Goes on from where the upload that `key` names has got to, and keeps the upload's name there.
pub async fn upload(
    connection: &Connection,
    file: &File,
    key: Signal<Option<CaptureKey>>,
    progress: Signal<Option<Progress>>,
) -> Result<CaptureKey> {
    let total = file.size() as u64;
    let begin = Command::Upload { size: total, resume: key.get_clone_untracked() };
    let (capture, mut offset) = stored(connection.send(begin, &[])).await?;
    key.set(Some(capture.clone()));
    let mut in_flight = VecDeque::new();
    loop {
        while offset < total && in_flight.len() < PIECES_IN_FLIGHT {
            let end = total.min(offset + MAX_PIECE_BYTES as u64);
            let piece = read_file(file, offset, end - offset).await;
            if piece.is_err() {
                connection.send(Command::Discard { capture: capture.clone() }, &[]).last().await?;
            }
            in_flight.push_back(connection.send(Command::Piece { capture: capture.clone(), offset }, &piece?));
            offset = end;
        }
        let Some(oldest) = in_flight.pop_front() else { return Ok(capture) };
        progress.set(Some(Progress { done: stored(oldest).await?.1, total }));
    }
}

async fn stored(replies: Replies) -> Result<(CaptureKey, u64)> {
    match replies.last().await?.0 {
        Reply::Stored { capture, size } => Ok((capture, size)),
        other => Err(unexpected(&other)),
    }
}
