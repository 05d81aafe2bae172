//! Where a capture's bytes come from.

use alloc::{rc::Rc, string::String, vec, vec::Vec};
use core::cell::OnceCell;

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

/// Remembers the first read that failed. Clones share it.
///
/// Readers carry on past damage, so they take a failed read for damage too. Whatever they have found since then is
/// untrue, and so a client [checks](Self::check) this before it gives an answer.
#[derive(Clone, Debug, Default)]
pub struct SourceStatus(Rc<OnceCell<SourceError>>);

impl SourceStatus {
    /// `source`, with its first error kept here. Every later read fails with that error.
    pub fn watch(&self, source: Rc<dyn Source>) -> Rc<dyn Source> {
        Rc::new(Watched { source, status: self.clone() })
    }

    /// Fails if any read has.
    pub fn check(&self) -> Result<(), SourceError> {
        self.0.get().cloned().map_or(Ok(()), Err)
    }
}

struct Watched {
    source: Rc<dyn Source>,
    status: SourceStatus,
}

impl Source for Watched {
    fn size(&self) -> u64 {
        self.source.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<(), SourceError> {
        self.status.check()?;
        self.source.read_at(offset, buffer).map_err(|error| self.status.0.get_or_init(|| error).clone())
    }
}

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
