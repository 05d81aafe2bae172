//! The source files and [`Symbols`] in DXBC's SPDB part, which `fxc /Zi` writes. The part is a PDB: streams made of scattered pages.

mod inlining;
mod records;
mod symbols;
mod types;

use std::mem;

pub use self::symbols::{Component, Frame, Symbols, Tenant};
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
/// This one precedes the macros, each of which follows ` /D`.
const DEFINES_KEY: &[u8] = b"hlslDefines\0";

pub fn sources(file: Bytes) -> Option<Vec<SourceFile>> {
    let mut database = Database::open(file)?;
    let mut files = Vec::new();
    for stream in mem::take(&mut database.names) {
        if let Some(name) = stream.name.strip_prefix(SOURCE_PREFIX)
            && let Some(text) = database.stream(stream.index)
        {
            files.push(SourceFile::new(name.into(), &text));
        }
    }
    Some(files)
}

/// The name of the function that was compiled.
pub fn entry_point(file: Bytes) -> Option<String> {
    setting(file, ENTRY_KEY).map(|name| names::from_bytes(name.as_bytes()))
}

pub fn defines(file: Bytes) -> Option<Vec<String>> {
    let switches = format!(" {}", setting(file, DEFINES_KEY)?);
    Some(switches.split(" /D").skip(1).map(|define| define.trim().into()).collect())
}

fn setting(file: Bytes, key: &[u8]) -> Option<String> {
    let mut database = Database::open(file)?;
    (INFO_STREAM + 1..database.streams.len() as u32).filter_map(|index| database.stream(index)).find_map(|stream| {
        let start = stream.windows(key.len()).position(|window| window == key)? + key.len();
        Some(String::from_utf8_lossy(stream[start..].split(|&byte| byte == 0).next()?).into_owned())
    })
}

struct Database<'a> {
    pages: Pages<'a>,
    directory: Vec<u8>,
    streams: Vec<Stream>,
    names: Vec<NamedStream>,
}

impl<'a> Database<'a> {
    fn open(file: Bytes<'a>) -> Option<Self> {
        let [page_bytes, _free_page_map, _page_count, directory_bytes, _, directory_map_page] =
            file.skip(MAGIC_BYTES).words();
        if !file.0.starts_with(MAGIC) || page_bytes == 0 {
            return None;
        }
        let mut pages = Pages { file, page_bytes, budget: Budget::new(file.len()) };
        let directory = pages.read(file.skip(directory_map_page.checked_mul(page_bytes)?), directory_bytes)?;
        let mut database = Self { streams: pages.streams(Bytes(&directory)), pages, directory, names: Vec::new() };
        let info = database.stream(INFO_STREAM).unwrap_or_default();
        database.names = named_streams(Bytes(&info).skip(INFO_HEADER_BYTES)).collect();
        Some(database)
    }

    fn stream(&mut self, index: u32) -> Option<Vec<u8>> {
        let Stream { page_list, size } = *self.streams.get(index as usize)?;
        self.pages.read(Bytes(&self.directory).skip_words(page_list), size)
    }

    fn named(&mut self, name: &str) -> Option<Vec<u8>> {
        self.stream(self.names.iter().find(|stream| stream.name == name)?.index)
    }
}

#[derive(Clone, Copy)]
struct Stream {
    /// Where the indices of the stream's pages are in the directory, in words.
    page_list: u32,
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

    fn read(&mut self, page_list: Bytes, size: u32) -> Option<Vec<u8>> {
        if !self.budget.try_spend(size as usize) {
            return None;
        }
        let mut bytes = Vec::new();
        for index in page_list.word_list(self.page_count(size)) {
            let page = self.file.skip(index.saturating_mul(self.page_bytes)).take(self.page_bytes);
            let bytes_left = size - bytes.len() as u32;
            bytes.extend_from_slice(page.take(bytes_left).0);
        }
        Some(bytes)
    }

    /// The directory has the count of streams, then the size of each, and then the pages of each.
    fn streams(&self, directory: Bytes) -> Vec<Stream> {
        let count = directory.word(0);
        let sizes = directory.skip_words(1);
        let mut page_list = count.saturating_add(1);
        let mut streams = Vec::new();
        for size in sizes.word_list(count) {
            streams.push(Stream { page_list, size });
            page_list = page_list.saturating_add(self.page_count(size));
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
