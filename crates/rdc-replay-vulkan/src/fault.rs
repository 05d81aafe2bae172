//! Why an object was not made, or a call is not replayed.

use ash::vk;
use rdc_core::{Finding, ResourceId};

pub type Result<T> = std::result::Result<T, Fault>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Fault {
    /// The capture breaks Vulkan's rules. That costs only the calls which it touches.
    #[error("{0}")]
    Invalid(String),
    /// The same. It is ordinary in descriptors and barriers, which can name objects that the frame never uses.
    #[error("the capture never creates {0} {1}")]
    Absent(&'static str, ResourceId),
    /// What follows from an earlier fault, which has been told.
    #[error("a call that it depends on was left out")]
    Consequence,
    /// Something that the device or rdscope lacks, without which the frame cannot be replayed.
    #[error("{0}")]
    Missing(String),
    #[error("{}", explain(*.0))]
    Driver(#[from] vk::Result),
}

fn explain(result: vk::Result) -> String {
    match result {
        vk::Result::ERROR_DEVICE_LOST => "the GPU stopped while it ran the frame (VK_ERROR_DEVICE_LOST)".into(),
        vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => "the device has too little memory for this capture".into(),
        vk::Result::ERROR_OUT_OF_HOST_MEMORY => "this machine has too little memory for this capture".into(),
        other => format!("the Vulkan driver failed with VK_{other:?}"),
    }
}

impl From<Finding> for Fault {
    fn from(finding: Finding) -> Self {
        Self::Invalid(finding.to_string())
    }
}

impl From<rdc_core::Error> for Fault {
    fn from(error: rdc_core::Error) -> Self {
        Self::Invalid(error.to_string())
    }
}

macro_rules! invalid {
    ($($text:tt)*) => { $crate::fault::Fault::Invalid(format!($($text)*)) };
}

macro_rules! missing {
    ($($text:tt)*) => { $crate::fault::Fault::Missing(format!($($text)*)) };
}

/// Returns [`Fault::Invalid`] unless the condition holds.
macro_rules! check {
    ($condition:expr, $($text:tt)*) => {
        if !$condition {
            return Err($crate::fault::invalid!($($text)*));
        }
    };
}

pub(super) use {check, invalid, missing};

/// `None` for an object that the capture never creates.
pub fn if_present<T>(found: Result<T>) -> Result<Option<T>> {
    match found {
        Err(Fault::Absent(..)) => Ok(None),
        found => found.map(Some),
    }
}

/// Whether `count` things from `first` lie within `total`.
pub fn fits(first: impl Into<u64>, count: impl Into<u64>, total: impl Into<u64>) -> bool {
    first.into().checked_add(count.into()).is_some_and(|end| end <= total.into())
}
