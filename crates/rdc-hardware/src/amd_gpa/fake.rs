//! A GPUPerfAPI for tests, which refuses what the real one's source refuses, with the same statuses. Each thread has its own.
//!
//! Soundness: each function has the signature of the one that it stands in for, and follows only pointers that it must.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    ffi::{CStr, c_char, c_void},
    ptr,
};

use super::{
    Context, GpuPerfApi,
    library::{self, HARDWARE_NOT_SUPPORTED, Id, Log, OK, Status, Table, VulkanContext},
};
use crate::Api;

struct FakeCounter {
    name: &'static CStr,
    is_float: bool,
    usage: u32,
    /// Its value for one unit of work.
    rate: f64,
    /// Counters of different banks take different passes.
    bank: u32,
}

const COUNTERS: [FakeCounter; 5] = [
    FakeCounter { name: c"GPUTime", is_float: true, usage: 7, rate: 500.0, bank: 0 },
    FakeCounter { name: c"PSBusy", is_float: true, usage: 1, rate: 30.0, bank: 1 },
    FakeCounter { name: c"Waves", is_float: false, usage: 5, rate: 1.0, bank: 1 },
    FakeCounter { name: c"FetchSize", is_float: false, usage: 6, rate: 2.0, bank: 2 },
    FakeCounter { name: c"Stall", is_float: true, usage: 3, rate: 250.0, bank: 2 },
];
const FAILED: Status = -23;

#[derive(Default)]
pub struct Fake {
    /// Gives the GPU's work so far.
    pub work: Option<fn() -> u32>,
    pub is_too_old: bool,
    /// Opening a context logs this error, and gives this status.
    pub refusal: Option<(Status, &'static CStr)>,
    pub has_fixed_clocks: bool,
    pub open_objects: u32,
    log: Option<Log>,
    is_initialised: bool,
    is_vulkan: bool,
    /// It outlasts a session that is deleted as it runs.
    is_session_active: bool,
    enabled: Vec<usize>,
    /// The work of each sample, by pass.
    passes: BTreeMap<u32, BTreeMap<u32, u32>>,
    open_pass: Option<u32>,
    /// Its ID, and the work before it.
    open_sample: Option<(u32, u32)>,
}

thread_local!(static FAKE: RefCell<Fake> = RefCell::default());

pub fn with<T>(work: impl FnOnce(&mut Fake) -> T) -> T {
    FAKE.with_borrow_mut(work)
}

impl Fake {
    pub fn counting(work: fn() -> u32) -> Self {
        Self { work: Some(work), ..Self::default() }
    }

    pub fn open(self, api: Api) -> GpuPerfApi {
        FAKE.set(Self { is_vulkan: matches!(api, Api::Vulkan(_)), ..self });
        let table = unsafe { Table::start(get_table) };
        GpuPerfApi(table.and_then(|table| unsafe { Context::open(Box::leak(Box::new(table)), api) }))
    }

    /// The bank of each pass.
    fn banks(&self) -> Vec<u32> {
        let mut banks: Vec<_> = self.enabled.iter().map(|&index| COUNTERS[index].bank).collect();
        banks.sort_unstable();
        banks.dedup();
        banks
    }

    fn work_so_far(&self) -> u32 {
        self.work.map_or(0, |work| work())
    }
}

/// Runs a call, whose error is its status.
fn call(body: impl FnOnce(&mut Fake) -> Result<(), Status>) -> Status {
    with(body).err().unwrap_or(OK)
}

fn require(holds: bool, otherwise: Status) -> Result<(), Status> {
    if holds { Ok(()) } else { Err(otherwise) }
}

unsafe fn give<T>(out: *mut T, value: T) -> Status {
    unsafe { out.write(value) };
    OK
}

unsafe extern "C" fn get_table(table: *mut Table) -> Status {
    unsafe {
        if (*table).major_version != library::MAJOR_VERSION || with(|fake| fake.is_too_old) {
            return library::MAJOR_VERSION_MISMATCH;
        }
        (*table).register_log = register_log;
        (*table).initialise = initialise;
        (*table).open_context = open_context;
        (*table).close_context = delete;
        (*table).counter_count = counter_count;
        (*table).counter_name = counter_name;
        (*table).counter_description = counter_name;
        (*table).counter_data_type = counter_data_type;
        (*table).counter_usage = counter_usage;
        (*table).create_session = create_session;
        (*table).delete_session = delete;
        (*table).begin_session = begin_session;
        (*table).end_session = end_session;
        (*table).abort_session = abort_session;
        (*table).enable_counter = enable_counter;
        (*table).pass_count = pass_count;
        (*table).begin_command_list = begin_command_list;
        (*table).end_command_list = end_command_list;
        (*table).begin_sample = begin_sample;
        (*table).end_sample = end_sample;
        (*table).sample_result = sample_result;
    }
    OK
}

extern "C" fn register_log(_: u32, log: Log) -> Status {
    with(|fake| fake.log = Some(log));
    OK
}

extern "C" fn initialise(_: u32) -> Status {
    call(|fake| require(!std::mem::replace(&mut fake.is_initialised, true), -32))
}

unsafe extern "C" fn open_context(info: *mut c_void, flags: u32, out: *mut Id) -> Status {
    call(|fake| {
        require(fake.is_initialised, -31)?;
        require(!info.is_null(), -1)?;
        if let Some((status, message)) = fake.refusal {
            fake.log.inspect(|log| unsafe { log(1, message.as_ptr()) });
            return Err(status);
        }
        require(!fake.is_vulkan || unsafe { has_old_names(&*info.cast()) }, HARDWARE_NOT_SUPPORTED)?;
        fake.has_fixed_clocks = flags & 0x8 == 0;
        fake.open_objects += 1;
        unsafe { out.write(ptr::dangling_mut()) };
        Ok(())
    })
}

/// The instance has VK_KHR_get_physical_device_properties2 enabled, though Vulkan 1.1 has its functions too.
unsafe fn has_old_names(context: &VulkanContext) -> bool {
    type Find = unsafe extern "system" fn(*mut c_void, *const c_char) -> *const c_void;
    let find = unsafe { std::mem::transmute::<*mut c_void, Find>(context.get_instance_proc_addr) };
    !unsafe { find(context.instance, c"vkGetPhysicalDeviceProperties2KHR".as_ptr()) }.is_null()
}

extern "C" fn delete(_: Id) -> Status {
    with(|fake| fake.open_objects -= 1);
    OK
}

unsafe extern "C" fn counter_count(_: Id, out: *mut u32) -> Status {
    unsafe { give(out, COUNTERS.len() as u32) }
}

unsafe extern "C" fn counter_name(_: Id, index: u32, out: *mut *const c_char) -> Status {
    unsafe { give(out, COUNTERS[index as usize].name.as_ptr()) }
}

unsafe extern "C" fn counter_data_type(_: Id, index: u32, out: *mut u32) -> Status {
    unsafe { give(out, (!COUNTERS[index as usize].is_float).into()) }
}

unsafe extern "C" fn counter_usage(_: Id, index: u32, out: *mut u32) -> Status {
    unsafe { give(out, COUNTERS[index as usize].usage) }
}

unsafe extern "C" fn create_session(_: Id, _: u32, out: *mut Id) -> Status {
    with(|fake| {
        fake.open_objects += 1;
        fake.enabled.clear();
        fake.passes.clear();
        fake.open_pass = None;
        fake.open_sample = None;
    });
    unsafe { give(out, ptr::dangling_mut()) }
}

extern "C" fn enable_counter(_: Id, index: u32) -> Status {
    call(|fake| {
        require(!fake.enabled.contains(&(index as usize)), -6)?;
        fake.enabled.push(index as usize);
        Ok(())
    })
}

unsafe extern "C" fn pass_count(_: Id, out: *mut u32) -> Status {
    unsafe { give(out, with(|fake| fake.banks().len() as u32)) }
}

extern "C" fn begin_session(_: Id) -> Status {
    call(|fake| {
        require(!fake.enabled.is_empty(), -7)?;
        require(!std::mem::replace(&mut fake.is_session_active, true), -42)
    })
}

extern "C" fn end_session(_: Id) -> Status {
    call(|fake| {
        require(fake.is_session_active, -36)?;
        require(fake.passes.len() == fake.banks().len(), -12)?;
        let is_alike = fake.passes.values().all(|samples| samples.len() == fake.passes[&0].len());
        require(is_alike && fake.open_pass.is_none(), -22)?;
        fake.is_session_active = false;
        Ok(())
    })
}

extern "C" fn abort_session(_: Id) -> Status {
    with(|fake| fake.is_session_active = false);
    -12
}

unsafe extern "C" fn begin_command_list(_: Id, pass: u32, commands: *mut c_void, kind: u32, out: *mut Id) -> Status {
    call(|fake| {
        require(fake.is_session_active, -36)?;
        require(commands.is_null() != fake.is_vulkan && (kind == 0) != fake.is_vulkan, -27)?;
        require(unsafe { *out }.is_null(), -10)?;
        require((pass as usize) < fake.banks().len(), FAILED)?;
        fake.passes.entry(pass).or_default();
        fake.open_pass = Some(pass);
        unsafe { out.write(ptr::dangling_mut()) };
        Ok(())
    })
}

extern "C" fn end_command_list(_: Id) -> Status {
    call(|fake| require(fake.open_pass.take().is_some(), -9))
}

extern "C" fn begin_sample(sample: u32, _: Id) -> Status {
    call(|fake| {
        let pass = fake.open_pass.ok_or(FAILED)?;
        require(fake.open_sample.is_none() && !fake.passes[&pass].contains_key(&sample), FAILED)?;
        fake.open_sample = Some((sample, fake.work_so_far()));
        Ok(())
    })
}

extern "C" fn end_sample(_: Id) -> Status {
    call(|fake| {
        let (sample, before) = fake.open_sample.take().ok_or(FAILED)?;
        let work = fake.work_so_far() - before;
        fake.passes.entry(fake.open_pass.ok_or(FAILED)?).or_default().insert(sample, work);
        Ok(())
    })
}

unsafe extern "C" fn sample_result(_: Id, sample: u32, size: usize, out: *mut c_void) -> Status {
    call(|fake| {
        require(!fake.is_session_active, -37)?;
        require(size >= 8 * fake.enabled.len(), -21)?;
        for (place, &index) in fake.enabled.iter().enumerate() {
            let FakeCounter { is_float, rate, bank, .. } = COUNTERS[index];
            let pass = fake.banks().partition_point(|&other| other < bank) as u32;
            let value = rate * f64::from(*fake.passes[&pass].get(&sample).ok_or(-18)?);
            unsafe { out.cast::<u64>().add(place).write(if is_float { value.to_bits() } else { value as u64 }) };
        }
        Ok(())
    })
}
