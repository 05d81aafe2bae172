//! The captures that this command has opened. Once a read of one has failed, the command gives no more results.
//!
//! Standard output, every new file and the exit status ask [`check`], so no subcommand has to.

use std::{cell::RefCell, io, path::Path};

use rdc_core::SourceStatus;

use crate::file::Pinned;

struct Opened {
    file: Pinned,
    status: SourceStatus,
}

thread_local! {
    static OPENED: RefCell<Vec<Opened>> = const { RefCell::new(Vec::new()) };
}

pub fn add(file: Pinned, status: SourceStatus) {
    OPENED.with_borrow_mut(|opened| opened.push(Opened { file, status }));
}

/// For a process that outlives one job, and holds each capture to its own file.
pub fn forget_all() {
    OPENED.take();
}

/// The file at `path` as this command first saw it, so that replay cannot be given a later one.
pub fn pin(path: &Path) -> io::Result<Pinned> {
    let known = OPENED.with_borrow(|opened| opened.iter().map(|it| &it.file).find(|it| it.path == path).cloned());
    known.map_or_else(|| Pinned::new(path), Ok)
}

/// Fails with the first capture that could not be read, and the cause.
pub fn check() -> io::Result<()> {
    let check = |Opened { file, status }: &Opened| {
        status.check().map_err(|error| io::Error::other(format!("{}: {error}", file.path.display())))
    };
    OPENED.with_borrow(|opened| opened.iter().try_for_each(check))
}

/// Checks the captures for the last time, for a command that goes on to others whatever became of these.
pub fn close_all() -> io::Result<()> {
    let status = check();
    OPENED.with_borrow_mut(Vec::clear);
    status
}
