//! The `cpu` device, held to Mesa's drivers.

mod device;
mod glsl;
mod spirv;
mod stages;
