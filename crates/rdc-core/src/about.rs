//! What a capture says of its program and machine. Each API records a different part of it.

use alloc::{string::String, vec::Vec};

use serde::{Deserialize, Serialize};

use crate::{
    Api, Capture,
    api::{common::CaptureScope, d3d11, d3d12, gl, vulkan},
    system,
    typed::Read,
};

/// What a capture says of the program and the machine that made it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct About {
    /// The name that the program gave to the API.
    pub program: Option<String>,
    /// The same, for its engine.
    pub engine: Option<String>,
    /// The device's name.
    pub gpu: Option<String>,
    /// Its name and version.
    pub driver: Option<String>,
    /// The count of presents, unless the program chose the frame itself.
    pub frame_number: Option<u32>,
    /// Width and height.
    pub back_buffer: Option<[u32; 2]>,
}

/// Every readable chunk of one layout.
macro_rules! all {
    ($capture:expr, $api:ident :: $layout:ident) => {
        read_all::<$api::$layout>($capture, &|id| $api::Layout::of(id) == Some($api::Layout::$layout))
    };
}

impl About {
    /// Whatever is absent or unreadable stays empty.
    pub fn of(capture: &Capture) -> Self {
        let mut about = match capture.api() {
            Api::Vulkan => Self::vulkan(capture),
            Api::Gl => Self::gl(capture),
            Api::D3d11 => Self::d3d11(capture),
            Api::D3d12 => Self::d3d12(capture),
            Api::Metal | Api::Other => return Self::default(),
        };
        for text in [&mut about.program, &mut about.engine, &mut about.gpu, &mut about.driver] {
            text.take_if(|text| text.trim().is_empty());
        }
        about.back_buffer.take_if(|size| size.contains(&0));
        // A frame that the program chose itself, through RenderDoc's API, can have no number.
        let scope = read_all::<CaptureScope>(capture, &|id| id == system::CAPTURE_SCOPE).next();
        Self { frame_number: scope.map(|scope| scope.frame_number).filter(|&number| number != u32::MAX), ..about }
    }

    fn vulkan(capture: &Capture) -> Self {
        let init = all!(capture, vulkan::DriverInit).next().unwrap_or_default().init_params;
        let used = all!(capture, vulkan::VkCreateDevice).next().map(|device| device.physical_device);
        let gpu = all!(capture, vulkan::VkEnumeratePhysicalDevices)
            .find(|gpu| used.is_none_or(|used| gpu.physical_device == used))
            .unwrap_or_default();
        let presented = all!(capture, vulkan::VkQueuePresentKHR).last().unwrap_or_default().present_info.p_swapchains;
        let swapchain = all!(capture, vulkan::VkCreateSwapchainKHR).max_by_key(|it| presented.contains(&it.swap_chain));
        Self {
            program: Some(init.app_name),
            engine: Some(init.engine_name),
            gpu: Some(gpu.phys_props.device_name),
            driver: Some([gpu.driver_props.driver_name, gpu.driver_props.driver_info].join(" ")),
            back_buffer: swapchain.map(|it| [it.create_info.image_extent.width, it.create_info.image_extent.height]),
            ..Self::default()
        }
    }

    fn gl(capture: &Capture) -> Self {
        let init = all!(capture, gl::DriverInit).next().unwrap_or_default().init_params;
        // The window that was current last is the one that was presented.
        let windows = all!(capture, gl::ContextConfiguration).map(|it| [it.init_params.width, it.init_params.height]);
        Self {
            back_buffer: windows.filter(|size| !size.contains(&0)).last().or(Some([init.width, init.height])),
            gpu: Some(init.renderer),
            driver: Some(init.driver_version),
            ..Self::default()
        }
    }

    fn d3d11(capture: &Capture) -> Self {
        let buffer = all!(capture, d3d11::CreateSwapBuffer).last().map(|buffer| buffer.backbuffer_descriptor);
        Self {
            gpu: all!(capture, d3d11::DriverInit).next().map(|init| init.init_params.adapter_desc.description),
            back_buffer: buffer.map(|buffer| [buffer.width, buffer.height]),
            ..Self::default()
        }
    }

    fn d3d12(capture: &Capture) -> Self {
        let presented: Vec<_> = all!(capture, d3d12::CaptureEnd).map(|end| end.presented_image).collect();
        let buffer =
            all!(capture, d3d12::CreateSwapBuffer).max_by_key(|buffer| presented.contains(&buffer.swapbuffer_id));
        Self {
            gpu: all!(capture, d3d12::DriverInit).next().map(|init| init.init_params.adapter_desc.description),
            back_buffer: buffer.map(|it| [it.backbuffer_descriptor.width as u32, it.backbuffer_descriptor.height]),
            ..Self::default()
        }
    }
}

fn read_all<T: Read>(capture: &Capture, wanted: &dyn Fn(u16) -> bool) -> impl Iterator<Item = T> {
    capture.chunks_where(wanted).filter_map(|chunk| chunk.read().ok())
}
