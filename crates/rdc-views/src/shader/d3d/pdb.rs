//! The source files in DXBC's SPDB part, which `fxc /Zi` writes. It is a PDB: streams made of scattered pages.

use super::Bytes;
use crate::shader::SourceFile;

const SOURCE_PREFIX: &str = "/src/files/";
const NAMES_STREAM: u32 = 1;

struct Pages<'a> {
    file: Bytes<'a>,
    page_size: u32,
    /// Streams do not share pages, so together they are no larger than the file.
    bytes_left: usize,
}

impl Pages<'_> {
    fn count(&self, size: u32) -> u32 {
        if size == u32::MAX { 0 } else { size.div_ceil(self.page_size) }
    }

    fn gather(&mut self, list: Bytes, size: u32) -> Option<Vec<u8>> {
        self.bytes_left = self.bytes_left.checked_sub(size as usize)?;
        let pages = list.table(self.count(size), 4).map(|page| page.word(0).saturating_mul(self.page_size));
        let bytes = pages.flat_map(|offset| self.file.from(offset).first(self.page_size).0);
        Some(bytes.copied().take(size as usize).collect())
    }
}

pub fn sources(file: Bytes) -> Option<Vec<SourceFile>> {
    let page_size = Some(file.word(8)).filter(|&size| size > 0 && file.0.starts_with(b"Microsoft C/C++ MSF 7.00"))?;
    let mut pages = Pages { file, page_size, bytes_left: file.0.len() };
    let directory = pages.gather(file.from(file.word(13).checked_mul(page_size)?), file.word(11))?;
    let directory = Bytes(&directory);

    // The directory has each stream's size, and then each stream's pages.
    let mut list = directory.from(4).from(directory.word(0).checked_mul(4)?);
    let mut streams = Vec::new();
    for size in directory.from(4).table(directory.word(0), 4).map(|size| size.word(0)) {
        streams.push((list, size));
        list = list.from(pages.count(size).saturating_mul(4));
    }
    let mut stream = |index: u32| streams.get(index as usize).and_then(|&(list, size)| pages.gather(list, size));

    // After a header come the names, and a hash table: its count and capacity, two bit sets, and the entries.
    let names = stream(NAMES_STREAM)?;
    let names = Bytes(&names).from(28);
    let (strings, table) = (names.from(4), names.from(4).from(names.word(0)));
    let entries = (0..2).fold(table.from(8), |set, _| set.from(4).from(set.word(0).saturating_mul(4)));
    let files = entries.table(table.word(0), 8).filter_map(|entry| {
        let name = strings.name(entry.word(0)).strip_prefix(SOURCE_PREFIX)?.to_owned();
        Some(SourceFile::new(name, &stream(entry.word(1))?))
    });
    Some(files.collect())
}
