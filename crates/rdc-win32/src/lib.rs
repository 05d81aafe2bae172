//! What the sidecar needs of Windows that the standard library lacks. Elsewhere this crate is empty.

#![cfg(windows)]
#![allow(unsafe_code)]

mod job;
mod pipe;

use std::io;

use windows_sys::{Win32::System::Console::GetConsoleProcessList, core::BOOL};

pub use self::{
    job::Job,
    pipe::{pipe_from, pipe_to_parent},
};

/// Whether the console was opened for this process, as by Explorer, and so will close with it.
pub fn owns_console() -> bool {
    let mut ids = [0; 2];
    // SAFETY: it writes no more IDs than it is told there is room for.
    unsafe { GetConsoleProcessList(ids.as_mut_ptr(), ids.len() as u32) == 1 }
}

fn check(has_succeeded: BOOL) -> io::Result<()> {
    if has_succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
