//! The `cpu` device, held to Mesa's drivers.

mod commands;
mod device;
mod transfers;
