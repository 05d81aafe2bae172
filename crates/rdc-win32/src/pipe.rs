//! A pipe from a child to its parent that is never one of the child's standard streams.
//!
//! Standard output cannot be taken back on Windows, as it can with `dup2`: a process may hold several C runtimes, and each
//! keeps the handle that it found when it was loaded. So the parent puts a handle into the child, and sends its number
//! ahead of all other input.

use std::{
    io::{self, PipeReader, PipeWriter, Read, Write},
    os::windows::io::{AsRawHandle, FromRawHandle},
    process::Child,
    ptr,
};

use windows_sys::Win32::{
    Foundation::{DUPLICATE_SAME_ACCESS, DuplicateHandle, FALSE},
    Storage::FileSystem::{FILE_TYPE_PIPE, GetFileType},
    System::Threading::GetCurrentProcess,
};

use crate::check;

/// The parent's end. The child's standard input must be piped.
pub fn pipe_from(child: &mut Child) -> io::Result<PipeReader> {
    let (reader, writer) = io::pipe()?;
    let (ours, mut theirs) = (writer.as_raw_handle(), ptr::null_mut());
    // SAFETY: the pipe and both processes are open, and `theirs` is only used as a number.
    check(unsafe {
        DuplicateHandle(GetCurrentProcess(), ours, child.as_raw_handle(), &mut theirs, 0, FALSE, DUPLICATE_SAME_ACCESS)
    })?;
    child.stdin.as_mut().ok_or(io::ErrorKind::NotConnected)?.write_all(&theirs.addr().to_le_bytes())?;
    Ok(reader)
}

/// The child's end. It must be taken before anything else is read from standard input.
pub fn pipe_to_parent() -> io::Result<PipeWriter> {
    let mut number = [0; size_of::<usize>()];
    io::stdin().read_exact(&mut number)?;
    let handle = ptr::without_provenance_mut(usize::from_le_bytes(number));
    // SAFETY: Windows checks the handle.
    if unsafe { GetFileType(handle) } != FILE_TYPE_PIPE {
        return Err(io::Error::other("the parent gave no pipe"));
    }
    // SAFETY: `pipe_from` made the handle for this call alone.
    Ok(unsafe { PipeWriter::from_raw_handle(handle) })
}
