//! The `cpu` device, held to Mesa's drivers.

mod commands;
mod device;
mod glsl;
mod spirv;
mod stages;
mod transfers;
