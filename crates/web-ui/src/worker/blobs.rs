//! A file that a worker writes. The browser holds it, and can keep it on disk, so it can outgrow the module's memory.

use std::io::{self, BufWriter, Write};

use js_sys::{Array, Uint8Array};
use rdc_core::Source;
use web_sys::{Blob, File};

use super::{Failure, FileHandle, Result};

const BLOB_BYTES: usize = 8 << 20;

pub struct FileWriter(BufWriter<Blobs>);

impl Default for FileWriter {
    fn default() -> Self {
        Self(BufWriter::with_capacity(BLOB_BYTES, Blobs(Array::new())))
    }
}

impl FileWriter {
    pub fn out(&mut self) -> &mut dyn Write {
        &mut self.0
    }

    pub fn finish(self, name: &str) -> Result<FileHandle> {
        let file = FileHandle(File::new_with_blob_sequence(&self.0.into_inner()?.0, name).map_err(Failure::thrown)?);
        // A browser that has run out of room says so only to a reader.
        let last_byte = file.read_up_to(file.size().saturating_sub(1), 1);
        last_byte.map_err(|_| "the browser has no room for a file of this size. Use the command line")?;
        Ok(file)
    }
}

struct Blobs(Array);

impl Write for Blobs {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let blob = Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes)));
        self.0.push(&blob.map_err(|error| io::Error::other(Failure::thrown(error).0))?.into());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
