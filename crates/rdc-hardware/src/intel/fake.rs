//! Metrics Discovery with two GPUs, as objects with virtual tables. It refuses what Intel's source refuses.

use std::{
    cell::RefCell,
    ffi::{CStr, c_char},
    fs,
    path::PathBuf,
    ptr::{self, NonNull},
    slice,
};

use super::interface::*;

const INVALID_PARAMETER: Status = 40;
const WRAP: u64 = 223_696_213_281;
/// Its time, and the running counts of cycles, of busy cycles and of bytes.
type Report = [u64; 4];

#[derive(Default)]
pub struct State {
    /// What the kernel makes of a request for a stream.
    pub stream_status: Status,
    /// The nanoseconds, cycles, busy cycles and bytes that pass before each report.
    pub steps: Vec<Report>,
    pub is_streaming: bool,
    /// The GPU's limits, lowest first.
    pub limits: Vec<PathBuf>,
    last: Report,
    remembered: Option<Report>,
}

thread_local!(pub static STATE: RefCell<State> = RefCell::default());

#[repr(C)]
struct Object {
    table: *const *const (),
    params: *mut (),
    children: Vec<Handle>,
    is_filtered: bool,
}

type Handle = Option<NonNull<Object>>;

fn object<P>(params: P, methods: &[(usize, *const ())], children: Vec<Handle>) -> Handle {
    let table = vec![ptr::null(); 11].leak();
    [(2, get_params as _), (3, child as _)].iter().chain(methods).for_each(|&(slot, method)| table[slot] = method);
    let params = Box::into_raw(Box::new(params)).cast();
    Some(Box::leak(Box::new(Object { table: table.as_ptr(), params, children, is_filtered: false })).into())
}

fn text(text: &'static CStr) -> Text {
    Text(text.as_ptr())
}

fn metric(symbol: &'static CStr, units: &'static CStr, kind: u32) -> Handle {
    let (symbol, units, none) = (text(symbol), text(units), Text(ptr::null()));
    let (name, description, result) = (symbol, text(c"It counts."), 1);
    let params = MetricParams {
        ids: [0; 2],
        symbol,
        name,
        group: none,
        description,
        alias: none,
        usage_and_apis: [0; 2],
        result,
        units,
        kind,
    };
    object(params, &[], Vec::new())
}

/// Its last metric counts bytes.
fn set(symbol: &'static CStr, apis: u32, bytes: &'static CStr) -> Handle {
    let symbol = text(symbol);
    let params = SetParams {
        symbol,
        name: symbol,
        apis,
        categories: 1,
        report_size: 32,
        query_report_size: 0,
        metrics: 5,
        informations: 1,
    };
    let metrics = vec![
        metric(c"GpuTime", c"ns", 0),
        metric(c"GpuCoreClocks", c"cycles", 1),
        metric(c"AvgGpuCoreFrequencyMHz", c"MHz", 1),
        metric(c"GPU_BUSY", c"percent", 0),
        metric(bytes, c"bytes", 3),
    ];
    object(params, &[(4, information as _), (9, filter as _), (10, calculate as _)], metrics)
}

fn group(symbol: &'static CStr, measurements: u32, sets: Vec<Handle>) -> Handle {
    let params = GroupParams { symbol: text(symbol), description: text(c""), measurements, sets: sets.len() as u32 };
    object(params, &[(4, open_stream as _), (5, read_stream as _), (6, close_stream as _)], sets)
}

fn adapter(device_id: u32, bus: u32) -> Handle {
    // SAFETY: its fields are numbers and a pointer.
    let params = AdapterParams { device_id, bus, ..unsafe { std::mem::zeroed() } };
    object(params, &[(4, open_device as _)], Vec::new())
}

pub unsafe extern "C" fn open(group: *mut Option<AdapterGroup>) -> Status {
    let params = AdapterGroupParams { version: [1, 14, 0], adapters: 2 };
    unsafe { *group.cast() = object(params, &[], vec![adapter(0x9a49, 0), adapter(0x56a0, 3)]) };
    ALREADY_INITIALIZED
}

extern "C" fn open_device(_: &Object, device: &mut Handle) -> Status {
    let main = vec![
        set(c"ComputeBasic", 0x401, c"SlmBytesRead"),
        set(c"RenderBasic", 0x401, c"GtiReadThroughput"),
        set(c"TestOa", 0x401, c"Counter0"),
        set(c"ForQueries", 0x400, c"QueryBytes"),
    ];
    let groups = vec![
        group(c"PipelineStatistics", 4, vec![set(c"PipelineStats", 0x401, c"IAVertices")]),
        group(c"OA", 5, main),
        group(c"OAM0", 1, vec![set(c"MediaSet1", 1, c"MediaBytes")]),
    ];
    let methods = [(5, symbol as _), (7, timestamps as _), (9, find_override as _)];
    *device = object(DeviceParams { version: [1, 14, 0], groups: 3 }, &methods, groups);
    OK
}

extern "C" fn get_params(this: &Object) -> *mut () {
    this.params
}

extern "C" fn child(this: &Object, index: u32) -> Handle {
    *this.children.get(index as usize)?
}

extern "C" fn information(_: &Object, _index: u32) -> Handle {
    object(InformationParams { id: 0, symbol: text(c"QueryBeginTime") }, &[], Vec::new())
}

unsafe extern "C" fn symbol(_: &Object, name: *const c_char) -> Option<&'static TypedValue> {
    match unsafe { CStr::from_ptr(name) }.to_bytes() {
        b"MaxTimestamp" => Some(&TypedValue { kind: TypedValue::U64, bits: WRAP }),
        b"GpuMaxFrequencyMHz" => Some(&TypedValue { kind: TypedValue::U32, bits: 0xdead_0000_0000 | 1300 }),
        _ => None,
    }
}

/// The clock is about to wrap.
extern "C" fn timestamps(_: &Object, gpu: &mut u64, _cpu: &mut u64, _id: &mut u32) -> Status {
    *gpu = WRAP - 1_000_000;
    STATE.with_borrow_mut(|state| state.last = [*gpu, 0, 0, 0]);
    OK
}

extern "C" fn filter(this: &mut Object, apis: u32) -> Status {
    this.is_filtered = apis == IO_STREAM;
    OK
}

extern "C" fn open_stream(this: &Object, set: Handle, process: u32, nanoseconds: &mut u32, _size: &mut u32) -> Status {
    // It is a power of two of the clock's ticks.
    *nanoseconds = 52 << (*nanoseconds / 52).ilog2();
    STATE.with_borrow_mut(|state| match () {
        () if process != 0 => NOT_SUPPORTED,
        () if !this.children.contains(&set) => INVALID_PARAMETER,
        () if state.is_streaming || *nanoseconds < 10_000 => GENERAL_ERROR,
        () => {
            state.is_streaming = state.stream_status == OK;
            state.remembered = None;
            state.stream_status
        }
    })
}

/// It gives fewer reports than there are, as a kernel does that has not yet seen them all.
unsafe extern "C" fn read_stream(_: &Object, count: &mut u32, reports: *mut Report, _flags: u32) -> Status {
    STATE.with_borrow_mut(|state| {
        if !state.is_streaming {
            return GENERAL_ERROR;
        }
        *count = (*count).min(state.steps.len().min(7) as u32);
        for (index, step) in state.steps.drain(..*count as usize).enumerate() {
            state.last = std::array::from_fn(|field| state.last[field] + step[field]);
            let [time, cycles, busy, bytes] = state.last;
            unsafe { reports.add(index).write_unaligned([time % WRAP, cycles, busy, bytes % (1 << 32)]) };
        }
        READ_PENDING
    })
}

extern "C" fn close_stream(_: &Object) -> Status {
    if STATE.with_borrow_mut(|state| std::mem::take(&mut state.is_streaming)) { OK } else { GENERAL_ERROR }
}

unsafe extern "C" fn calculate(
    this: &Object,
    reports: *const Report,
    size: u32,
    rows: *mut [TypedValue; 6],
    rows_size: u32,
    count: &mut u32,
    by_context: bool,
) -> Status {
    if by_context || !this.is_filtered {
        return GENERAL_ERROR;
    }
    if !size.is_multiple_of(32) || !rows_size.is_multiple_of(96) || rows_size / 96 < size / 32 {
        return INVALID_PARAMETER;
    }
    let rows = unsafe { slice::from_raw_parts_mut(rows, rows_size as usize / 96) };
    *count = 0;
    for report in (0..size as usize / 32).map(|index| unsafe { reports.add(index).read_unaligned() }) {
        let Some(before) = STATE.with_borrow_mut(|state| state.remembered.replace(report)) else { continue };
        let [_, cycles, busy, bytes] =
            std::array::from_fn(|field| report[field].wrapping_sub(before[field]) % (1 << 32));
        let time = (report[0] + WRAP - before[0]) % WRAP;
        let integer = |bits| TypedValue { kind: TypedValue::U64, bits };
        let busy = TypedValue { kind: TypedValue::FLOAT, bits: (100.0 * busy as f32 / cycles as f32).to_bits().into() };
        let frequency = integer(cycles * 1000 / time.max(1));
        rows[*count as usize] = [integer(time), integer(cycles), frequency, busy, integer(bytes), integer(report[0])];
        *count += 1;
    }
    OK
}

extern "C" fn find_override(_: &Object, _name: *const c_char) -> Handle {
    object(text(c"FrequencyOverride"), &[(3, set_frequency as _)], Vec::new())
}

extern "C" fn set_frequency(_: &Object, params: &FrequencyParams, size: u32) -> Status {
    if size != 12 || !params.enable || !(100..=1300).contains(&params.megahertz) {
        return INVALID_PARAMETER;
    }
    let write = |path: &PathBuf| fs::write(path, params.megahertz.to_string());
    STATE.with_borrow(|state| state.limits.iter().try_for_each(write)).map_or(FILE_NOT_FOUND, |()| OK)
}
