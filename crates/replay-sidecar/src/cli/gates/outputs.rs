//! The files that the gates write. Each replaces only a file of its own kind.
//!
//! So no capture is lost even where it is no input, as in `--junit *.rdc`, and under whatever name or link.

use std::{
    fs::{self, File},
    io::Read,
    path::Path,
};

use anyhow::{Context, Result, ensure};
use rdc_views::share;

use crate::cli::opened;

/// Every capture and archive has a byte that is no text within so many.
const TELLTALE_BYTES: u64 = 512;

#[derive(Clone, Copy)]
pub enum Content {
    Text,
    Png,
}

pub fn require_replaceable(path: &Path, content: Content) -> Result<()> {
    ensure!(!path.is_dir(), "{} is a folder, and a file's name is needed", path.display());
    // Reading a pipe would wait for a writer.
    if !path.is_file() {
        return Ok(());
    }
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| file.take(TELLTALE_BYTES).read_to_end(&mut start));
    read.with_context(|| format!("cannot read {}", path.display()))?;
    let (is_alike, kind) = match content {
        Content::Text => (share::is_text(&start), "text"),
        Content::Png => (start.starts_with(b"\x89PNG"), "PNG"),
    };
    ensure!(is_alike || start.is_empty(), "{} is no {kind} file, so rdscope does not overwrite it", path.display());
    Ok(())
}

/// It makes the folders on the way.
pub fn write(path: &Path, content: Content, bytes: &[u8]) -> Result<()> {
    opened::check()?;
    require_replaceable(path, content)?;
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, bytes));
    written.with_context(|| format!("cannot write {}", path.display()))
}
