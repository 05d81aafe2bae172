//! Builds `rdscope`, with the page in it.

use std::path::PathBuf;

use anyhow::Result;

use crate::{
    page::{self, Profile},
    setup, shell,
    toolchain::{self, MINGW},
};

/// The binary for this machine's own use. Gives its path.
pub fn release() -> Result<PathBuf> {
    build("release", Profile::optimised())
}

/// The binary that is quickest to build. Gives its path.
pub fn dev() -> Result<PathBuf> {
    shell::run(&mut shell::cargo(&["build", "--package", "replay-sidecar"]))?;
    Ok(shell::binary("debug", "rdscope"))
}

/// The binary to hand to others, which is smaller and takes much longer to build. Gives its path.
pub fn dist(target: &str) -> Result<PathBuf> {
    if target == toolchain::host()? {
        return build("dist", Profile::Dist);
    }
    if target == MINGW {
        setup::install(setup::MINGW)?;
    }
    let mut cargo = toolchain::cargo_for(target, &["build", "--package", "replay-sidecar", "--profile", "dist"])?;
    page::build(Profile::Dist)?;
    shell::run(cargo.env("RDSCOPE_PAGE", page::folder()))?;
    let name = if toolchain::is_windows(target) { "rdscope.exe" } else { "rdscope" };
    Ok(toolchain::target_folder().join(target).join("dist").join(name))
}

fn build(profile: &str, page: Profile) -> Result<PathBuf> {
    page::build_beside(page, Some(page::native_build(page, &["--profile", profile, "--lib"])))?;
    shell::run(&mut page::native_build(page, &["--profile", profile, "--bin", "rdscope"]))?;
    Ok(shell::binary(profile, "rdscope"))
}
