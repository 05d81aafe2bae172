//! The part of `metrics_discovery_api.h` that is used here.
//!
//! Its objects are C++'s, so a method is a slot in a virtual table. The slots are those of the Itanium ABI, in which the
//! destructor takes the first two. A later version of the interface only appends slots and fields.

use std::{
    ffi::{CStr, c_char},
    ptr::NonNull,
};

pub type Status = u32;
pub const OK: Status = 0;
pub const READ_PENDING: Status = 1;
pub const ALREADY_INITIALIZED: Status = 2;
pub const GROUP_LOCKED: Status = 4;
pub const GENERAL_ERROR: Status = 42;
pub const FILE_NOT_FOUND: Status = 43;
pub const NOT_SUPPORTED: Status = 44;
pub const ACCESS_DENIED: Status = 45;

/// The bit of the I/O stream, among a set's APIs and among a group's kinds of measurement.
pub const IO_STREAM: u32 = 1;

/// Declares a class, with the type that its `GetParams` gives if that is wanted, and its other methods by slot.
macro_rules! class {
    ($class:ident $(-> $params:ty)? $(, $slot:literal: fn $method:ident($($name:ident: $type:ty),*) -> $result:ty)*) => {
        /// The library owns it, and keeps it while its device is open.
        #[repr(transparent)]
        #[derive(Clone, Copy)]
        pub struct $class(pub NonNull<*const *const ()>);

        impl $class {
            $(
                /// # Safety
                /// The object is alive.
                pub unsafe fn params(self) -> $params {
                    let slot = unsafe { (*self.0.as_ptr()).add(2) };
                    unsafe { *(*slot.cast::<unsafe extern "C" fn(Self) -> *const $params>())(self) }
                }
            )?

            $(
                /// # Safety
                /// The object is alive, and each pointer is valid for the size that goes with it.
                pub unsafe fn $method(self, $($name: $type),*) -> $result {
                    let slot = unsafe { (*self.0.as_ptr()).add($slot) };
                    unsafe { (*slot.cast::<unsafe extern "C" fn(Self, $($type),*) -> $result>())(self, $($name),*) }
                }
            )*
        }
    };
}

pub type OpenAdapterGroup = unsafe extern "C" fn(*mut Option<AdapterGroup>) -> Status;

class!(AdapterGroup -> AdapterGroupParams,
    3: fn adapter(index: u32) -> Option<Adapter>);
class!(Adapter -> AdapterParams,
    4: fn open_device(device: *mut Option<Device>) -> Status);
class!(Device -> DeviceParams,
    3: fn group(index: u32) -> Option<Group>,
    5: fn symbol(name: *const c_char) -> *const TypedValue,
    7: fn timestamps(gpu: *mut u64, cpu: *mut u64, cpu_id: *mut u32) -> Status,
    9: fn find_override(name: *const c_char) -> Option<Override>);
class!(Group -> GroupParams,
    3: fn set(index: u32) -> Option<Set>,
    4: fn open_stream(set: Set, process: u32, nanoseconds: *mut u32, buffer_size: *mut u32) -> Status,
    5: fn read_stream(count: *mut u32, reports: *mut u8, flags: u32) -> Status,
    6: fn close_stream() -> Status);
class!(Set -> SetParams,
    3: fn metric(index: u32) -> Option<Metric>,
    4: fn information(index: u32) -> Option<Information>,
    9: fn filter(apis: u32) -> Status,
    10: fn calculate(
        reports: *const u8, size: u32, rows: *mut TypedValue, rows_size: u32, count: *mut u32, by_context: bool
    ) -> Status);
class!(Metric -> MetricParams);
class!(Information -> InformationParams);
class!(Override,
    3: fn set(params: *const FrequencyParams, size: u32) -> Status);

#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Text(pub *const c_char);

impl Text {
    /// # Safety
    /// The object that it describes is alive.
    pub unsafe fn read(self) -> String {
        if self.0.is_null() { String::new() } else { unsafe { CStr::from_ptr(self.0) }.to_string_lossy().into() }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct TypedValue {
    pub kind: u32,
    /// A union, of which a small member fills only the first bytes.
    pub bits: u64,
}

impl TypedValue {
    pub const U32: u32 = 0;
    pub const U64: u32 = 1;
    pub const FLOAT: u32 = 2;
    pub const BOOL: u32 = 3;

    pub fn integer(self) -> Option<u64> {
        match self.kind {
            Self::U32 => Some((self.bits as u32).into()),
            Self::U64 => Some(self.bits),
            Self::BOOL => Some((self.bits as u8).into()),
            _ => None,
        }
    }

    pub fn number(self) -> Option<f64> {
        let float = (self.kind == Self::FLOAT).then(|| f32::from_bits(self.bits as u32).into());
        float.or(self.integer().map(|integer| integer as f64))
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct AdapterGroupParams {
    pub version: [u32; 3],
    pub adapters: u32,
}

/// As of version 1.8.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AdapterParams {
    pub name: Text,
    pub system_and_vendor_ids: [u32; 5],
    pub device_id: u32,
    pub platform: u32,
    pub bus: u32,
    pub device: u32,
    pub function: u32,
    pub kind_and_capabilities: [u32; 2],
    pub domain: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct DeviceParams {
    pub version: [u32; 3],
    pub groups: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct GroupParams {
    pub symbol: Text,
    pub description: Text,
    pub measurements: u32,
    pub sets: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct SetParams {
    pub symbol: Text,
    pub name: Text,
    pub apis: u32,
    pub categories: u32,
    pub report_size: u32,
    pub query_report_size: u32,
    pub metrics: u32,
    pub informations: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct MetricParams {
    pub ids: [u32; 2],
    pub symbol: Text,
    pub name: Text,
    pub group: Text,
    pub description: Text,
    pub alias: Text,
    pub usage_and_apis: [u32; 2],
    pub result: u32,
    pub units: Text,
    pub kind: u32,
}

impl MetricParams {
    pub const FLOAT_RESULT: u32 = 3;
    /// Kinds.
    pub const TIMESTAMP: u32 = 4;
    pub const FLAG: u32 = 5;
    pub const RATIO: u32 = 6;
    pub const RAW: u32 = 7;
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct InformationParams {
    pub id: u32,
    pub symbol: Text,
}

#[repr(C)]
pub struct FrequencyParams {
    pub enable: bool,
    /// Zero is the GPU's highest.
    pub megahertz: u32,
    pub process: u32,
}
