//! Embeds the page in a release build. A dev build serves `target/page` as it stands, so neither rebuilds the other.

use std::{
    env,
    error::Error,
    fmt::Write,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

/// Writes `page.rs`: a slice of each file's path under the site's root, and its bytes.
fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let out = &PathBuf::from(env::var("OUT_DIR")?);
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../..");
    println!("cargo::rerun-if-env-changed=RDSCOPE_PAGE");
    let mut table = String::new();
    if env::var("PROFILE")? == "release" {
        let site = match env::var_os("RDSCOPE_PAGE") {
            Some(built) => {
                println!("cargo::rerun-if-changed={}", built.display());
                built.into()
            }
            None => build(&root, out)?,
        };
        for file in fs::read_dir(site)? {
            let file = file?;
            writeln!(table, "({:?}, include_bytes!({:?})),", file.file_name(), file.path())?;
        }
    } else {
        let target = env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into());
        println!("cargo::rustc-env=RDSCOPE_PAGE_FOLDER={}", root.join(target).join("page").display());
    }
    Ok(fs::write(out.join("page.rs"), format!("&[{table}]"))?)
}

/// For a build that `cargo xtask` did not start, such as `cargo install`'s.
fn build(root: &Path, out: &Path) -> Result<PathBuf, Box<dyn Error>> {
    for sources in ["www", "crates"] {
        println!("cargo::rerun-if-changed={}", root.join(sources).display());
    }
    // The outer cargo holds the lock on its own target folder.
    let target = out.join("page-build");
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
