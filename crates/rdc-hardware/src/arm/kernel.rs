//! The calls of the kbase driver. They match `backend/device/src/device/ioctl` in Arm's libGPUCounters.

use std::{
    ffi::c_void,
    fs::File,
    io::{self, ErrorKind},
    os::fd::{AsRawFd, FromRawFd},
    path::Path,
    ptr,
};

use memmap2::{Mmap, MmapOptions};
use rdc_replay::{Result, fault};

/// A file of the driver's: the device, or a reader that it handed out.
pub trait Node: Send {
    /// # Safety
    /// `argument` is what the request takes, and each address in it is valid for the length that goes with it.
    unsafe fn ioctl(&mut self, request: u32, argument: *mut c_void) -> io::Result<i32>;

    /// # Safety
    /// A request has just given the descriptor.
    unsafe fn adopt(&mut self, descriptor: i32) -> Box<dyn Node>;

    fn map(&mut self, size: usize) -> io::Result<()>;

    fn mapped(&self) -> &[u8];
}

struct DriverFile {
    mapping: Option<Mmap>,
    file: File,
}

pub fn open(path: &Path) -> Result<Box<dyn Node>> {
    let file = File::open(path).map_err(|error| {
        let path = path.display();
        match error.kind() {
            ErrorKind::NotFound => {
                fault!(Unsupported, "there is no {path}. It needs Arm's own kernel driver, not Panfrost or Panthor")
            }
            ErrorKind::PermissionDenied => {
                fault!(Unsupported, "this user may not open {path}. Join the group that owns it")
            }
            _ => fault!(Unsupported, "{path} cannot be opened: {error}"),
        }
    })?;
    Ok(Box::new(DriverFile { mapping: None, file }))
}

impl Node for DriverFile {
    unsafe fn ioctl(&mut self, request: u32, argument: *mut c_void) -> io::Result<i32> {
        let result = unsafe { libc::ioctl(self.file.as_raw_fd(), request as _, argument) };
        if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
    }

    unsafe fn adopt(&mut self, descriptor: i32) -> Box<dyn Node> {
        Box::new(Self { mapping: None, file: unsafe { File::from_raw_fd(descriptor) } })
    }

    fn map(&mut self, size: usize) -> io::Result<()> {
        // SAFETY: samples are taken on request, so the driver writes only during `ioctl`, when nothing is borrowed.
        self.mapping = Some(unsafe { MmapOptions::new().len(size).map_copy_read_only(&self.file) }?);
        Ok(())
    }

    fn mapped(&self) -> &[u8] {
        self.mapping.as_deref().unwrap_or_default()
    }
}

/// # Safety
/// As for [`Node::ioctl`].
pub unsafe fn call<T>(node: &mut dyn Node, request: u32, argument: &mut T) -> io::Result<i32> {
    unsafe { node.ioctl(request, ptr::from_mut(argument).cast()) }
}

/// The clock of the driver's samples, in nanoseconds.
pub fn now() -> u64 {
    let mut time = libc::timespec::default();
    // SAFETY: it writes only the time. It cannot fail, as every Linux has this clock.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC_RAW, &raw mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

const WRITES: u32 = 1;
const READS: u32 = 2;

const fn request<T>(direction: u32, interface: u32, number: u32) -> u32 {
    direction << 30 | (size_of::<T>() as u32) << 16 | interface << 8 | number
}

/// A driver for a GPU with a job manager answers the first, and one for a GPU with command streams the second.
pub const JOB_MANAGER_VERSION: u32 = request::<Version>(WRITES | READS, 0x80, 0x00);
pub const COMMAND_STREAM_VERSION: u32 = request::<Version>(WRITES | READS, 0x80, 0x34);
pub const SET_FLAGS: u32 = request::<u32>(WRITES, 0x80, 0x01);
pub const GET_PROPERTIES: u32 = request::<Properties>(WRITES, 0x80, 0x03);
/// The flag of a client that only watches.
pub const MONITOR: u32 = 2;

#[repr(C)]
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    pub major: u16,
    pub minor: u16,
}

#[repr(C)]
#[derive(Default)]
pub struct Properties {
    pub address: u64,
    pub size: u32,
    pub flags: u32,
}

/// The older interface, whose samples are plain arrays of blocks.
pub mod vinstr {
    use super::{READS, WRITES, request};

    pub const SET_UP: u32 = request::<Setup>(WRITES, 0x80, 0x08);
    pub const BUFFER_SIZE: u32 = request::<u32>(READS, 0xbe, 0x01);
    pub const DUMP: u32 = request::<u32>(WRITES, 0xbe, 0x10);
    pub const CLEAR: u32 = request::<u32>(WRITES, 0xbe, 0x11);
    pub const GET_BUFFER: u32 = request::<Buffer>(READS, 0xbe, 0x20);
    pub const PUT_BUFFER: u32 = request::<Buffer>(WRITES, 0xbe, 0x21);

    /// Each bit of a mask enables four counters.
    #[repr(C)]
    pub struct Setup {
        pub buffers: u32,
        pub front_end: u32,
        pub core: u32,
        pub tiler: u32,
        pub memory: u32,
    }

    #[repr(C)]
    #[derive(Default)]
    pub struct Buffer {
        pub timestamp: u64,
        pub event: u32,
        pub index: u32,
    }
}

/// The newer interface, `kinstr_prfcnt`, whose samples describe themselves in a list of items.
pub mod prfcnt {
    use super::{READS, WRITES, request};

    pub const SET_UP: u32 = request::<Setup>(WRITES | READS, 0x80, 0x39);
    pub const COMMAND: u32 = request::<Command>(WRITES, 0xbf, 0x00);
    pub const GET_SAMPLE: u32 = request::<Access>(READS, 0xbf, 0x01);
    pub const PUT_SAMPLE: u32 = request::<Access>(WRITES, 0xbf, 0x10);

    pub const START: u16 = 1;
    pub const SAMPLE_NOW: u16 = 3;

    pub const END_ITEM: u16 = 0;
    pub const MODE_ITEM: u16 = 0x1000;
    pub const ENABLE_ITEM: u16 = 0x1001;
    pub const SAMPLE_ITEM: u16 = 0x2000;
    pub const BLOCK_ITEM: u16 = 0x2002;

    /// Offsets within a sample's items.
    pub const SAMPLE_END: usize = 16;
    pub const SAMPLE_FLAGS: usize = 40;
    pub const BLOCK_KIND: usize = 8;
    pub const BLOCK_VALUES: usize = 16;
    /// Counts may have saturated.
    pub const SAMPLE_OVERFLOWED: u32 = 1;
    pub const SAMPLE_FAILED: u32 = 1 << 30;

    #[repr(C)]
    pub union Setup {
        pub asked: Requests,
        pub given: Sizes,
    }

    #[repr(C)]
    #[derive(Clone, Copy)]
    pub struct Requests {
        pub count: u32,
        pub size: u32,
        pub address: u64,
    }

    #[repr(C)]
    #[derive(Clone, Copy)]
    pub struct Sizes {
        pub item: u32,
        pub mapping: u32,
    }

    /// A mode item that is otherwise zero asks for samples on request.
    #[repr(C)]
    #[derive(Default)]
    pub struct Request {
        pub kind: u16,
        pub version_and_padding: [u16; 3],
        pub block: u8,
        pub set_and_padding: [u8; 7],
        pub mask: [u64; 2],
    }

    #[repr(C)]
    #[derive(Default)]
    pub struct Command {
        pub code: u16,
        pub padding: [u16; 3],
        pub user_data: u64,
    }

    #[repr(C)]
    #[derive(Default)]
    pub struct Access {
        pub sequence: u64,
        pub offset: u64,
    }
}
