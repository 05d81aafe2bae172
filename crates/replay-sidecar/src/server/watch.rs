//! Follows a shader's file while the user edits it. No request chooses the path.

use std::{fs, io, path::PathBuf, time::Duration};

use rdc_core::{ResourceId, state::Stage};
use rdc_protocol::{
    Failure, Reply, Response,
    edits::{self, Source},
};
use rdc_views::edits::extension_of;
use tokio::sync::{mpsc::Sender, oneshot};

use super::folder::Folder;
use crate::edit_files::{read, source_in};

/// Reading the file this often sees every way in which editors save, on every file system.
const INTERVAL: Duration = Duration::from_millis(100);

pub struct Watch {
    path: PathBuf,
    /// What the client has. `None` for the user's own file, until that has been sent.
    sent: Option<Vec<u8>>,
    _folder: Option<Folder>,
}

impl Watch {
    /// A file that the user named on the command line. It is only read.
    pub fn of_own_file(path: PathBuf) -> Self {
        Self { path, sent: None, _folder: None }
    }

    /// A copy of `source`, in a private folder that goes when the watch ends.
    pub fn of_copy(shader: ResourceId, stage: Stage, source: &Source) -> io::Result<Self> {
        let text = source.text().ok_or_else(|| io::Error::other("a binary has no text to edit"))?;
        let folder = Folder::new()?;
        let path = folder.path().join(format!("shader-{shader}.{}", extension_of(source, stage)));
        fs::write(&path, text)?;
        Ok(Self { path, sent: Some(text.into()), _folder: Some(folder) })
    }

    /// Answers request `id` until `stop` is dropped.
    pub async fn run(mut self, id: u32, outbox: Sender<Vec<u8>>, stop: oneshot::Receiver<()>) {
        // Sending fails only when the connection has gone, which drops `stop` too.
        let send = async |reply| _ = outbox.send(rdc_protocol::encode(&Response { id, reply }, &[])).await;
        let follow = async {
            send(Reply::Edits(edits::Reply::Watching { path: self.path.display().to_string() })).await;
            let mut seen = None;
            loop {
                tokio::time::sleep(INTERVAL).await;
                let now = match read(&self.path) {
                    Ok(bytes) => Some(bytes),
                    // An editor may save by replacing the file.
                    Err(error) if error.kind() == io::ErrorKind::NotFound => None,
                    Err(error) => break format!("{} cannot be read: {error}", self.path.display()),
                };
                // A file that is half written changes again before the next look.
                if let Some(bytes) = now.as_ref().filter(|_| now == seen && now != self.sent) {
                    send(Reply::Edits(edits::Reply::Saved(source_in(&self.path, bytes)))).await;
                    self.sent.clone_from(&now);
                }
                seen = now;
            }
        };
        let last = tokio::select! {
            message = follow => Reply::Failed { cause: Failure::Refused, message },
            _ = stop => Reply::Failed { cause: Failure::Cancelled, message: "cancelled".into() },
        };
        drop(self);
        send(last).await;
    }
}
