//! Where a capture's bytes come from.

use alloc::{rc::Rc, string::String, vec, vec::Vec};

/// Bytes that can be read at any offset: a file, a browser's `File`, a member of an archive.
pub trait Source {
    /// In bytes. It must not change.
    fn size(&self) -> u64;

    /// Fills all of `buffer`. Callers stay within [`size`](Self::size).
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<(), SourceError>;

    /// The `length` bytes at `offset`, or as many of them as there are.
    fn read_up_to(&self, offset: u64, length: usize) -> Result<Vec<u8>, SourceError> {
        let mut bytes = vec![0; self.size().saturating_sub(offset).min(length as u64) as usize];
        if !bytes.is_empty() {
            self.read_at(offset, &mut bytes)?;
        }
        Ok(bytes)
    }
}

/// Why a [`Source`] failed, in the words of whatever holds the bytes.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the file could not be read: {0}")]
pub struct SourceError(pub String);

impl Source for Vec<u8> {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<(), SourceError> {
        let bytes = usize::try_from(offset).ok().and_then(|start| self.get(start..)?.get(..buffer.len()));
        buffer.copy_from_slice(bytes.ok_or_else(|| SourceError("the read goes past the end".into()))?);
        Ok(())
    }
}

impl<S: Source + ?Sized> Source for Rc<S> {
    fn size(&self) -> u64 {
        (**self).size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<(), SourceError> {
        (**self).read_at(offset, buffer)
    }
}
