//! The folder that files are saved into.

use std::{
    cell::Cell,
    fs,
    io::{self, BufWriter, Write},
    path::Path,
};

use anyhow::{Context, Result};
use rdc_core::{Capture, limits};
use rdc_views::file_name::FileName;
use serde::Serialize;

use crate::cli::input::Input;

/// What became of one file.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Saved {
    #[serde(flatten)]
    pub fate: Fate,
    /// What the user should know of its contents.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    File(String),
    Skipped(&'static str),
    Failed(String),
}

impl Saved {
    pub fn skipped(reason: &'static str) -> Self {
        Self { fate: Fate::Skipped(reason), notes: Vec::new() }
    }

    pub fn not_held() -> Self {
        Self::skipped("the capture does not hold its contents")
    }

    pub fn failed(cause: impl ToString) -> Self {
        Self { fate: Fate::Failed(cause.to_string()), notes: Vec::new() }
    }
}

pub struct Folder<'a> {
    input: &'a Input,
    path: &'a Path,
    /// Each name begins with the capture's, as in the page.
    has_full_names: bool,
    most_bytes: u64,
    written: Cell<u64>,
}

impl<'a> Folder<'a> {
    /// Makes the folder if need be.
    pub fn new(input: &'a Input, capture: &Capture, path: &'a Path, has_full_names: bool) -> Result<Self> {
        fs::create_dir_all(path).with_context(|| format!("cannot make the folder {}", path.display()))?;
        let most_bytes = limits::EXTRACT_ALLOWANCE_BYTES + limits::EXTRACT_EXPANSION * capture.stream_size();
        Ok(Self { input, path, has_full_names, most_bytes, written: Cell::new(0) })
    }

    /// `write` gives the file's notes. A fault of the capture's costs only this file. One of the disk's ends the job.
    pub fn save(
        &self,
        name: FileName,
        extension: &str,
        write: impl FnOnce(&mut dyn Write) -> io::Result<Vec<String>>,
    ) -> Result<Saved> {
        let most = self.most_bytes;
        if self.written.get() > most {
            return Ok(Saved::failed(format!("over {most} bytes were written, the limit for a capture of this size")));
        }
        let name = if self.has_full_names { self.input.full_name(name) } else { name };
        let name = name.with_extension(extension);
        let path = self.path.join(&name);
        let mut out = BufWriter::new(self.input.create(&path)?);
        let outcome = write(&mut out).and_then(|notes| out.flush().map(|()| notes));
        self.written.update(|bytes| bytes + out.get_ref().metadata().map_or(0, |file| file.len()));
        let error = match outcome {
            Ok(notes) => return Ok(Saved { fate: Fate::File(name), notes }),
            Err(error) => error,
        };
        drop(out);
        _ = fs::remove_file(&path);
        match error.raw_os_error() {
            Some(_) => Err(error).with_context(|| format!("cannot write {}", path.display())),
            None => Ok(Saved::failed(error)),
        }
    }

    pub fn save_bytes(&self, name: FileName, extension: &str, bytes: &[u8]) -> Result<Saved> {
        self.save(name, extension, |out| out.write_all(bytes).map(|()| Vec::new()))
    }
}
