//! The driver's error codes as faults.

use ash::{prelude::VkResult, vk};
use rdc_replay::{Fault, Result, fault};

pub fn driver_fault(code: vk::Result) -> Fault {
    match code {
        vk::Result::ERROR_DEVICE_LOST => {
            fault!(Driver, "the GPU stopped while it ran the frame (VK_ERROR_DEVICE_LOST)")
        }
        vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => fault!(Driver, "the device has too little memory for this capture"),
        vk::Result::ERROR_OUT_OF_HOST_MEMORY => fault!(Driver, "this machine has too little memory for this capture"),
        other => fault!(Driver, "the Vulkan driver failed with VK_{other:?}"),
    }
}

pub trait OrFault<T> {
    fn or_fault(self) -> Result<T>;
}

impl<T> OrFault<T> for VkResult<T> {
    fn or_fault(self) -> Result<T> {
        self.map_err(driver_fault)
    }
}
