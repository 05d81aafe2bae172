//! The source files in DXBC's SPDB part, which `fxc /Zi` writes. The part is a PDB: streams made of scattered pages.

use super::bytes::Bytes;
use crate::{SourceFile, limits::Budget, names};

const MAGIC: &[u8] = b"Microsoft C/C++ MSF 7.00";
/// The magic text, with the bytes that pad it.
const MAGIC_BYTES: u32 = 32;
/// The size that the directory gives to a stream that does not exist.
const ABSENT: u32 = u32::MAX;

/// The stream that gives the names of the others, after a header.
const INFO_STREAM: u32 = 1;
const INFO_HEADER_BYTES: u32 = 28;
/// The start of the name of each stream that holds a source file.
const SOURCE_PREFIX: &str = "/src/files/";
/// In the compiler's settings, this key precedes the name of the entry point.
const ENTRY_KEY: &[u8] = b"hlslEntry\0";

pub fn sources(file: Bytes) -> Option<Vec<SourceFile>> {
    let (mut pages, directory) = open(file)?;
    let streams = pages.streams(Bytes(&directory));
    let mut read_stream = |index: u32| pages.read(*streams.get(index as usize)?);

    let info = read_stream(INFO_STREAM)?;
    let mut files = Vec::new();
    for stream in named_streams(Bytes(&info).skip(INFO_HEADER_BYTES)) {
        if let Some(name) = stream.name.strip_prefix(SOURCE_PREFIX)
            && let Some(text) = read_stream(stream.index)
        {
            files.push(SourceFile::new(name.into(), &text));
        }
    }
    Some(files)
}

/// The name of the function that was compiled.
pub fn entry_point(file: Bytes) -> Option<String> {
    let (mut pages, directory) = open(file)?;
    let streams = pages.streams(Bytes(&directory));
    streams.into_iter().filter_map(|stream| pages.read(stream)).find_map(|stream| {
        let key = stream.windows(ENTRY_KEY.len()).position(|window| window == ENTRY_KEY)?;
        Some(names::from_bytes(&stream[key + ENTRY_KEY.len()..]))
    })
}

/// The file's pages, and its directory of streams.
fn open(file: Bytes<'_>) -> Option<(Pages<'_>, Vec<u8>)> {
    let [page_bytes, _free_page_map, _page_count, directory_bytes, _, directory_map_page] =
        file.skip(MAGIC_BYTES).words();
    if !file.0.starts_with(MAGIC) || page_bytes == 0 {
        return None;
    }
    let mut pages = Pages { file, page_bytes, budget: Budget::new(file.len()) };
    let directory_pages = file.skip(directory_map_page.checked_mul(page_bytes)?);
    let directory = pages.read(Stream { page_list: directory_pages, size: directory_bytes })?;
    Some((pages, directory))
}

#[derive(Clone, Copy)]
struct Stream<'a> {
    /// The indices of the stream's pages, in order.
    page_list: Bytes<'a>,
    size: u32,
}

struct Pages<'a> {
    file: Bytes<'a>,
    page_bytes: u32,
    /// The bytes that may still be read. Streams do not share pages, so together they are no larger than the file.
    budget: Budget,
}

impl Pages<'_> {
    fn page_count(&self, size: u32) -> u32 {
        if size == ABSENT { 0 } else { size.div_ceil(self.page_bytes) }
    }

    fn read(&mut self, stream: Stream) -> Option<Vec<u8>> {
        if !self.budget.try_spend(stream.size as usize) {
            return None;
        }
        let mut bytes = Vec::new();
        for index in stream.page_list.word_list(self.page_count(stream.size)) {
            let page = self.file.skip(index.saturating_mul(self.page_bytes)).take(self.page_bytes);
            let bytes_left = stream.size - bytes.len() as u32;
            bytes.extend_from_slice(page.take(bytes_left).0);
        }
        Some(bytes)
    }

    /// The directory has the count of streams, then the size of each, and then the pages of each.
    fn streams<'d>(&self, directory: Bytes<'d>) -> Vec<Stream<'d>> {
        let count = directory.word(0);
        let sizes = directory.skip_words(1);
        let mut page_list = sizes.skip_words(count);
        let mut streams = Vec::new();
        for size in sizes.word_list(count) {
            streams.push(Stream { page_list, size });
            page_list = page_list.skip_words(self.page_count(size));
        }
        streams
    }
}

struct NamedStream {
    name: String,
    index: u32,
}

/// The map has its strings, and then a hash table: a count, a capacity, two bit sets, and the entries.
fn named_streams(map: Bytes<'_>) -> impl Iterator<Item = NamedStream> {
    let string_bytes = map.word(0);
    let strings = map.skip_words(1);
    let table = strings.skip(string_bytes);
    let count = table.word(0);
    let present_set = table.skip_words(2);
    let deleted_set = skip_bit_set(present_set);
    skip_bit_set(deleted_set).records(count, 8).map(move |entry| {
        let [name_offset, index] = entry.words();
        NamedStream { name: strings.name_at(name_offset), index }
    })
}

fn skip_bit_set(bytes: Bytes) -> Bytes {
    let word_count = bytes.word(0);
    bytes.skip_words(1).skip_words(word_count)
}
