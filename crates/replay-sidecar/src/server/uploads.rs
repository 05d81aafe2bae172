//! Captures that pages have sent, in a private temporary folder. Each is deleted when its last user lets go of it.

use std::{
    collections::HashMap,
    io::Write,
    path::Path,
    sync::{Arc, Mutex, Weak},
};

use anyhow::{Context, Result, ensure};
use rdc_protocol::CaptureKey;
use rdc_views::text::bytes;
use tempfile::NamedTempFile;

use super::{access, folder::Folder, lock};

pub struct Uploads {
    limit: u64,
    live: Mutex<HashMap<CaptureKey, Weak<Upload>>>,
}

pub struct Upload {
    pub key: CaptureKey,
    pub size: u64,
    stored: Mutex<u64>,
    file: NamedTempFile,
    _folder: Arc<Folder>,
}

impl Uploads {
    pub fn new(limit: u64) -> Self {
        Folder::remove_abandoned();
        Self { limit, live: Mutex::default() }
    }

    pub fn find(&self, key: &CaptureKey) -> Option<Arc<Upload>> {
        lock(&self.live).get(key)?.upgrade()
    }

    /// Frees the space of an unfinished upload at once, though a broken connection may still hold it for resuming.
    pub fn discard(&self, key: &CaptureKey) {
        if let Some(upload) = self.find(key).filter(|upload| upload.stored() < upload.size) {
            lock(&self.live).remove(key);
            // If this fails, the space is freed when the file is deleted.
            _ = upload.file.as_file().set_len(0);
        }
    }

    pub fn begin(&self, size: u64) -> Result<Arc<Upload>> {
        let mut live = lock(&self.live);
        live.retain(|_, upload| upload.strong_count() > 0);
        let others: Vec<_> = live.values().filter_map(Weak::upgrade).collect();
        let room = self.limit - others.iter().map(|upload| upload.size).sum::<u64>();
        ensure!(
            size <= room,
            "the capture has {}, and the sidecar has room for {}. Start it with the capture's path, or raise --upload-limit",
            bytes(size),
            bytes(room)
        );

        let cannot_store = || format!("the sidecar cannot store the capture in {}", std::env::temp_dir().display());
        let folder = match others.first() {
            Some(other) => other._folder.clone(),
            None => Arc::new(Folder::new().with_context(cannot_store)?),
        };
        let file = NamedTempFile::new_in(folder.path()).with_context(cannot_store)?;
        let upload =
            Arc::new(Upload { key: CaptureKey(access::secret()?), size, stored: Mutex::new(0), file, _folder: folder });
        live.insert(upload.key.clone(), Arc::downgrade(&upload));
        Ok(upload)
    }
}

impl Upload {
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    pub fn stored(&self) -> u64 {
        *lock(&self.stored)
    }

    /// Fails unless `piece` is the one that comes next.
    pub fn require_next(&self, offset: u64, piece: &[u8]) -> Result<()> {
        let stored = self.stored();
        ensure!(offset == stored, "the piece is for byte {offset}, but the upload has got to byte {stored}");
        ensure!(
            piece.len() as u64 <= self.size - offset,
            "the piece goes past the {} bytes that were announced",
            self.size
        );
        Ok(())
    }

    /// After a failure, the upload must be discarded.
    pub fn append(&self, piece: &[u8]) -> Result<()> {
        let written = self.file.as_file().write_all(piece);
        written
            .context("the sidecar cannot store the capture. Free some space, or start it with the capture's path")?;
        *lock(&self.stored) += piece.len() as u64;
        Ok(())
    }
}
