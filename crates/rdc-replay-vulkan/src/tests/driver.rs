//! A layer between replay and the real driver. Each thread has its own, so tests do not meet.
//!
//! Soundness: each function has the signature of the one that it stands in for, and is called as Vulkan requires.

#![allow(non_snake_case)]

use std::{
    cell::RefCell,
    collections::HashMap,
    ffi::{CStr, CString, c_char, c_void},
    mem, ptr, slice,
    sync::LazyLock,
    thread,
};

use ash::vk::{self, MemoryPropertyFlags as Memory};

use super::{
    compiler::{self, Compiler},
    counter_unit::{Command, CounterUnit},
};
use crate::driver::{array_at, find_in_chain};

/// How a device differs from the real one.
#[derive(Default)]
pub struct Fake {
    /// Its memory is apart from the host's, it aligns coarsely, and its first two queue families cannot draw.
    pub is_discrete: bool,
    /// With any, each timestamp is 1000 ticks after the one before, and the counter soon wraps.
    pub timestamp_bits: Option<u32>,
    pub lacking_formats: Vec<vk::Format>,
    pub lacking_extensions: Vec<&'static CStr>,
    pub sample_counts: Option<vk::SampleCountFlags>,
    pub edit_features: Option<fn(&mut vk::PhysicalDeviceFeatures)>,
    /// What the offsets of uniform, storage and texel buffers must be multiples of.
    pub offset_alignment: Option<u64>,
    pub driver_id: Option<vk::DriverId>,
    pub timestamp_period: Option<f32>,
    pub counters: CounterUnit,
    pub compiler: Compiler,
    pub failure: Option<Failure>,
    pub seen: Seen,
}

/// A function that fails, and how.
#[derive(Clone, Copy)]
pub struct Failure {
    pub function: &'static str,
    pub error: vk::Result,
}

#[derive(Default)]
pub struct Seen {
    pub calls: Vec<&'static str>,
    broken_rules: Vec<&'static str>,
    memory_types: HashMap<vk::DeviceMemory, u32>,
    query_types: HashMap<vk::QueryPool, vk::QueryType>,
    timestamps: u64,
    device: vk::Device,
}

const ALIGNMENT: u64 = 4096;
const GRAPHICS_FAMILY: u32 = 2;
const HOST_MEMORY: u32 = 2;

thread_local! {
    static FAKE: RefCell<Fake> = RefCell::default();
}

pub fn with<T>(work: impl FnOnce(&mut Fake) -> T) -> T {
    FAKE.with_borrow_mut(work)
}

/// Fails the test when it is dropped, if a rule was broken. A panic could not leave the driver's functions.
pub struct Verdict;

impl Drop for Verdict {
    fn drop(&mut self) {
        let Fake { seen, counters, .. } = FAKE.take();
        let broken = [seen.broken_rules, counters.finish()].concat();
        assert!(broken.is_empty() || thread::panicking(), "{broken:?}");
    }
}

impl Fake {
    pub fn install(self) -> (ash::Entry, Verdict) {
        FAKE.set(self);
        (unsafe { ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr: instance_function }) }, Verdict)
    }

    fn require(&mut self, holds: bool, rule: &'static str) {
        self.seen.broken_rules.extend((!holds).then_some(rule));
    }

    fn require_aligned(&mut self, offset: u64) {
        self.require(offset.is_multiple_of(self.offset_alignment.unwrap_or(1)), "a descriptor is not aligned");
    }

    fn family(&mut self, index: u32) -> u32 {
        self.require(index == if self.is_discrete { GRAPHICS_FAMILY } else { 0 }, "the queue family cannot draw");
        0
    }
}

struct Real {
    entry: ash::Entry,
    instance: ash::Instance,
}

/// The loader's core functions serve every instance and device.
static REAL: LazyLock<Real> = LazyLock::new(|| unsafe {
    let entry = ash::Entry::load().unwrap();
    let program = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
    let instance = entry.create_instance(&vk::InstanceCreateInfo::default().application_info(&program), None).unwrap();
    Real { entry, instance }
});

/// # Safety
/// `F` is a function pointer with the signature of `name`.
unsafe fn real<F: Copy>(name: &str) -> F {
    let name = CString::new(name).unwrap();
    unsafe { mem::transmute_copy(&REAL.entry.get_instance_proc_addr(REAL.instance.handle(), name.as_ptr()).unwrap()) }
}

unsafe extern "system" fn instance_function(instance: vk::Instance, name: *const c_char) -> vk::PFN_vkVoidFunction {
    unsafe { faked(CStr::from_ptr(name)).or_else(|| REAL.entry.get_instance_proc_addr(instance, name)) }
}

trait Outcome: Sized {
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
            let $next = |$($argument: $kind),*| unsafe {
                real::<unsafe extern "system" fn($($kind),*) $(-> $result)?>(stringify!($name))($($argument),*)
            };
            with(|$fake| {
                $fake.seen.calls.push(stringify!($name));
                let failure = $fake.failure.filter(|failure| failure.function == stringify!($name));
                failure.and_then(|failure| Outcome::failed(failure.error)).unwrap_or_else(|| unsafe { $body })
            })
        })*

        fn faked(name: &CStr) -> vk::PFN_vkVoidFunction {
            let address = match name.to_str().ok()? {
                $(stringify!($name) => $name as *const (),)*
                _ => return None,
            };
            unsafe { mem::transmute(address) }
        }
    };
}

/// Answers one of the two calls that fetch a list.
///
/// # Safety
/// `out` is null, or has room for `*count` items.
unsafe fn list<T: Copy>(items: &[T], count: *mut u32, out: *mut T) -> vk::Result {
    unsafe {
        if !out.is_null() {
            out.copy_from(items.as_ptr(), items.len().min(*count as usize));
        }
        *count = items.len() as u32;
    }
    vk::Result::SUCCESS
}

struct Found<T> {
    /// It is null if the chain has no such link.
    link: *mut T,
    /// The pointer that leads to the link.
    place: *mut *mut c_void,
}

/// # Safety
/// `place` points to the start of a valid chain.
unsafe fn link_to<T: vk::TaggedStructure>(mut place: *mut *mut c_void) -> Found<T> {
    unsafe {
        while let Some(link) =
            (*place).cast::<vk::BaseOutStructure>().as_mut().filter(|link| link.s_type != T::STRUCTURE_TYPE)
        {
            place = (&raw mut link.p_next).cast();
        }
        Found { link: (*place).cast(), place }
    }
}

type Gpu = vk::PhysicalDevice;
type Commands = vk::CommandBuffer;
type Callbacks = *const c_void;
type CounterFeatures = vk::PhysicalDevicePerformanceQueryFeaturesKHR<'static>;
type CompilerFeatures = vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR<'static>;

const COMPILER_EXTENSION: &CStr = vk::KHR_PIPELINE_EXECUTABLE_PROPERTIES_NAME;

fakes! { fake, next;
    fn vkGetDeviceProcAddr(device: vk::Device, name: *const c_char) -> vk::PFN_vkVoidFunction {
        faked(CStr::from_ptr(name)).or_else(|| next(device, name))
    }

    fn vkEnumerateDeviceExtensionProperties(
        gpu: Gpu,
        layer: *const c_char,
        count: *mut u32,
        out: *mut vk::ExtensionProperties,
    ) -> vk::Result {
        let mut known = 1024;
        let mut all = vec![vk::ExtensionProperties::default(); known as usize];
        let _ = next(gpu, layer, &mut known, all.as_mut_ptr());
        all.truncate(known as usize);
        all.retain(|one| !fake.lacking_extensions.contains(&one.extension_name_as_c_str().unwrap()));
        let counters = vk::ExtensionProperties::default().extension_name(vk::KHR_PERFORMANCE_QUERY_NAME);
        all.extend(counters.ok().filter(|_| fake.counters.is_offered));
        all.retain(|one| one.extension_name_as_c_str() != Ok(COMPILER_EXTENSION));
        let compiler = vk::ExtensionProperties::default().extension_name(COMPILER_EXTENSION);
        all.extend(compiler.ok().filter(|_| fake.compiler.is_offered));
        list(&all, count, out)
    }

    fn vkGetPhysicalDeviceFeatures2(gpu: Gpu, out: *mut vk::PhysicalDeviceFeatures2) {
        next(gpu, out);
        fake.edit_features.inspect(|edit| edit(&mut (*out).features));
        if let Some(own) = link_to::<CounterFeatures>(&raw mut (*out).p_next).link.as_mut() {
            own.performance_counter_query_pools = fake.counters.is_offered.into();
        }
        if let Some(own) = link_to::<CompilerFeatures>(&raw mut (*out).p_next).link.as_mut() {
            own.pipeline_executable_info = fake.compiler.is_offered.into();
        }
    }

    fn vkGetPhysicalDeviceProperties(gpu: Gpu, out: *mut vk::PhysicalDeviceProperties) {
        next(gpu, out);
        let limits = &mut (*out).limits;
        limits.framebuffer_color_sample_counts = fake.sample_counts.unwrap_or(limits.framebuffer_color_sample_counts);
        limits.timestamp_period = fake.timestamp_period.unwrap_or(limits.timestamp_period);
        if let Some(alignment) = fake.offset_alignment {
            limits.min_uniform_buffer_offset_alignment = alignment;
            limits.min_storage_buffer_offset_alignment = alignment;
            limits.min_texel_buffer_offset_alignment = alignment;
        }
    }

    fn vkGetPhysicalDeviceProperties2(gpu: Gpu, out: *mut vk::PhysicalDeviceProperties2) {
        next(gpu, out);
        if let Some(driver) = link_to::<vk::PhysicalDeviceDriverProperties>(&raw mut (*out).p_next).link.as_mut() {
            driver.driver_id = fake.driver_id.unwrap_or(driver.driver_id);
        }
    }

    fn vkGetPhysicalDeviceFormatProperties(gpu: Gpu, format: vk::Format, out: *mut vk::FormatProperties) {
        if fake.lacking_formats.contains(&format) { *out = Default::default() } else { next(gpu, format, out) }
    }

    fn vkGetPhysicalDeviceQueueFamilyProperties(gpu: Gpu, count: *mut u32, out: *mut vk::QueueFamilyProperties) {
        let mut own = vk::QueueFamilyProperties::default();
        next(gpu, &mut 1, &mut own);
        own.timestamp_valid_bits = fake.timestamp_bits.unwrap_or(own.timestamp_valid_bits);
        let all = [own.queue_flags(vk::QueueFlags::TRANSFER), own.queue_flags(vk::QueueFlags::COMPUTE), own];
        let _ = list(if fake.is_discrete { &all } else { &all[2..] }, count, out);
    }

    fn vkGetPhysicalDeviceMemoryProperties(gpu: Gpu, out: *mut vk::PhysicalDeviceMemoryProperties) {
        next(gpu, out);
        if fake.is_discrete {
            let kinds = [Memory::empty(), Memory::DEVICE_LOCAL, Memory::HOST_VISIBLE | Memory::HOST_COHERENT];
            *out = (*out).memory_types(&kinds.map(|flags| vk::MemoryType::default().property_flags(flags)));
        }
    }

    fn vkCreateDevice(
        gpu: Gpu,
        info: *const vk::DeviceCreateInfo,
        callbacks: Callbacks,
        out: *mut vk::Device,
    ) -> vk::Result {
        let mut info = *info;
        let mut names =
            slice::from_raw_parts(info.pp_enabled_extension_names, info.enabled_extension_count as usize).to_vec();
        let has_extension =
            names.extract_if(.., |name| CStr::from_ptr(*name) == vk::KHR_PERFORMANCE_QUERY_NAME).count() == 1;
        let Found { link: counters, place } = link_to::<CounterFeatures>((&raw mut info.p_next).cast());
        if let Some(counters) = counters.as_ref() {
            fake.counters.is_enabled = has_extension && counters.performance_counter_query_pools != 0;
            *place = counters.p_next;
        }
        let has_extension = names.extract_if(.., |name| CStr::from_ptr(*name) == COMPILER_EXTENSION).count() == 1;
        let Found { link: compiler, place } = link_to::<CompilerFeatures>((&raw mut info.p_next).cast());
        if let Some(compiler) = compiler.as_ref() {
            fake.compiler.is_enabled = has_extension && compiler.pipeline_executable_info != 0;
            *place = compiler.p_next;
        }
        let queues = [(*info.p_queue_create_infos)
            .queue_family_index(fake.family((*info.p_queue_create_infos).queue_family_index))];
        let info = info.enabled_extension_names(&names).queue_create_infos(&queues);
        next(gpu, &info, callbacks, out)
    }

    fn vkGetDeviceQueue(device: vk::Device, family: u32, index: u32, out: *mut vk::Queue) {
        fake.seen.device = device;
        next(device, fake.family(family), index, out)
    }

    fn vkCreateCommandPool(
        device: vk::Device,
        info: *const vk::CommandPoolCreateInfo,
        callbacks: Callbacks,
        out: *mut vk::CommandPool,
    ) -> vk::Result {
        next(device, &(*info).queue_family_index(fake.family((*info).queue_family_index)), callbacks, out)
    }

    fn vkGetBufferMemoryRequirements(device: vk::Device, buffer: vk::Buffer, out: *mut vk::MemoryRequirements) {
        next(device, buffer, out);
        if fake.is_discrete {
            *out = (*out).alignment(ALIGNMENT).memory_type_bits(0b111);
        }
    }

    fn vkGetImageMemoryRequirements(device: vk::Device, image: vk::Image, out: *mut vk::MemoryRequirements) {
        next(device, image, out);
        if fake.is_discrete {
            *out = (*out).alignment(16 * ALIGNMENT).memory_type_bits(0b10);
        }
    }

    fn vkAllocateMemory(
        device: vk::Device,
        info: *const vk::MemoryAllocateInfo,
        callbacks: Callbacks,
        out: *mut vk::DeviceMemory,
    ) -> vk::Result {
        let outcome = next(device, &(*info).memory_type_index(0), callbacks, out);
        fake.seen.memory_types.insert(*out, (*info).memory_type_index);
        outcome
    }

    fn vkMapMemory(
        device: vk::Device,
        memory: vk::DeviceMemory,
        offset: u64,
        size: u64,
        flags: u32,
        out: *mut *mut c_void,
    ) -> vk::Result {
        fake.require(
            !fake.is_discrete || fake.seen.memory_types[&memory] == HOST_MEMORY,
            "the host cannot see that memory",
        );
        next(device, memory, offset, size, flags, out)
    }

    fn vkBindBufferMemory(device: vk::Device, buffer: vk::Buffer, memory: vk::DeviceMemory, offset: u64) -> vk::Result {
        fake.require(!fake.is_discrete || offset.is_multiple_of(ALIGNMENT), "a buffer is not aligned");
        next(device, buffer, memory, offset)
    }

    fn vkBindImageMemory(device: vk::Device, image: vk::Image, memory: vk::DeviceMemory, offset: u64) -> vk::Result {
        let suits = offset.is_multiple_of(16 * ALIGNMENT) && fake.seen.memory_types[&memory] == 1;
        fake.require(!fake.is_discrete || suits, "an image's memory does not suit it");
        next(device, image, memory, offset)
    }

    fn vkCreateImage(
        device: vk::Device,
        info: *const vk::ImageCreateInfo,
        callbacks: Callbacks,
        out: *mut vk::Image,
    ) -> vk::Result {
        fake.require(!fake.lacking_formats.contains(&(*info).format), "the device lacks that format");
        fake.require(
            fake.sample_counts.is_none_or(|counts| counts.contains((*info).samples)),
            "the device lacks that sample count",
        );
        next(device, info, callbacks, out)
    }

    fn vkCreateBufferView(
        device: vk::Device,
        info: *const vk::BufferViewCreateInfo,
        callbacks: Callbacks,
        out: *mut vk::BufferView,
    ) -> vk::Result {
        fake.require_aligned((*info).offset);
        next(device, info, callbacks, out)
    }

    fn vkUpdateDescriptorSets(
        device: vk::Device,
        count: u32,
        writes: *const vk::WriteDescriptorSet,
        copy_count: u32,
        copies: *const c_void,
    ) {
        for write in array_at(writes, count) {
            for buffer in array_at(write.p_buffer_info, write.descriptor_count) {
                fake.require_aligned(buffer.offset);
            }
        }
        next(device, count, writes, copy_count, copies)
    }

    fn vkCmdBindDescriptorSets(
        commands: Commands,
        point: u32,
        layout: vk::PipelineLayout,
        first: u32,
        count: u32,
        sets: *const vk::DescriptorSet,
        offset_count: u32,
        offsets: *const u32,
    ) {
        for &offset in array_at(offsets, offset_count) {
            fake.require_aligned(offset.into());
        }
        next(commands, point, layout, first, count, sets, offset_count, offsets)
    }

    fn vkGetPipelineExecutablePropertiesKHR(
        device: vk::Device,
        info: *const vk::PipelineInfoKHR,
        count: *mut u32,
        out: *mut vk::PipelineExecutablePropertiesKHR<'static>,
    ) -> vk::Result {
        fake.require(fake.compiler.is_enabled, "03270: the feature is not enabled");
        list(&[compiler::executable()], count, out)
    }

    fn vkGetPipelineExecutableStatisticsKHR(
        device: vk::Device,
        info: *const vk::PipelineExecutableInfoKHR,
        count: *mut u32,
        out: *mut vk::PipelineExecutableStatisticKHR<'static>,
    ) -> vk::Result {
        let keeps = compiler::keeps(device, (*info).pipeline, vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR);
        fake.require(keeps, "03274: the pipeline keeps no statistics");
        list(&compiler::statistics(), count, out)
    }

    fn vkGetPipelineExecutableInternalRepresentationsKHR(
        device: vk::Device,
        info: *const vk::PipelineExecutableInfoKHR,
        count: *mut u32,
        out: *mut vk::PipelineExecutableInternalRepresentationKHR,
    ) -> vk::Result {
        let flag = vk::PipelineCreateFlags::CAPTURE_INTERNAL_REPRESENTATIONS_KHR;
        fake.require(compiler::keeps(device, (*info).pipeline, flag), "03278: the pipeline keeps no code");
        *count = 1;
        out.as_mut().map_or(vk::Result::SUCCESS, |form| compiler::write_assembly(form))
    }

    fn vkCreateGraphicsPipelines(
        device: vk::Device,
        cache: vk::PipelineCache,
        count: u32,
        info: *const vk::GraphicsPipelineCreateInfo,
        callbacks: Callbacks,
        out: *mut vk::Pipeline,
    ) -> vk::Result {
        compiler::add(device, (*info).flags, (*info).p_next, out, || next(device, cache, count, info, callbacks, out))
    }

    fn vkCreateComputePipelines(
        device: vk::Device,
        cache: vk::PipelineCache,
        count: u32,
        info: *const vk::ComputePipelineCreateInfo,
        callbacks: Callbacks,
        out: *mut vk::Pipeline,
    ) -> vk::Result {
        compiler::add(device, (*info).flags, (*info).p_next, out, || next(device, cache, count, info, callbacks, out))
    }

    fn vkCmdBindPipeline(commands: Commands, point: u32, pipeline: vk::Pipeline) {
        let keeps = compiler::keeps(fake.seen.device, pipeline, vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR);
        fake.require(!keeps, "a pipeline that was compiled to be inspected is run");
        next(commands, point, pipeline)
    }

    fn vkWaitForFences(device: vk::Device, count: u32, fences: *const vk::Fence, all: u32, timeout: u64) -> vk::Result {
        next(device, count, fences, all, timeout)
    }

    fn vkQueueWaitIdle(queue: vk::Queue) -> vk::Result {
        next(queue)
    }

    fn vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR(
        gpu: Gpu,
        family: u32,
        count: *mut u32,
        counters: *mut vk::PerformanceCounterKHR,
        texts: *mut vk::PerformanceCounterDescriptionKHR,
    ) -> vk::Result {
        fake.family(family);
        let listed = fake.counters.list();
        let _ = list(&listed.0, count, counters);
        list(&listed.1, count, texts)
    }

    fn vkGetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR(
        gpu: Gpu,
        info: *const vk::QueryPoolPerformanceCreateInfoKHR,
        out: *mut u32,
    ) {
        fake.family((*info).queue_family_index);
        *out = fake
            .counters
            .passes(slice::from_raw_parts((*info).p_counter_indices, (*info).counter_index_count as usize))
            .len() as u32;
    }

    fn vkAcquireProfilingLockKHR(device: vk::Device, info: *const c_void) -> vk::Result {
        fake.counters.set_lock(true);
        vk::Result::SUCCESS
    }

    fn vkReleaseProfilingLockKHR(device: vk::Device) {
        fake.counters.set_lock(false)
    }

    fn vkCreateQueryPool(
        device: vk::Device,
        info: *const vk::QueryPoolCreateInfo,
        callbacks: Callbacks,
        out: *mut vk::QueryPool,
    ) -> vk::Result {
        let Some(own) = find_in_chain::<vk::QueryPoolPerformanceCreateInfoKHR>((*info).p_next) else {
            let outcome = next(device, info, callbacks, out);
            fake.seen.query_types.insert(*out, (*info).query_type);
            return outcome;
        };
        fake.family(own.queue_family_index);
        *out = fake.counters.create_pool(
            slice::from_raw_parts(own.p_counter_indices, own.counter_index_count as usize),
            (*info).query_count,
        );
        vk::Result::SUCCESS
    }

    fn vkDestroyQueryPool(device: vk::Device, pool: vk::QueryPool, callbacks: Callbacks) {
        if pool == CounterUnit::pool() { fake.counters.destroy_pool() } else { next(device, pool, callbacks) }
    }

    fn vkAllocateCommandBuffers(
        device: vk::Device,
        info: *const vk::CommandBufferAllocateInfo,
        out: *mut Commands,
    ) -> vk::Result {
        let outcome = next(device, info, out);
        fake.counters.allocate(*out, (*info).command_pool);
        outcome
    }

    fn vkDestroyCommandPool(device: vk::Device, pool: vk::CommandPool, callbacks: Callbacks) {
        fake.counters.free(pool);
        next(device, pool, callbacks)
    }

    fn vkBeginCommandBuffer(commands: Commands, info: *const c_void) -> vk::Result {
        fake.counters.begin(commands);
        next(commands, info)
    }

    fn vkCmdResetQueryPool(commands: Commands, pool: vk::QueryPool, first: u32, count: u32) {
        if pool == CounterUnit::pool() {
            fake.counters.record(commands, Command::Reset { first, count })
        } else {
            next(commands, pool, first, count)
        }
    }

    fn vkCmdBeginQuery(commands: Commands, pool: vk::QueryPool, query: u32, flags: u32) {
        if pool == CounterUnit::pool() {
            fake.counters.record(commands, Command::Begin(query))
        } else {
            next(commands, pool, query, flags)
        }
    }

    fn vkCmdEndQuery(commands: Commands, pool: vk::QueryPool, query: u32) {
        if pool == CounterUnit::pool() {
            fake.counters.record(commands, Command::End(query))
        } else {
            next(commands, pool, query)
        }
    }

    fn vkCmdWriteTimestamp(commands: Commands, stage: u32, pool: vk::QueryPool, query: u32) {
        fake.require(fake.timestamp_bits != Some(0), "the queue has no timestamps");
        next(commands, stage, pool, query)
    }

    fn vkCmdBeginRenderPass(commands: Commands, info: *const c_void, contents: u32) {
        fake.counters.record(commands, Command::BeginPass);
        next(commands, info, contents)
    }

    fn vkCmdNextSubpass(commands: Commands, contents: u32) {
        fake.counters.record(commands, Command::NextSubpass);
        next(commands, contents)
    }

    fn vkCmdEndRenderPass(commands: Commands) {
        fake.counters.record(commands, Command::EndPass);
        next(commands)
    }

    fn vkCmdDraw(commands: Commands, vertices: u32, instances: u32, first: u32, first_instance: u32) {
        fake.counters.record(commands, Command::Draw);
        next(commands, vertices, instances, first, first_instance)
    }

    fn vkQueueSubmit(queue: vk::Queue, count: u32, batches: *const vk::SubmitInfo, fence: vk::Fence) -> vk::Result {
        let pass = find_in_chain::<vk::PerformanceQuerySubmitInfoKHR>((*batches).p_next)
            .map_or(0, |info| info.counter_pass_index);
        fake.counters.submit(*(*batches).p_command_buffers, pass);
        next(queue, count, &vk::SubmitInfo { p_next: ptr::null(), ..*batches }, fence)
    }

    fn vkGetQueryPoolResults(
        device: vk::Device,
        pool: vk::QueryPool,
        first: u32,
        count: u32,
        size: usize,
        out: *mut u64,
        stride: u64,
        flags: vk::QueryResultFlags,
    ) -> vk::Result {
        let slots = || slice::from_raw_parts_mut(out, size / 8).chunks_mut(stride as usize / 8);
        if pool == CounterUnit::pool() {
            let mut outcomes =
                (first..first + count).zip(slots()).map(|(query, slot)| fake.counters.results(query, flags, slot));
            return outcomes.find(|&outcome| outcome != vk::Result::SUCCESS).unwrap_or_default();
        }
        let outcome = next(device, pool, first, count, size, out, stride, flags);
        if let Some(bits) = fake.timestamp_bits.filter(|_| fake.seen.query_types[&pool] == vk::QueryType::TIMESTAMP) {
            for slot in slots() {
                slot[0] = (1000 * fake.seen.timestamps).wrapping_sub(3500) % (1 << bits);
                fake.seen.timestamps += 1;
            }
        }
        outcome
    }
}
