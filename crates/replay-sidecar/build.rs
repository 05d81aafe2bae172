//! Chooses the page. A release build embeds it; a dev build serves `target/page` as it stands.

use std::{
    env,
    error::Error,
    path::{Path, PathBuf},
    process::Command,
};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=RDSCOPE_PAGE");
    println!("cargo::rustc-check-cfg=cfg(embeds_page)");
    widen_main_stack()?;
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../..");
    let folder = if env::var("PROFILE")? == "release" {
        println!("cargo::rustc-cfg=embeds_page");
        // Only `main.rs` reads the folder, so the page may still be on its way.
        match env::var_os("RDSCOPE_PAGE") {
            Some(folder) => folder.into(),
            None => build_page(&root)?,
        }
    } else {
        let target = env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into());
        env::var_os("RDSCOPE_PAGE").map_or_else(|| root.join(target).join("page"), PathBuf::from)
    };
    println!("cargo::rustc-env=RDSCOPE_PAGE_FOLDER={}", folder.display());
    Ok(())
}

/// Windows gives the main thread 1 MiB. The limits on nesting, and drivers' compilers, count on the 8 MiB of other systems.
fn widen_main_stack() -> Result<(), env::VarError> {
    if env::var("CARGO_CFG_TARGET_OS")? == "windows" {
        let option = if env::var("CARGO_CFG_TARGET_ENV")? == "msvc" { "/STACK:" } else { "-Wl,--stack," };
        println!("cargo::rustc-link-arg-bins={option}{}", 8 << 20);
    }
    Ok(())
}

/// For a build that `cargo xtask` did not start, such as `cargo install`'s.
fn build_page(root: &Path) -> Result<PathBuf, Box<dyn Error>> {
    for sources in ["www", "crates"] {
        println!("cargo::rerun-if-changed={}", root.join(sources).display());
    }
    // The outer cargo holds the lock on its own target folder.
    let target = Path::new(&env::var("OUT_DIR")?).join("page-build");
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.args(["run", "--locked", "--package", "xtask", "--", "page", "--no-install"]);
    cargo.current_dir(root).env("CARGO_TARGET_DIR", &target);
    // These are meant for the sidecar's own target.
    for name in ["CARGO_ENCODED_RUSTFLAGS", "RUSTFLAGS", "CARGO_BUILD_TARGET", "RUSTC_WORKSPACE_WRAPPER"] {
        cargo.env_remove(name);
    }
    if !cargo.status()?.success() {
        // Its own last line says what to do.
        std::process::exit(1);
    }
    Ok(target.join("page"))
}
