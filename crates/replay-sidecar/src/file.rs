//! A capture on disk, opened for reading only.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::Path,
    time::SystemTime,
};

use rdc_core::{Source, SourceError};

pub struct DiskFile {
    file: File,
    stamp: Stamp,
}

/// A file's size and when it was last written.
type Stamp = (u64, Option<SystemTime>);

impl DiskFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        let kind = path.metadata()?.file_type();
        if !kind.is_file() {
            return Err(io::Error::other(if kind.is_dir() { "it is a folder" } else { "it is not a plain file" }));
        }
        let file = File::open(path)?;
        Ok(Self { stamp: stamp(&file)?, file })
    }

    fn read(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let mut file = &self.file;
        let outcome = file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(buffer));
        if stamp(file)? == self.stamp { outcome } else { Err(io::Error::other("it changed while it was open")) }
    }
}

fn stamp(file: &File) -> io::Result<Stamp> {
    file.metadata().map(|metadata| (metadata.len(), metadata.modified().ok()))
}

impl Source for DiskFile {
    fn size(&self) -> u64 {
        self.stamp.0
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<(), SourceError> {
        self.read(offset, buffer).map_err(|error| SourceError(error.to_string()))
    }
}
