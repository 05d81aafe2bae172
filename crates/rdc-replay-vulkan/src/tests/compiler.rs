//! A compiler as `VK_KHR_pipeline_executable_properties` describes it. It makes one executable of every pipeline.

use std::{
    collections::BTreeMap,
    ffi::{CStr, c_void},
    sync::Mutex,
};

use ash::vk::{self, PipelineCreateFlags as Flags, PipelineExecutableStatisticFormatKHR as Format};

use crate::driver::{array_at, find_in_chain};

pub const ASSEMBLY: &CStr = c"v_mov_b32 v0, 1.0\ns_endpgm\n";

#[derive(Default)]
pub struct Compiler {
    pub is_offered: bool,
    pub is_enabled: bool,
}

/// The flags of each pipeline. Replay compiles on other threads than a test's.
static PIPELINES: Mutex<BTreeMap<(vk::Device, vk::Pipeline), Flags>> = Mutex::new(BTreeMap::new());

pub fn keeps(device: vk::Device, pipeline: vk::Pipeline, flag: Flags) -> bool {
    PIPELINES.lock().unwrap().get(&(device, pipeline)).is_some_and(|flags| flags.contains(flag))
}

/// Refuses a pipeline that keeps its code unless its libraries do, and the reverse.
///
/// # Safety
/// `chain` is that of a valid recipe, and `create` writes its pipeline to `out`.
pub unsafe fn add(
    device: vk::Device,
    flags: Flags,
    chain: *const c_void,
    out: *mut vk::Pipeline,
    create: impl FnOnce() -> vk::Result,
) -> vk::Result {
    let wide = unsafe { find_in_chain::<vk::PipelineCreateFlags2CreateInfoKHR>(chain) };
    let flags = wide.map_or(flags, |wide| Flags::from_raw(wide.flags.as_raw() as u32));
    let list = unsafe { find_in_chain::<vk::PipelineLibraryCreateInfoKHR>(chain) };
    let libraries = list.map_or(&[][..], |list| unsafe { array_at(list.p_libraries, list.library_count) });
    let code = Flags::CAPTURE_INTERNAL_REPRESENTATIONS_KHR;
    if libraries.iter().any(|&library| keeps(device, library, code) != flags.contains(code)) {
        return vk::Result::ERROR_VALIDATION_FAILED_EXT;
    }
    let outcome = create();
    PIPELINES.lock().unwrap().insert((device, unsafe { *out }), flags);
    outcome
}

pub fn executable() -> vk::PipelineExecutablePropertiesKHR<'static> {
    let stages = vk::ShaderStageFlags::VERTEX | vk::ShaderStageFlags::GEOMETRY;
    vk::PipelineExecutablePropertiesKHR::default().name(c"Merged").unwrap().stages(stages).subgroup_size(64)
}

pub fn statistics() -> [vk::PipelineExecutableStatisticKHR<'static>; 4] {
    type Value = vk::PipelineExecutableStatisticValueKHR;
    // The rest of the union is whatever was there.
    let mut no = Value { u64: u64::MAX };
    no.b32 = vk::FALSE;
    [
        (c"Registers", Format::UINT64, Value { u64: 24 }),
        (c"Balance", Format::INT64, Value { i64: -3 }),
        (c"Cycles", Format::FLOAT64, Value { f64: 1.5 }),
        (c"Spills", Format::BOOL32, no),
    ]
    .map(|(name, format, value)| {
        vk::PipelineExecutableStatisticKHR::default().name(name).unwrap().format(format).value(value)
    })
}

/// # Safety
/// The form's data is null, or has its size.
pub unsafe fn write_assembly(form: &mut vk::PipelineExecutableInternalRepresentationKHR) -> vk::Result {
    let bytes = ASSEMBLY.to_bytes_with_nul();
    if !form.p_data.is_null() {
        if form.data_size < bytes.len() {
            return vk::Result::INCOMPLETE;
        }
        unsafe { form.p_data.cast::<u8>().copy_from(bytes.as_ptr(), bytes.len()) };
    }
    *form = form.name(c"Assembly").unwrap().is_text(true);
    form.data_size = bytes.len();
    vk::Result::SUCCESS
}
