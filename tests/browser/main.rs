//! The page, in a real browser, on the scenes that `tests/scenes/README.md` describes.

mod agreement;
mod app;
mod buffers;
mod causes;
mod cpu;
mod debugger;
mod diff;
mod edits;
mod filters;
mod finding;
mod firefox;
// The benchmarks use the rest of it.
#[allow(dead_code)]
mod harness;
mod history;
mod machine_code;
mod mcp;
mod mesh;
mod navigation;
mod notes;
mod opening;
mod overlays;
mod problems;
mod profiler;
mod replay;
mod resources;
mod saving;
mod shaders;
mod share;
mod state;
mod statistics;
#[path = "../support/mod.rs"]
mod support;
mod textures;
mod tree;
mod viewer;
mod wire;
mod workspace;
#[path = "../cli/d3d/writer.rs"]
mod writer;
