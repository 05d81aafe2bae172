//! The file that the sidecar was started with. It can be replaced on disk, as by capturing again.

use std::{
    path::{Path, PathBuf},
    sync::Mutex,
};

use anyhow::Result;
use rdc_protocol::{CaptureKey, Served};

use super::{access, lock};
use crate::file::Pinned;

pub struct ServedFile {
    path: PathBuf,
    /// Each state in which the file has been seen, the latest last. There is always one.
    versions: Mutex<Vec<Version>>,
}

/// Each has a key of its own, so a page that shows one is never given the replay of another.
#[derive(Clone)]
pub struct Version {
    pub served: Served,
    pub file: Pinned,
}

impl ServedFile {
    pub fn new(path: PathBuf) -> Result<Self> {
        let first = Version::of(Pinned::new(&path)?)?;
        Ok(Self { path, versions: Mutex::new(vec![first]) })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file as it is now. If it has gone, this is its last version, whose use fails with the cause.
    pub fn latest(&self) -> Result<Version> {
        let mut versions = lock(&self.versions);
        let last = versions.last().expect("there is always one").clone();
        match last.file.check().err().and_then(|_| Pinned::new(&self.path).ok()) {
            Some(replacement) => Ok(versions.push_mut(Version::of(replacement)?).clone()),
            None => Ok(last),
        }
    }

    pub fn find(&self, key: &CaptureKey) -> Option<Pinned> {
        lock(&self.versions).iter().find(|version| version.served.capture == *key).map(|version| version.file.clone())
    }
}

impl Version {
    fn of(file: Pinned) -> Result<Self> {
        let name = file.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { served: Served { capture: CaptureKey(access::secret()?), name, size: file.size() }, file })
    }
}
