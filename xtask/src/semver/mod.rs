//! Holds the libraries' public interfaces to those of each release, with `cargo semver-checks`.

mod reexports;

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use crate::{
    setup,
    shell::{self, Job, cargo, command, output, run},
};

/// The commit of each release.
const RELEASES: [&str; 1] = ["dd3c847"];
/// What `cargo semver-checks` itself asks of rustdoc.
const RUSTDOC_FLAGS: &str =
    "-Zunstable-options --output-format=json --document-private-items --document-hidden-items --cap-lints=allow";

pub fn check() -> Result<()> {
    let checker = setup::semver_checks()?;
    let work = shell::target().join("semver");
    for release in RELEASES {
        let source = export(release, &work)?;
        let libraries = libraries(&source)?;
        let released = document(&source, &libraries, &source.join("target"))?;
        let current = document(shell::root(), &libraries, &work.join("current"))?;
        let compare = |library: &str| {
            let mut compare = command(&checker, &["semver-checks", "--release-type", "minor"]);
            compare.arg("--baseline-rustdoc").arg(reexports::inline(&released, library)?);
            compare.arg("--current-rustdoc").arg(reexports::inline(&current, library)?);
            run(&mut compare).with_context(|| format!("{library} breaks a program written against {release}"))
        };
        shell::announce("Comparing", &format!("{} with {release}", libraries.join(", ")));
        shell::together(libraries.iter().map(|library| -> Job { Box::new(|| compare(library)) }).collect())?;
    }
    Ok(())
}

/// Gives the folder that holds a release's source.
fn export(release: &str, work: &Path) -> Result<PathBuf> {
    let source = work.join(release);
    let archive = source.with_extension("tar");
    fs::create_dir_all(&source)?;
    run(command("git", &["archive", release, "--output"]).arg(&archive))
        .with_context(|| format!("release {release} is not in this clone: `git fetch --unshallow` gets it"))?;
    run(command("tar", &["-xf"]).arg(&archive).current_dir(&source))?;
    Ok(source)
}

/// The page and the sidecar are programs. Every crate named `rdc-*` is a library.
fn libraries(source: &Path) -> Result<Vec<String>> {
    let folders = shell::entries(&source.join("crates"))?;
    let names = folders.iter().filter_map(|folder| folder.file_name()?.to_str());
    Ok(names.filter(|name| name.starts_with("rdc-")).map(String::from).collect())
}

/// Writes rustdoc's JSON for `libraries`, and for the workspace's crates that they use. Gives the folder that holds it.
fn document(workspace: &Path, libraries: &[String], target: &Path) -> Result<PathBuf> {
    let mut tree = cargo(&["tree", "--locked", "--edges", "normal", "--prefix", "none"]);
    tree.args(libraries.iter().map(|library| format!("--package={library}")));
    let tree = output(tree.current_dir(workspace))?;
    let used = tree.lines().filter_map(|line| line.split(' ').next());
    let ours: BTreeSet<_> = used.filter(|name| name.starts_with("rdc-")).collect();

    let mut doc = cargo(&["doc", "--locked", "--lib", "--no-deps", "--all-features"]);
    doc.args(ours.iter().map(|name| format!("--package={name}")));
    // The JSON format is unstable, so a stable toolchain writes it only when told that it may.
    doc.env("RUSTC_BOOTSTRAP", "1").env("RUSTDOCFLAGS", RUSTDOC_FLAGS);
    run(doc.env("CARGO_TARGET_DIR", target).current_dir(workspace))?;
    Ok(target.join("doc"))
}
