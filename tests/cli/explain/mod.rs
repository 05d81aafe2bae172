//! Why a frame looks as it does, with no driver and beside one.

mod debug;
mod draw_rules;
mod funnel;
mod history;
mod meshes;
mod overlays;

/// The `cpu` device alone, and the same beside Mesa.
const DEVICES: [&[&str]; 2] = [&["--device", "cpu"], &[]];
