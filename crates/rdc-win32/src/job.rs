//! Ties a child's life to its parent's.

use std::{
    io,
    os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle},
    process::Child,
    ptr,
};

use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
    SetInformationJobObject,
};

use crate::check;

/// Windows ends the child, and all that the child starts, when this is dropped or this process ends in any way.
pub struct Job {
    _handle: OwnedHandle,
}

impl Job {
    pub fn around(child: &Child) -> io::Result<Self> {
        // SAFETY: both arguments are optional, and the handle is new.
        let job = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(ptr::null(), ptr::null())) };
        let job = OwnedHandle::try_from(job).map_err(|_| io::Error::last_os_error())?;

        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        // Without the second, a child that crashes waits in a dialog, and looks hung.
        limits.BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
        let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        // SAFETY: both handles are open, and `limits` is the structure of that class.
        unsafe {
            check(SetInformationJobObject(job.as_raw_handle(), class, (&raw const limits).cast(), size))?;
            check(AssignProcessToJobObject(job.as_raw_handle(), child.as_raw_handle()))?;
        }
        Ok(Self { _handle: job })
    }
}
