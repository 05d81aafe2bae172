//! A Rust toolchain for another target: the user's own, with the target from rustup, or else conda-forge's.

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use anyhow::{Context, Result, ensure};

use crate::{setup, shell, standard_library};

pub const WASM: &str = "wasm32-unknown-unknown";
pub const MINGW: &str = "x86_64-pc-windows-gnu";
/// The first release for which conda-forge has a wasm target and that builds this project.
const CONDA_RUST: &str = "1.96.0";
/// With no way to its server, rustup can wait for ever.
const RUSTUP_PATIENCE: Duration = Duration::from_secs(120);

enum Toolchain {
    Own,
    Conda,
}

/// Cargo for `target`, which is installed if it is missing. The first of `args` is the subcommand.
pub fn cargo_for(target: &str, args: &[&str]) -> Result<Command> {
    if find(target).is_none() {
        install(target)?;
        require(target)?;
    }
    let is_from_conda = matches!(find(target), Some(Toolchain::Conda));
    let mut cargo = if is_from_conda { from_conda("cargo", args)? } else { shell::cargo(args) };
    cargo.env("CARGO_BUILD_TARGET", target).env("CARGO_TARGET_DIR", target_folder());
    Ok(cargo)
}

/// A program of conda-forge's toolchain.
pub fn from_conda(program: &str, args: &[&str]) -> Result<Command> {
    let (bin, path) = (conda_folder().join("bin"), env::var_os("PATH").unwrap_or_default());
    let mut command = shell::command(bin.join(program), args);
    command.env("PATH", env::join_paths([bin].into_iter().chain(env::split_paths(&path)))?);
    command.env_remove("CARGO").env_remove("RUSTC");
    Ok(command)
}

/// The target of this machine.
pub fn host() -> Result<String> {
    let version = shell::output(&mut shell::cargo(&["-vV"]))?;
    Ok(version.lines().find_map(|line| line.strip_prefix("host: ")).context("cargo names no host")?.into())
}

pub fn is_windows(target: &str) -> bool {
    target.contains("-windows-")
}

/// A folder apart, so that these builds run beside native ones, and two toolchains do not rebuild each other's work.
pub fn target_folder() -> PathBuf {
    shell::target().join("wasm")
}

pub fn require(target: &str) -> Result<()> {
    ensure!(
        find(target).is_some(),
        "Rust's {target} target is missing. Add it with:\n\n    rustup target add {target}"
    );
    Ok(())
}

fn find(target: &str) -> Option<Toolchain> {
    let rustc = env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    let libraries = shell::output(&mut shell::command(rustc, &["--print", "target-libdir", "--target", target]));
    if libraries.is_ok_and(|folder| Path::new(folder.trim()).exists()) {
        return Some(Toolchain::Own);
    }
    conda_folder().join("lib/rustlib").join(target).join("lib").exists().then_some(Toolchain::Conda)
}

fn install(target: &str) -> Result<()> {
    // Where conda-forge's toolchain is there already, rustup has failed before.
    if shell::is_on_path("rustup") && !conda_folder().exists() {
        eprintln!("Installing Rust's {target} target with rustup");
        if shell::succeeds_within(RUSTUP_PATIENCE, &mut shell::command("rustup", &["target", "add", target])) {
            return Ok(());
        }
    }
    let library = if target == MINGW { "rust-src".into() } else { format!("rust-std-{target}") };
    setup::from_conda(&conda_folder(), &[&format!("rust={CONDA_RUST}"), &format!("{library}={CONDA_RUST}")])?;
    if target == MINGW && conda_folder().exists() {
        standard_library::build(&conda_folder())?;
    }
    Ok(())
}

fn conda_folder() -> PathBuf {
    shell::cache().join("wasm-toolchain")
}
