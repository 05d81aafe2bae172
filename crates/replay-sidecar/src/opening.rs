//! From a path to the capture that it is or holds, for the commands and the replay process alike.

use std::{env, ops::ControlFlow, path::Path};

use anyhow::{Context, Result, anyhow};
use rdc_core::{Container, Progress, Source};
use rdc_views::{
    archive::{self, Member},
    text::{bytes, printable},
};

use crate::file::DiskFile;

type Report<'a> = &'a mut dyn FnMut(Progress) -> ControlFlow<()>;

/// If `member` is needed and missing, the error lists the captures.
pub fn open(path: &Path, member: Option<u32>, report: Report) -> Result<Container> {
    open_chosen(path, member, report).map_err(|error| match error.downcast_ref() {
        Some(archive::Error::Several(members)) => {
            anyhow!("{error}. Choose one with --member:{}", numbered((0..).zip(members)))
        }
        _ => error,
    })
}

/// Fails for a file that is plainly no capture, and holds none. Only headers are read.
pub fn glance(path: &Path) -> Result<()> {
    let Err(error) = open_chosen(path, None, &mut |_| ControlFlow::Break(())) else { return Ok(()) };
    match error.downcast_ref() {
        Some(archive::Error::Several(_) | archive::Error::Capture(rdc_core::Error::Cancelled)) => Ok(()),
        _ => Err(error),
    }
}

/// A line for each member, under the number that chooses it.
pub fn numbered<'a>(members: impl IntoIterator<Item = (u32, &'a Member)>) -> String {
    let line = |(index, member): (u32, &Member)| {
        let size = if member.size > 0 { format!(" ({})", bytes(member.size)) } else { String::new() };
        format!("\n{}  {}{size}", index + 1, printable(member.label()))
    };
    members.into_iter().map(line).collect()
}

fn open_chosen(path: &Path, member: Option<u32>, report: Report) -> Result<Container> {
    let file = DiskFile::open(path)?;
    if !archive::needs_unpacking(&file.read_up_to(0, archive::TELLTALE_BYTES)?) {
        return Ok(archive::open(file, member, report)?);
    }
    // The copy has no name, so it goes with this process, however that ends.
    let cannot_store = || format!("cannot unpack into {}", env::temp_dir().display());
    let mut copy = tempfile::tempfile().with_context(cannot_store)?;
    let flaw = match archive::unpack(file, member, &mut copy, report) {
        Err(error @ archive::Error::Output(_)) => return Err(error).with_context(cannot_store),
        unpacked => unpacked?,
    };
    Ok(archive::read_unpacked(DiskFile::new(copy)?, flaw)?)
}
