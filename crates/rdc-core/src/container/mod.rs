//! The outside of a capture: a header, then sections back to back. Reading it decompresses nothing, so it is instant.

mod foreign;
mod header;
mod section;

use alloc::{rc::Rc, vec::Vec};

pub use foreign::Foreign;
pub use header::{Driver, Header, MAGIC, Machine, Thumbnail, TimeBase};
use rdc_calls::Blocks;
pub use section::{Codec, Section, SectionKind};

use crate::{Error, Finding, Result, Source, SourceStatus, limits, stream::Stream};

/// A file's header and its list of sections.
#[derive(Clone)]
pub struct Container {
    source: Rc<dyn Source>,
    status: SourceStatus,
    /// The writer, the API and the thumbnail.
    pub header: Header,
    /// In the file's order.
    pub sections: Vec<Section>,
    /// What is wrong with the header or the list. Those of the frame are the [`Capture`](crate::Capture)'s.
    pub findings: Vec<Finding>,
}

impl Container {
    /// Decompresses nothing, so it is quick at any size.
    pub fn read(source: impl Source + 'static) -> Result<Self> {
        let status = SourceStatus::default();
        let source = status.watch(Rc::new(source));
        let mut findings = Vec::new();
        let header = Header::read(&source, &mut findings)?;
        let sections = section::read_all(&source, header.length, &mut findings)?;
        Ok(Self { source, status, header, sections, findings })
    }

    /// Whether every read of the file has succeeded, by this container or by a capture that was made from it.
    pub fn status(&self) -> &SourceStatus {
        &self.status
    }

    /// In bytes.
    pub fn file_size(&self) -> u64 {
        self.source.size()
    }

    /// The first of that kind.
    pub fn section(&self, kind: SectionKind) -> Option<&Section> {
        self.sections.iter().find(|section| section.kind == kind)
    }

    /// The JPEG in the header.
    pub fn thumbnail(&self) -> Result<Option<Vec<u8>>> {
        let read = |thumbnail: Thumbnail| Ok(self.source.read_up_to(thumbnail.offset, thumbnail.length as usize)?);
        self.header.thumbnail.map(read).transpose()
    }

    /// A whole section, decompressed; of a cut one, what there is. For the frame, use a [`Capture`](crate::Capture).
    pub fn contents(&self, section: &Section) -> Result<Vec<u8>> {
        let stream = self.stream(section);
        let mut bytes = Vec::new();
        while let Some(block) = stream.block_at(bytes.len() as u64) {
            bytes.extend_from_slice(&block.bytes);
            if bytes.len() as u64 > limits::SECTION_BYTES {
                let size = section.decoded_size.max(bytes.len() as u64);
                return Err(Error::TooLarge { what: "the section", size, limit: limits::SECTION_BYTES });
            }
        }
        self.status.check()?;
        stream.findings().into_iter().next().map_or(Ok(bytes), |finding| Err(finding.into()))
    }

    pub(crate) fn stream(&self, section: &Section) -> Stream {
        Stream::new(self.source.clone(), section, self.header.release())
    }
}

/// Takes little-endian values off the front of a header. `None` means that the bytes ran out.
struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn bytes(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    fn number<const N: usize, T>(&mut self, from_le_bytes: fn([u8; N]) -> T) -> Option<T> {
        Some(from_le_bytes(self.bytes(N)?.try_into().ok()?))
    }

    /// Text that ends at its first NUL.
    fn text(&mut self, length: usize) -> Option<alloc::string::String> {
        let text = self.bytes(length)?.split(|&byte| byte == 0).next()?;
        Some(alloc::string::String::from_utf8_lossy(text).into_owned())
    }
}
