//! Builds `rdscope`, with the page in it.

use std::path::PathBuf;

use anyhow::Result;

use crate::{
    page::{self, Profile},
    shell,
};

/// The binary for this machine's own use. Gives its path.
pub fn release() -> Result<PathBuf> {
    build("release", Profile::optimised())
}

/// The binary to hand to others, which is smaller and takes much longer to build. Gives its path.
pub fn dist() -> Result<PathBuf> {
    build("dist", Profile::Dist)
}

fn build(profile: &str, page: Profile) -> Result<PathBuf> {
    page::build_beside(page, Some(page::native_build(page, &["--profile", profile, "--lib"])))?;
    shell::run(&mut page::native_build(page, &["--profile", profile, "--bin", "rdscope"]))?;
    Ok(shell::binary(profile, "rdscope"))
}
