//! Puts fake functions in front of the real driver's.

use std::{
    ffi::{CStr, CString, c_char, c_void},
    mem,
    sync::LazyLock,
};

use ash::vk;

use super::{device, pipelines, queries, resources};

pub type Gpu = vk::PhysicalDevice;
pub type Commands = vk::CommandBuffer;
pub type Callbacks = *const c_void;

struct Real {
    entry: ash::Entry,
    instance: ash::Instance,
}

/// The loader's core functions serve every instance and device.
static REAL: LazyLock<Real> = LazyLock::new(|| unsafe {
    let entry = crate::driver::load().unwrap();
    let program = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
    let instance = entry.create_instance(&vk::InstanceCreateInfo::default().application_info(&program), None).unwrap();
    Real { entry, instance }
});

pub fn real_entry() -> &'static ash::Entry {
    &REAL.entry
}

/// # Safety
/// `F` is a function pointer with the signature of `name`.
pub unsafe fn real<F: Copy>(name: &str) -> F {
    let name = CString::new(name).unwrap();
    let instance = if name.as_c_str() == c"vkCreateInstance" { vk::Instance::null() } else { REAL.instance.handle() };
    unsafe { mem::transmute_copy(&REAL.entry.get_instance_proc_addr(instance, name.as_ptr()).unwrap()) }
}

pub unsafe extern "system" fn instance_function(instance: vk::Instance, name: *const c_char) -> vk::PFN_vkVoidFunction {
    unsafe { find_fake(CStr::from_ptr(name)).or_else(|| REAL.entry.get_instance_proc_addr(instance, name)) }
}

pub fn find_fake(name: &CStr) -> vk::PFN_vkVoidFunction {
    [device::faked, resources::faked, pipelines::faked, queries::faked].into_iter().find_map(|faked| faked(name))
}

pub trait Outcome: Sized {
    fn failed(_: vk::Result) -> Option<Self> {
        None
    }
}

impl Outcome for () {}
impl Outcome for vk::PFN_vkVoidFunction {}
impl Outcome for vk::Result {
    fn failed(error: vk::Result) -> Option<Self> {
        Some(error)
    }
}

/// Each body has the state as `$fake`, and the real function as `$next`.
macro_rules! fakes {
    (
        $fake:ident, $next:ident;
        $(fn $name:ident($($argument:ident: $kind:ty),* $(,)?) $(-> $result:ty)? $body:block)*
    ) => {
        $(#[allow(unused_variables, unused_unsafe)]
        unsafe extern "system" fn $name($($argument: $kind),*) $(-> $result)? {
            use super::intercept::{Outcome, real};
            let $next = |$($argument: $kind),*| unsafe {
                real::<unsafe extern "system" fn($($kind),*) $(-> $result)?>(stringify!($name))($($argument),*)
            };
            super::with(|$fake| {
                $fake.seen.calls.push(stringify!($name));
                let failure = $fake.failure.filter(|failure| failure.function == stringify!($name));
                failure.and_then(|failure| Outcome::failed(failure.error)).unwrap_or_else(|| unsafe { $body })
            })
        })*

        pub fn faked(name: &std::ffi::CStr) -> vk::PFN_vkVoidFunction {
            let address = match name.to_str().ok()? {
                $(stringify!($name) => $name as *const (),)*
                _ => return None,
            };
            unsafe { std::mem::transmute(address) }
        }
    };
}
pub(super) use fakes;

/// Answers one of the two calls that fetch a list.
///
/// # Safety
/// `out` is null, or has room for `*count` items.
pub unsafe fn list<T: Copy>(items: &[T], count: *mut u32, out: *mut T) -> vk::Result {
    unsafe {
        if !out.is_null() {
            out.copy_from(items.as_ptr(), items.len().min(*count as usize));
        }
        *count = items.len() as u32;
    }
    vk::Result::SUCCESS
}
