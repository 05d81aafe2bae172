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
    let cargo = |target: &str| {
        let mut cargo = shell::cargo(&["build", "--package", "replay-sidecar", "--profile", profile, target]);
        cargo.env("RDSCOPE_PAGE", page::folder());
        cargo
    };
    page::build_beside(page, vec![cargo("--lib")])?;
    shell::run(&mut cargo("--bins"))?;
    Ok(shell::binary(profile, "rdscope"))
}
