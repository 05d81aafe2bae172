//! A capture on disk, opened for reading only, and watched for changes.

use std::{
    fs::{File, Metadata},
    io::{self, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
    time::SystemTime,
};

use rdc_core::{Source, SourceError};

pub struct DiskFile {
    file: File,
    stamp: Stamp,
}

impl DiskFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        let kind = path.metadata()?.file_type();
        if !kind.is_file() {
            return Err(io::Error::other(if kind.is_dir() { "it is a folder" } else { "it is not a plain file" }));
        }
        let file = File::open(path)?;
        Ok(Self { stamp: Stamp::of(&file.metadata()?), file })
    }

    fn read(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let mut file = &self.file;
        let outcome = file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(buffer));
        self.stamp.check(&file.metadata()?).and(outcome)
    }
}

impl Source for DiskFile {
    fn size(&self) -> u64 {
        self.stamp.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<(), SourceError> {
        self.read(offset, buffer).map_err(|error| SourceError(error.to_string()))
    }
}

/// A path, and the state in which its file was first seen.
#[derive(Clone)]
pub struct Pinned {
    pub path: PathBuf,
    stamp: Stamp,
}

impl Pinned {
    pub fn new(path: &Path) -> io::Result<Self> {
        Ok(Self { stamp: Stamp::of(&path.metadata()?), path: path.into() })
    }

    pub fn size(&self) -> u64 {
        self.stamp.size
    }

    /// Fails if the file is no longer what it was.
    pub fn check(&self) -> io::Result<()> {
        self.stamp.check(&self.path.metadata()?)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Stamp {
    size: u64,
    modified: Option<SystemTime>,
}

impl Stamp {
    fn of(metadata: &Metadata) -> Self {
        Self { size: metadata.len(), modified: metadata.modified().ok() }
    }

    fn check(self, now: &Metadata) -> io::Result<()> {
        if Self::of(now) == self { Ok(()) } else { Err(io::Error::other("it changed on disk while it was open")) }
    }
}
