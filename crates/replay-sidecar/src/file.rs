//! A capture on disk, opened for reading only, and watched for changes.

use std::{
    cell::{Cell, RefCell},
    fs::{File, Metadata},
    io::{self, BufReader, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
    time::SystemTime,
};

use rdc_core::{Source, SourceError};

/// A block of a flat image is a few hundred bytes, and its size is read first.
const BUFFER_BYTES: usize = 32 << 10;

pub struct DiskFile {
    reader: RefCell<BufReader<Watched>>,
    /// Where the last read ended, unless it failed. Asking the reader would be a system call.
    position: Cell<Option<u64>>,
}

impl DiskFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        plain_metadata(path)?;
        Self::new(File::open(path)?)
    }

    pub fn new(file: File) -> io::Result<Self> {
        let watched = Watched { stamp: Stamp::of(&file.metadata()?), file };
        Ok(Self { reader: BufReader::with_capacity(BUFFER_BYTES, watched).into(), position: Cell::new(None) })
    }

    fn read(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let mut reader = self.reader.borrow_mut();
        match self.position.take() {
            Some(position) => reader.seek_relative(offset.wrapping_sub(position).cast_signed())?,
            None => _ = reader.seek(SeekFrom::Start(offset))?,
        }
        reader.read_exact(buffer)?;
        self.position.set(Some(offset + buffer.len() as u64));
        Ok(())
    }
}

impl Source for DiskFile {
    fn size(&self) -> u64 {
        self.reader.borrow().get_ref().stamp.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<(), SourceError> {
        self.read(offset, buffer).map_err(|error| SourceError(error.to_string()))
    }
}

/// A file whose reads fail once it has changed.
struct Watched {
    file: File,
    stamp: Stamp,
}

impl Read for Watched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let outcome = self.file.read(buffer);
        self.stamp.check(&self.file.metadata()?).and(outcome)
    }
}

impl Seek for Watched {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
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
        Ok(Self { stamp: Stamp::of(&plain_metadata(path)?), path: path.into() })
    }

    pub fn size(&self) -> u64 {
        self.stamp.size
    }

    /// Fails if the file is no longer what it was.
    pub fn check(&self) -> io::Result<()> {
        self.stamp.check(&self.path.metadata()?)
    }
}

/// It comes before any opening, which for a pipe would wait for a writer.
fn plain_metadata(path: &Path) -> io::Result<Metadata> {
    let metadata = path.metadata()?;
    if metadata.is_dir() {
        return Err(io::Error::other("it is a folder"));
    }
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a plain file, but a pipe or a device. Save its contents to a file"));
    }
    Ok(metadata)
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Stamp {
    size: u64,
    modified: Option<SystemTime>,
    /// A file that is moved into another's place can have the same size and time. Windows has file IDs too, but
    /// promises them only while a file is open.
    #[cfg(unix)]
    inode: u64,
}

impl Stamp {
    fn of(metadata: &Metadata) -> Self {
        Self {
            size: metadata.len(),
            modified: metadata.modified().ok(),
            #[cfg(unix)]
            inode: std::os::unix::fs::MetadataExt::ino(metadata),
        }
    }

    fn check(self, now: &Metadata) -> io::Result<()> {
        if Self::of(now) == self { Ok(()) } else { Err(io::Error::other("it changed on disk while it was open")) }
    }
}
