//! The functions of NvPerf that are used. Each takes one structure, which holds its arguments and its results.
//!
//! The fields are in the order of the `NVPW_*_Params` of the Nsight Perf SDK's headers, after the size and the private
//! pointer that every one begins with. A function's own size ends with its last field, before any padding.

use std::{
    ffi::{c_char, c_void},
    mem::offset_of,
};

pub trait Function {
    const SYMBOL: &str;
    const SIZE: usize;
}

pub type Handle = *mut c_void;
pub type Text = *const c_char;
/// A C boolean.
pub type Flag = u8;

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Request {
    index: usize,
    kind: u8,
    rollup: u8,
    submetric: u16,
}

#[repr(C)]
pub struct RawCounter {
    pub private: Handle,
    pub name: Text,
    /// 0 lets the library choose.
    pub domain: u32,
    pub keeps_instances: Flag,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Dimension {
    pub unit: u32,
    pub exponent: i8,
}

#[repr(C)]
pub struct ImageOptions {
    pub size: usize,
    pub prefix: *const u8,
    pub prefix_size: usize,
    pub most_samples: u32,
    /// 0 fills it once.
    pub append_mode: u32,
}

pub const REQUEST_SIZE: usize = offset_of!(Request, submetric) + size_of::<u16>();
pub const RAW_COUNTER_SIZE: usize = offset_of!(RawCounter, keeps_instances) + size_of::<Flag>();
pub const DIMENSION_SIZE: usize = offset_of!(Dimension, exponent) + size_of::<i8>();

macro_rules! functions {
    ($($name:ident = $symbol:ident { $($field:ident: $kind:ty),* $(,)? })*) => {$(
        #[repr(C)]
        #[derive(Clone, Copy, Default)]
        pub struct $name {
            $(pub $field: $kind),*
        }

        impl Function for $name {
            const SYMBOL: &str = stringify!($symbol);
            const SIZE: usize = *[0, $(offset_of!(Self, $field) + size_of::<$kind>()),*].last().unwrap();
        }
    )*};
}

functions! {
    SetLibraryLoadPaths = NVPW_SetLibraryLoadPaths { count: usize, paths: *const Text }
    InitializeHost = NVPW_InitializeHost {}
    InitializeTarget = NVPW_InitializeTarget {}

    VulkanLoadDriver = NVPW_VK_LoadDriver { instance: Handle }
    VulkanGetDeviceIndex = NVPW_VK_Device_GetDeviceIndex {
        physical_device: Handle, sli_index: usize, device: usize, instance: Handle, logical_device: Handle,
        get_instance_proc_addr: Handle, get_device_proc_addr: Handle,
    }
    EglLoadDriver = NVPW_EGL_LoadDriver {}
    EglGetDeviceIndex = NVPW_EGL_GraphicsContext_GetDeviceIndex { sli_index: usize, device: usize }
    OpenGlLoadDriver = NVPW_OpenGL_LoadDriver {}
    OpenGlGetDeviceIndex = NVPW_OpenGL_GraphicsContext_GetDeviceIndex { sli_index: usize, device: usize }
    DeviceGetNames = NVPW_Device_GetNames { device: usize, device_name: Text, chip_name: Text }

    EvaluatorScratchSize = NVPW_Device_MetricsEvaluator_CalculateScratchBufferSize { chip_name: Text, size: usize }
    EvaluatorInitialize = NVPW_Device_MetricsEvaluator_Initialize {
        scratch: *mut u8, scratch_size: usize, chip_name: Text, image: *const u8, image_size: usize, evaluator: Handle,
    }
    EvaluatorDestroy = NVPW_MetricsEvaluator_Destroy { evaluator: Handle }
    MetricNames = NVPW_MetricsEvaluator_GetMetricNames {
        evaluator: Handle, kind: u8, names: Text, starts: *const usize, count: usize,
    }
    CounterProperties = NVPW_MetricsEvaluator_GetCounterProperties {
        evaluator: Handle, index: usize, description: Text, unit: u32,
    }
    RatioProperties = NVPW_MetricsEvaluator_GetRatioMetricProperties {
        evaluator: Handle, index: usize, description: Text, unit: u64,
    }
    ThroughputProperties = NVPW_MetricsEvaluator_GetThroughputMetricProperties {
        evaluator: Handle, index: usize, description: Text, unit: u32, counter_count: usize, counters: *const usize,
        part_count: usize, parts: *const usize,
    }
    RequestOfName = NVPW_MetricsEvaluator_ConvertMetricNameToMetricEvalRequest {
        evaluator: Handle, name: Text, request: *mut Request, request_size: usize,
    }
    MetricDimensions = NVPW_MetricsEvaluator_GetMetricDimUnits {
        evaluator: Handle, request: *const Request, request_size: usize, dimensions: *mut Dimension, count: usize,
        dimension_size: usize,
    }
    DimensionName = NVPW_MetricsEvaluator_DimUnitToString { evaluator: Handle, unit: u32, singular: Text, plural: Text }
    RawDependencies = NVPW_MetricsEvaluator_GetMetricRawDependencies {
        evaluator: Handle, requests: *const Request, count: usize, request_size: usize, request_stride: usize,
        names: *mut Text, name_count: usize, optional_names: *mut Text, optional_count: usize,
    }
    SetDeviceAttributes = NVPW_MetricsEvaluator_SetDeviceAttributes { evaluator: Handle, image: *const u8, image_size: usize }
    Evaluate = NVPW_MetricsEvaluator_EvaluateToGpuValues {
        evaluator: Handle, requests: *const Request, count: usize, request_size: usize, request_stride: usize,
        image: *const u8, image_size: usize, range: usize, reserved: Flag, values: *mut f64,
    }

    ConfigCreate = NVPW_Device_RawCounterConfig_Create { chip_name: Text, activity: u32, config: Handle }
    ConfigDestroy = NVPW_RawCounterConfig_Destroy { config: Handle }
    ConfigDomains = NVPW_RawCounterConfig_GetAllAvailableRawCounterDomains { config: Handle, count: usize, domains: *mut u32 }
    ConfigBeginPassGroup = NVPW_RawCounterConfig_BeginPassGroup { config: Handle, count: usize, domains: *const u32 }
    ConfigEndPassGroup = NVPW_RawCounterConfig_EndPassGroup { config: Handle, count: usize, domains: *const u32 }
    ConfigAdd = NVPW_RawCounterConfig_AddRawCounters {
        config: Handle, counter_size: usize, count: usize, counters: *const RawCounter,
    }
    ConfigPasses = NVPW_RawCounterConfig_GetNumPasses { config: Handle, passes: usize }
    ConfigGenerate = NVPW_RawCounterConfig_GenerateConfigImage { config: Handle }
    ConfigImage = NVPW_RawCounterConfig_GetConfigImage { config: Handle, room: usize, bytes: *mut u8, size: usize }

    BuilderCreate = NVPW_CounterDataBuilder_Create { builder: Handle, chip_name: Text }
    BuilderDestroy = NVPW_CounterDataBuilder_Destroy { builder: Handle }
    BuilderAdd = NVPW_CounterDataBuilder_AddRawCounters {
        builder: Handle, counter_size: usize, count: usize, counters: *const RawCounter,
    }
    BuilderPrefix = NVPW_CounterDataBuilder_GetCounterDataPrefix { builder: Handle, room: usize, bytes: *mut u8, size: usize }

    SamplerIsGpuSupported = NVPW_GPU_PeriodicSampler_IsGpuSupported {
        device: usize, is_supported: Flag, architecture: u32, sli: u32, virtual_gpu: u32, confidential_compute: u32,
        mining: u32, wsl: u32,
    }
    SamplerGetCounterAvailability = NVPW_GPU_PeriodicSampler_GetCounterAvailability { device: usize, size: usize, bytes: *mut u8 }
    SamplerTriggers = NVPW_GPU_PeriodicSampler_GetSupportedTriggerSources { device: usize, triggers: *mut u32, count: usize }
    SamplerBufferSize = NVPW_GPU_PeriodicSampler_CalculateRecordBufferSize {
        device: usize, config: *const u8, config_size: usize, most_samples: usize, size: usize,
    }
    SamplerBeginSession = NVPW_GPU_PeriodicSampler_BeginSession_V2 {
        device: usize, most_ranges: usize, triggers: *const u32, trigger_count: usize, interval: u64, buffer_size: usize,
        append_mode: u32,
    }
    SamplerEndSession = NVPW_GPU_PeriodicSampler_EndSession { device: usize }
    SamplerSetConfig = NVPW_GPU_PeriodicSampler_SetConfig { device: usize, config: *const u8, config_size: usize, pass: usize }
    SamplerStart = NVPW_GPU_PeriodicSampler_StartSampling { device: usize }
    SamplerStop = NVPW_GPU_PeriodicSampler_StopSampling { device: usize }
    SamplerBufferStatus = NVPW_GPU_PeriodicSampler_GetRecordBufferStatus_V2 {
        device: usize, asks_unread: Flag, asks_overflow: Flag, asks_write_offset: Flag, asks_read_offset: Flag,
        total_size: usize, unread: usize, has_overflowed: Flag, write_offset: usize, read_offset: usize,
    }
    SamplerImageSize = NVPW_GPU_PeriodicSampler_CounterDataImage_CalculateSize {
        device: usize, options: *const ImageOptions, size: usize,
    }
    SamplerImageInitialize = NVPW_GPU_PeriodicSampler_CounterDataImage_Initialize {
        device: usize, options: *const ImageOptions, image: *mut u8, image_size: usize,
    }
    SamplerDecode = NVPW_GPU_PeriodicSampler_DecodeCounters_V3 {
        device: usize, image: *mut u8, image_size: usize, bytes_to_read: usize, start: u64, end: u64, stop_reason: u32,
        merged_samples: usize, bytes_read: usize,
    }
    SamplerAcknowledge = NVPW_GPU_PeriodicSampler_AcknowledgeRecordBuffer { device: usize, bytes: usize }
    ImageInfo = NVPW_PeriodicSampler_CounterData_GetInfo {
        image: *const u8, image_size: usize, total: usize, populated: usize, completed: usize,
    }
    SampleTime = NVPW_PeriodicSampler_CounterData_GetSampleTime { image: *const u8, range: usize, start: u64, end: u64 }

    CopySize = NVPW_CounterData_CalculateCounterDataImageCopySize {
        prefix: *const u8, prefix_size: usize, most_ranges: u32, most_nodes: u32, longest_name: u32, source: *const u8,
        size: usize,
    }
    CopyInitialize = NVPW_CounterData_InitializeCounterDataImageCopy {
        prefix: *const u8, prefix_size: usize, most_ranges: u32, most_nodes: u32, longest_name: u32, source: *const u8,
        copy: *mut u8,
    }
    CombinerCreate = NVPW_CounterDataCombiner_Create { image: *mut u8, combiner: Handle }
    CombinerDestroy = NVPW_CounterDataCombiner_Destroy { combiner: Handle }
    CombinerCreateRange = NVPW_CounterDataCombiner_CreateRange {
        combiner: Handle, name_count: usize, names: *const Text, range: usize,
    }
    CombinerSum = NVPW_CounterDataCombiner_SumIntoRange { combiner: Handle, range: usize, source: *const u8, sample: usize }
}
