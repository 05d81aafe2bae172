//! A file that the user gave to the page, read in place.

use std::cell::RefCell;

use js_sys::Uint8Array;
use rdc_core::{Source, SourceError};
use serde::{Deserialize, Serialize};
use web_sys::{File, FileReaderSync};

pub const CHANGED: &str = "it was changed, moved or deleted while it was open. Open it again";

/// Each read is a round trip to the browser's own process, so a short one fetches more: the first of these after a
/// jump, and twice as much each time that reading goes straight on, up to the second.
const LEAST_READ: u64 = 128 << 10;
const MOST_READ: u64 = 8 << 20;

/// It can be a field of a query or job. It is a [`Source`] in a worker only.
#[derive(Clone, Serialize, Deserialize)]
pub struct FileHandle(#[serde(with = "serde_wasm_bindgen::preserve")] pub File);

/// Bytes of a file that the browser has handed over.
struct Fetched {
    file: File,
    start: u64,
    end: u64,
    bytes: Uint8Array,
}

thread_local! {
    static LATEST: RefCell<Option<Fetched>> = const { RefCell::new(None) };
}

impl FileHandle {
    fn fetch(&self, start: u64, end: u64) -> Result<Fetched, SourceError> {
        let slice = self.0.slice_with_f64_and_f64(start as f64, end as f64);
        let bytes = slice.and_then(|slice| FileReaderSync::new()?.read_as_array_buffer(&slice));
        // A browser refuses to read a file whose size or time is no longer what it was when it was given.
        let bytes =
            bytes.map(|bytes| Uint8Array::new(&bytes)).ok().filter(|bytes| u64::from(bytes.length()) == end - start);
        let bytes = bytes.ok_or_else(|| SourceError(CHANGED.into()))?;
        Ok(Fetched { file: self.0.clone(), start, end, bytes })
    }
}

impl Source for FileHandle {
    fn size(&self) -> u64 {
        self.0.size() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<(), SourceError> {
        let end = offset + buffer.len() as u64;
        let latest =
            LATEST.take().filter(|latest| latest.file == self.0 && (latest.start..=latest.end).contains(&offset));
        let fetched = match latest {
            Some(latest) if end <= latest.end => latest,
            _ => {
                let length = latest.map_or(0, |latest| 2 * (latest.end - latest.start)).clamp(LEAST_READ, MOST_READ);
                self.fetch(offset, (offset + length).min(self.size()).max(end))?
            }
        };
        fetched.bytes.subarray((offset - fetched.start) as u32, (end - fetched.start) as u32).copy_to(buffer);
        LATEST.set(Some(fetched));
        Ok(())
    }
}
