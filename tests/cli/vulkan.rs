//! Replay on Vulkan.
