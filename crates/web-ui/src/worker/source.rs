//! A file that the user gave to the page, read in place.

use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
};

use js_sys::Uint8Array;
use rdc_core::{Source, SourceError};
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;
use web_sys::{File, FileReaderSync};

use super::Failure;

const CHANGED: &str = "it was changed, moved or deleted while it was open. Open it again";

/// Each read is a round trip to the browser's own process, so a short one fetches more: the first of these after a
/// jump, and twice as much each time that reading goes straight on, up to the second.
const LEAST_READ: u64 = 256 << 10;
const MOST_READ: u64 = 8 << 20;
/// So much of what was fetched is kept, outside the module's memory.
const KEPT_BYTES: u64 = 256 << 20;

/// It can be a field of a query or job. It is a [`Source`] in a worker only.
#[derive(Clone, Serialize, Deserialize)]
pub struct FileHandle(#[serde(with = "serde_wasm_bindgen::preserve")] pub File);

/// Bytes of a file that the browser has handed over.
pub(super) struct Fetched {
    pub file: File,
    pub start: u64,
    pub end: u64,
    pub bytes: Uint8Array,
}

thread_local! {
    /// The one that was last used comes first.
    static KEPT: RefCell<VecDeque<Fetched>> = const { RefCell::new(VecDeque::new()) };
    /// Where the last read ended.
    pub(super) static POSITION: Cell<u64> = const { Cell::new(0) };
}

impl Fetched {
    pub fn keep(self) {
        KEPT.with_borrow_mut(|kept| {
            kept.push_front(self);
            let mut total = 0;
            kept.retain(|fetched| {
                total += fetched.end - fetched.start;
                total <= KEPT_BYTES
            });
        });
    }
}

/// A browser refuses to read a file that has gone, or whose size or time is no longer what it was when it was given.
fn read_error(thrown: JsValue) -> SourceError {
    let name = js_sys::Reflect::get(&thrown, &"name".into()).ok().and_then(|name| name.as_string());
    match name.as_deref() {
        Some("NotReadableError" | "NotFoundError") => SourceError(CHANGED.into()),
        _ => SourceError(Failure::thrown(thrown).0),
    }
}

/// As many of the `length` bytes at `offset` as there are. Unlike a [`Source`]'s reads, it works on the page's thread.
pub async fn read_file(file: &File, offset: u64, length: u64) -> Result<Vec<u8>, SourceError> {
    let slice = file.slice_with_f64_and_f64(offset as f64, (offset + length) as f64).map_err(read_error)?;
    Ok(Uint8Array::new(&JsFuture::from(slice.array_buffer()).await.map_err(read_error)?).to_vec())
}

impl FileHandle {
    fn fetch(&self, start: u64) -> Result<Fetched, SourceError> {
        let is_before = |fetched: &&Fetched| fetched.end == start && fetched.file == self.0;
        let before = KEPT.with_borrow(|kept| kept.front().filter(is_before).map_or(0, |it| it.end - it.start));
        let end = self.size().min(start + (2 * before).clamp(LEAST_READ, MOST_READ));
        let slice = self.0.slice_with_f64_and_f64(start as f64, end as f64);
        let bytes = slice.and_then(|slice| FileReaderSync::new()?.read_as_array_buffer(&slice));
        let bytes = Uint8Array::new(&bytes.map_err(read_error)?.into());
        if start >= end || u64::from(bytes.length()) != end - start {
            return Err(SourceError(CHANGED.into()));
        }
        Ok(Fetched { file: self.0.clone(), start, end, bytes })
    }

    /// Copies as much as is kept in one piece from `offset` on, and gives how much that was.
    fn copy_kept(&self, offset: u64, buffer: &mut [u8]) -> Option<usize> {
        KEPT.with_borrow_mut(|kept| {
            let at = kept.iter().position(|it| (it.start..it.end).contains(&offset) && it.file == self.0)?;
            let fetched = kept.remove(at)?;
            let (skipped, length) =
                ((offset - fetched.start) as u32, buffer.len().min((fetched.end - offset) as usize));
            fetched.bytes.subarray(skipped, skipped + length as u32).copy_to(&mut buffer[..length]);
            kept.push_front(fetched);
            Some(length)
        })
    }
}

impl Source for FileHandle {
    fn size(&self) -> u64 {
        self.0.size() as u64
    }

    fn read_at(&self, mut offset: u64, mut buffer: &mut [u8]) -> Result<(), SourceError> {
        while !buffer.is_empty() {
            match self.copy_kept(offset, buffer) {
                Some(length) => (offset, buffer) = (offset + length as u64, &mut buffer[length..]),
                None => self.fetch(offset)?.keep(),
            }
        }
        POSITION.set(offset);
        Ok(())
    }
}
