//! Builds Rust's standard library for MinGW, which conda-forge has only as source.

use std::{fs, path::Path};

use anyhow::Result;

use crate::{
    setup,
    shell::{self, run},
    toolchain::{self, MINGW},
};

const EMPTY_PACKAGE: &str = "[package]\nname = 'empty'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n[workspace]\n";

/// Puts it where rustup would, in the toolchain at `root`, so that nothing else needs an unstable option.
pub fn build(root: &Path) -> Result<()> {
    setup::install(setup::MINGW)?;
    shell::announce("Building", &format!("the standard library for {MINGW}"));
    let work = root.join("std-build");
    fs::create_dir_all(&work)?;
    fs::write(work.join("Cargo.toml"), EMPTY_PACKAGE)?;
    fs::write(work.join("lib.rs"), "")?;

    let unstable = |program, args: &[&str]| -> Result<_> {
        let mut command = toolchain::from_conda(program, args)?;
        command.args(["--target", MINGW]).env("RUSTC_BOOTSTRAP", "1").current_dir(&work);
        Ok(command)
    };
    let mut cargo = unstable("cargo", &["build", "--release", "-Zbuild-std", "--target-dir", "."])?;
    // Link-time optimisation needs the bitcode.
    run(cargo.env("RUSTFLAGS", "-Cembed-bitcode=yes"))?;
    let built = work.join(MINGW).join("release/deps");
    // rustc links these around every program, and cargo does not build them.
    for source in ["rsbegin.rs", "rsend.rs"] {
        let source = root.join("lib/rustlib/src/rust/library/rtstartup").join(source);
        run(unstable("rustc", &["-O", "--emit", "obj"])?.arg("--out-dir").arg(&built).arg(source))?;
    }

    let target = root.join("lib/rustlib").join(MINGW);
    fs::create_dir_all(&target)?;
    fs::rename(built, target.join("lib"))?;
    Ok(fs::remove_dir_all(work)?)
}
