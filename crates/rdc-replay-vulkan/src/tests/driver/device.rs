//! What the device says that it has, and its creation and queue.

use std::{
    ffi::{CStr, c_char, c_void},
    slice,
};

use ash::vk::{self, MemoryPropertyFlags as Memory, StructureType as Type};

use super::intercept::{Callbacks, Gpu, fakes, find_fake, list};
use crate::driver::array_at;

type CounterFeatures = vk::PhysicalDevicePerformanceQueryFeaturesKHR<'static>;
type IndexingProperties = vk::PhysicalDeviceDescriptorIndexingProperties<'static>;
type SubsetFeatures = vk::PhysicalDevicePortabilitySubsetFeaturesKHR<'static>;
type SubsetProperties = vk::PhysicalDevicePortabilitySubsetPropertiesKHR<'static>;
type CompilerFeatures = vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR<'static>;

const FEATURES_OF_EXTENSIONS: [(&CStr, Type); 5] = [
    (vk::EXT_COLOR_WRITE_ENABLE_NAME, Type::PHYSICAL_DEVICE_COLOR_WRITE_ENABLE_FEATURES_EXT),
    (vk::EXT_EXTENDED_DYNAMIC_STATE_NAME, Type::PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_FEATURES_EXT),
    (vk::EXT_EXTENDED_DYNAMIC_STATE2_NAME, Type::PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_2_FEATURES_EXT),
    (vk::EXT_VERTEX_INPUT_DYNAMIC_STATE_NAME, Type::PHYSICAL_DEVICE_VERTEX_INPUT_DYNAMIC_STATE_FEATURES_EXT),
    (vk::KHR_DYNAMIC_RENDERING_NAME, Type::PHYSICAL_DEVICE_DYNAMIC_RENDERING_FEATURES),
];
const COMPILER_EXTENSION: &CStr = vk::KHR_PIPELINE_EXECUTABLE_PROPERTIES_NAME;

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

/// # Safety
/// `link` is null, or starts a valid chain of features.
unsafe fn clear_first_feature(mut link: *mut vk::BaseOutStructure, s_type: Type) {
    while !link.is_null() {
        unsafe {
            if (*link).s_type == s_type {
                link.add(1).cast::<vk::Bool32>().write(vk::FALSE);
            }
            link = (*link).p_next;
        }
    }
}

fakes! { fake, next;
    fn vkCreateInstance(info: *const vk::InstanceCreateInfo, callbacks: Callbacks, out: *mut vk::Instance) -> vk::Result {
        let names = array_at((*info).pp_enabled_extension_names, (*info).enabled_extension_count);
        let has_extension = names.iter().any(|&name| CStr::from_ptr(name) == vk::KHR_PORTABILITY_ENUMERATION_NAME);
        let has_flag = (*info).flags.contains(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        fake.require(has_extension || !has_flag, "portability enumeration lacks its extension");
        match (fake.has_no_loader, has_flag) {
            (true, _) if has_extension => vk::Result::ERROR_EXTENSION_NOT_PRESENT,
            (false, false) if fake.subset.is_some() => vk::Result::ERROR_INCOMPATIBLE_DRIVER,
            _ => next(info, callbacks, out),
        }
    }

    fn vkGetDeviceProcAddr(device: vk::Device, name: *const c_char) -> vk::PFN_vkVoidFunction {
        find_fake(CStr::from_ptr(name)).or_else(|| next(device, name))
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
        let subset = vk::ExtensionProperties::default().extension_name(vk::KHR_PORTABILITY_SUBSET_NAME);
        all.extend(subset.ok().filter(|_| fake.subset.is_some()));
        list(&all, count, out)
    }

    fn vkGetPhysicalDeviceFeatures2(gpu: Gpu, out: *mut vk::PhysicalDeviceFeatures2) {
        next(gpu, out);
        for (_, s_type) in FEATURES_OF_EXTENSIONS.iter().filter(|(name, _)| fake.lacking_extensions.contains(name)) {
            clear_first_feature((*out).p_next.cast(), *s_type);
        }
        fake.edit_features.inspect(|edit| edit(&mut (*out).features));
        if let Some(own) = link_to::<CounterFeatures>(&raw mut (*out).p_next).link.as_mut() {
            own.performance_counter_query_pools = fake.counters.is_offered.into();
        }
        if let Some(own) = link_to::<CompilerFeatures>(&raw mut (*out).p_next).link.as_mut() {
            own.pipeline_executable_info = fake.compiler.is_offered.into();
        }
        if let Some(own) = link_to::<SubsetFeatures>(&raw mut (*out).p_next).link.as_mut() {
            *own = SubsetFeatures { p_next: own.p_next, ..fake.subset.unwrap_or_default() };
        }
    }

    fn vkGetPhysicalDeviceProperties(gpu: Gpu, out: *mut vk::PhysicalDeviceProperties) {
        next(gpu, out);
        if fake.is_validated_1_2 {
            (*out).api_version = vk::API_VERSION_1_2;
        }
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
        if let Some(indexing) = link_to::<IndexingProperties>(&raw mut (*out).p_next).link.as_mut() {
            indexing.robust_buffer_access_update_after_bind = (!fake.lacks_robust_updates).into();
        }
        if let Some(subset) = link_to::<SubsetProperties>(&raw mut (*out).p_next).link.as_mut() {
            subset.min_vertex_input_binding_stride_alignment = fake.stride_alignment;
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
        let has_extension =
            names.extract_if(.., |name| CStr::from_ptr(*name) == vk::KHR_PORTABILITY_SUBSET_NAME).count() == 1;
        fake.require(has_extension == fake.subset.is_some(), "the portability subset is not enabled");
        let Found { link: subset, place } = link_to::<SubsetFeatures>((&raw mut info.p_next).cast());
        let enabled = subset.as_ref().map(|subset| {
            *place = subset.p_next;
            SubsetFeatures { p_next: std::ptr::null_mut(), ..*subset }
        });
        // ash's structures cannot be compared.
        let [enabled, offered] = [enabled, fake.subset].map(|features| format!("{:?}", features.unwrap_or_default()));
        fake.require(enabled == offered, "the portability subset's features are not those that it offers");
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

    fn vkWaitForFences(device: vk::Device, count: u32, fences: *const vk::Fence, all: u32, timeout: u64) -> vk::Result {
        next(device, count, fences, all, timeout)
    }

    fn vkQueueWaitIdle(queue: vk::Queue) -> vk::Result {
        next(queue)
    }
}
