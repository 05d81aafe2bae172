//! Finds GPUPerfAPI, and declares its table of functions as version 4.3 has it.
//!
//! To check the declarations, compare the test's offsets with `offsetof` in `GpaFunctionTable`, from `gpu_perf_api.h`.

use std::{
    cell::RefCell,
    env::{self, consts},
    ffi::{CStr, c_char, c_void},
    mem::MaybeUninit,
    path::PathBuf,
    sync::OnceLock,
};

use rdc_replay::{Fault, Result, fault};

use crate::Api;

/// Names the library's folder, in place of the system's search.
const VARIABLE: &str = "RDSCOPE_GPA";
pub const MAJOR_VERSION: u32 = 4;

pub type Status = i32;
pub const OK: Status = 0;
pub const HARDWARE_NOT_SUPPORTED: Status = -24;
pub const DRIVER_NOT_SUPPORTED: Status = -25;
pub const MAJOR_VERSION_MISMATCH: Status = -29;
pub const MINOR_VERSION_MISMATCH: Status = -30;

const LOG_ERRORS: u32 = 1;
/// Without it, opening a context fixes the GPU's clocks.
pub const LEAVE_CLOCKS: u32 = 0x8;
pub const HAS_VULKAN_LOADERS: u32 = 0x1000_0000;
pub const DISCRETE_SESSION: u32 = 0;
pub const NO_COMMAND_LIST: u32 = 0;
pub const PRIMARY_COMMAND_LIST: u32 = 1;
pub const FLOAT64: u32 = 0;

/// A context, a session or a command list.
pub type Id = *mut c_void;
pub type GetTable = unsafe extern "C" fn(*mut Table) -> Status;
pub type Log = unsafe extern "C" fn(u32, *const c_char);
pub type Act = unsafe extern "C" fn(Id) -> Status;
pub type Count = unsafe extern "C" fn(Id, *mut u32) -> Status;
pub type Describe<T> = unsafe extern "C" fn(Id, u32, *mut T) -> Status;

/// The functions that rdscope does not call are gaps.
#[repr(C)]
pub struct Table {
    pub major_version: u32,
    /// The table's size in bytes.
    pub minor_version: u32,
    _get_table: usize,
    pub register_log: unsafe extern "C" fn(u32, Log) -> Status,
    pub initialise: unsafe extern "C" fn(u32) -> Status,
    _destroy: usize,
    pub open_context: unsafe extern "C" fn(*mut c_void, u32, *mut Id) -> Status,
    pub close_context: Act,
    _device_queries: [usize; 4],
    pub counter_count: Count,
    pub counter_name: Describe<*const c_char>,
    _counter_index_and_group: [usize; 2],
    pub counter_description: Describe<*const c_char>,
    pub counter_data_type: Describe<u32>,
    pub counter_usage: Describe<u32>,
    _counter_queries: [usize; 4],
    pub create_session: unsafe extern "C" fn(Id, u32, *mut Id) -> Status,
    pub delete_session: Act,
    pub begin_session: Act,
    pub end_session: Act,
    _reset_session: usize,
    pub abort_session: Act,
    _tracing_and_streaming: [usize; 15],
    pub enable_counter: unsafe extern "C" fn(Id, u32) -> Status,
    _other_selections: [usize; 5],
    pub pass_count: Count,
    _selection_queries: [usize; 3],
    pub begin_command_list: unsafe extern "C" fn(Id, u32, *mut c_void, u32, *mut Id) -> Status,
    pub end_command_list: Act,
    pub begin_sample: unsafe extern "C" fn(u32, Id) -> Status,
    pub end_sample: Act,
    _sample_queries: [usize; 6],
    pub sample_result: unsafe extern "C" fn(Id, u32, usize, *mut c_void) -> Status,
    _later_additions: [usize; 9],
}

/// What opens a context on Vulkan.
#[repr(C)]
pub struct VulkanContext {
    pub instance: *mut c_void,
    pub physical_device: *mut c_void,
    pub device: *mut c_void,
    pub get_instance_proc_addr: *mut c_void,
    pub get_device_proc_addr: *mut c_void,
}

thread_local! {
    /// The errors that the library has logged since its last call returned.
    static LOGGED: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

unsafe extern "C" fn log(_kind: u32, message: *const c_char) {
    LOGGED.with_borrow_mut(|logged| logged.push(unsafe { text(message) }));
}

/// # Safety
/// `start` is null, or leads to a C string.
pub unsafe fn text(start: *const c_char) -> String {
    if start.is_null() { String::new() } else { unsafe { CStr::from_ptr(start) }.to_string_lossy().into_owned() }
}

/// `doing` goes after "could not".
pub fn check(status: Status, doing: &str) -> Result<()> {
    let logged = LOGGED.take().join(" ");
    let cause = match status {
        OK => return Ok(()),
        HARDWARE_NOT_SUPPORTED => "GPUPerfAPI 4 cannot use this device. It needs RDNA or later".into(),
        DRIVER_NOT_SUPPORTED => "GPUPerfAPI does not support this driver".into(),
        MAJOR_VERSION_MISMATCH | MINOR_VERSION_MISMATCH => "rdscope needs GPUPerfAPI 4.3, or a later 4".into(),
        _ => format!("GPUPerfAPI could not {doing} (status {status})"),
    };
    Err(if logged.is_empty() { fault!(Driver, "{cause}") } else { fault!(Driver, "{cause}: {logged}") })
}

impl Table {
    /// Each API has a library of its own. It is loaded once, and never unloaded.
    pub fn get(api: Api) -> Result<&'static Self> {
        static GL: OnceLock<Result<Table>> = OnceLock::new();
        static VULKAN: OnceLock<Result<Table>> = OnceLock::new();
        let (table, suffix) = if matches!(api, Api::Gl) { (&GL, "GL") } else { (&VULKAN, "VK") };
        table.get_or_init(|| Self::load(suffix)).as_ref().map_err(Fault::clone)
    }

    pub fn load(api_suffix: &str) -> Result<Self> {
        let width = if cfg!(windows) { "-x64" } else { "" };
        let name = format!("{}GPUPerfAPI{api_suffix}{width}{}", consts::DLL_PREFIX, consts::DLL_SUFFIX);
        let path = env::var_os(VARIABLE).map(PathBuf::from).unwrap_or_default().join(&name);
        // SAFETY: it is AMD's library, from a folder that the user or the system owns.
        let library = unsafe { libloading::Library::new(path) }.map_err(|error| {
            fault!(
                Unsupported,
                "{name} cannot be loaded ({error}). Get it from github.com/GPUOpen-Tools/gpu_performance_api, and name \
                 its folder in {VARIABLE}"
            )
        })?;
        let get_table = unsafe { Box::leak(Box::new(library)).get::<GetTable>(b"GpaGetFuncTable") };
        unsafe {
            Self::start(
                *get_table.map_err(|_| fault!(Unsupported, "rdscope needs GPUPerfAPI 4.3, and {name} is older"))?,
            )
        }
    }

    /// # Safety
    /// `get_table` is the library's `GpaGetFuncTable`, and the library has not been started.
    pub unsafe fn start(get_table: GetTable) -> Result<Self> {
        let mut table = MaybeUninit::<Self>::zeroed();
        let place = table.as_mut_ptr();
        unsafe {
            (*place).major_version = MAJOR_VERSION;
            (*place).minor_version = size_of::<Self>() as u32;
            check(get_table(place), "list its functions")?;
            let table = table.assume_init();
            check((table.register_log)(LOG_ERRORS, log), "report its errors")?;
            check((table.initialise)(0), "start")?;
            Ok(table)
        }
    }
}
