//! Packs a release: the binary, the static site, the manual, the schemas, shell completions and licences.

use std::{collections::BTreeSet, fmt::Write, fs, path::Path};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::{
    binary, editor, page,
    shell::{self, cargo, command, output, run},
    toolchain::{self, WASM},
};

const COMPLETIONS: [(&str, &str); 4] =
    [("bash", "rdscope.bash"), ("zsh", "_rdscope"), ("fish", "rdscope.fish"), ("powershell", "rdscope.ps1")];

/// `cargo binstall` looks for these names, of the archive and of the folder in it.
pub fn pack(target: &str) -> Result<()> {
    let binary = binary::dist(target)?;
    let folder = shell::target().join("dist").join(format!("rdscope-{}-{target}", env!("CARGO_PKG_VERSION")));
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    shell::copy_files(&page::folder(), &folder.join("site"))?;
    shell::copy_files(&shell::root().join("schemas"), &folder.join("schemas"))?;
    for file in [&binary, &shell::root().join("LICENSE"), &shell::root().join("README.md")] {
        fs::copy(file, folder.join(file.file_name().unwrap_or_default()))
            .with_context(|| file.display().to_string())?;
    }
    for part in ["docs", "docs/examples", "docs/images"] {
        shell::copy_files(&shell::root().join(part), &folder.join(part))?;
    }
    let native = if target == toolchain::host()? { binary } else { binary::dev()? };
    write_completions(&native, &folder.join("completions"))?;
    let of_editor = fs::read_to_string(page::folder().join(editor::LICENCES))?;
    fs::write(folder.join("THIRD-PARTY-LICENSES.txt"), licences(target)? + &of_editor)?;
    let extension = if toolchain::is_windows(target) { "zip" } else { "tar.gz" };
    run(cargo(&["run", "--package", "pack", "--"]).arg(folder).arg(extension))
}

/// They are the same on every system, so `binary` is one that runs here.
fn write_completions(binary: &Path, folder: &Path) -> Result<()> {
    fs::create_dir(folder)?;
    for (shell, file) in COMPLETIONS {
        fs::write(folder.join(file), output(&mut command(binary, &["completions", shell]))?)?;
    }
    Ok(())
}

/// Those of every crate that is linked into the binary or the page.
fn licences(target: &str) -> Result<String> {
    let tree =
        |args: &[&str]| output(cargo(&["tree", "--edges", "normal,no-proc-macro", "--prefix", "none"]).args(args));
    let trees = tree(&["--package", "replay-sidecar", "--target", target])?
        + &tree(&["--package", "web-ui", "--target", WASM])?;
    let linked: BTreeSet<_> = trees.lines().collect();
    let metadata: Value = serde_json::from_str(&output(&mut cargo(&["metadata", "--format-version", "1"]))?)?;
    let mut text = String::new();
    for package in metadata["packages"].as_array().into_iter().flatten() {
        let field = |name: &str| package[name].as_str().unwrap_or_default();
        // The line of one of our own crates has its path too, so it is not found.
        let title = format!("{} v{}", field("name"), field("version"));
        if !linked.contains(title.as_str()) {
            continue;
        }
        writeln!(text, "==== {title} ({}) {}\n", field("license"), field("repository"))?;
        for file in shell::entries(&Path::new(field("manifest_path")).with_file_name(""))? {
            let name = file.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
            if file.is_file() && ["LICEN", "COPYING", "NOTICE"].iter().any(|start| name.starts_with(start)) {
                writeln!(text, "{}", String::from_utf8_lossy(&fs::read(file)?))?;
            }
        }
    }
    Ok(text)
}
