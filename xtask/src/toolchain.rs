//! A Rust toolchain that builds for wasm.

use std::{env, process::Command};

use anyhow::Result;

use crate::shell;

pub const WASM: &str = "wasm32-unknown-unknown";

/// Cargo for wasm, with a target folder of its own. The first of `args` is its subcommand.
pub fn wasm_cargo(args: &[&str]) -> Result<Command> {
    let bin = shell::cache().join("wasm-toolchain/bin");
    let mut cargo = shell::command(bin.join("cargo"), args);
    let path = env::var_os("PATH").unwrap_or_default();
    cargo.env("PATH", env::join_paths([bin].into_iter().chain(env::split_paths(&path)))?).env_remove("CARGO");
    cargo.env("CARGO_BUILD_TARGET", WASM).env("CARGO_TARGET_DIR", shell::target().join("wasm"));
    Ok(cargo)
}
