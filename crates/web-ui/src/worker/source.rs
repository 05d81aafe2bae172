//! A file that the user gave to the page, read in place.

use js_sys::Uint8Array;
use rdc_core::{Source, SourceError};
use serde::{Deserialize, Serialize};
use web_sys::{File, FileReaderSync};

use super::Failure;

/// It can be a field of a query or job. It is a [`Source`] in a worker only.
#[derive(Clone, Serialize, Deserialize)]
pub struct FileHandle(#[serde(with = "serde_wasm_bindgen::preserve")] pub File);

impl Source for FileHandle {
    fn size(&self) -> u64 {
        self.0.size() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<(), SourceError> {
        let slice = self.0.slice_with_f64_and_f64(offset as f64, offset as f64 + buffer.len() as f64);
        let bytes = slice.and_then(|slice| FileReaderSync::new()?.read_as_array_buffer(&slice));
        let bytes = Uint8Array::new(&bytes.map_err(|error| SourceError(Failure::thrown(error).0))?.into());
        if bytes.length() as usize != buffer.len() {
            return Err(SourceError("it changed while it was open".into()));
        }
        bytes.copy_to(buffer);
        Ok(())
    }
}
