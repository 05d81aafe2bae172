//! Packs a release: the binary, the static site, the manual, the schemas, shell completions and licences.

use std::{
    collections::BTreeSet,
    env::consts::{ARCH, OS},
    fmt::Write,
    fs,
    path::Path,
};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::{
    editor, page,
    shell::{self, cargo, command, output, run},
    toolchain::WASM,
};

const COMPLETIONS: [(&str, &str); 4] =
    [("bash", "rdscope.bash"), ("zsh", "_rdscope"), ("fish", "rdscope.fish"), ("powershell", "rdscope.ps1")];

pub fn pack(binary: &Path) -> Result<()> {
    let (dist, name) = (shell::target().join("dist"), format!("rdscope-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION")));
    let folder = dist.join(&name);
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    shell::copy_files(&page::folder(), &folder.join("site"))?;
    shell::copy_files(&shell::root().join("schemas"), &folder.join("schemas"))?;
    for file in [binary, &shell::root().join("LICENSE"), &shell::root().join("README.md")] {
        fs::copy(file, folder.join(file.file_name().unwrap_or_default()))
            .with_context(|| file.display().to_string())?;
    }
    for part in ["docs", "docs/examples", "docs/images"] {
        shell::copy_files(&shell::root().join(part), &folder.join(part))?;
    }
    fs::create_dir(folder.join("completions"))?;
    for (shell, file) in COMPLETIONS {
        fs::write(folder.join("completions").join(file), output(&mut command(binary, &["completions", shell]))?)?;
    }
    let of_editor = fs::read_to_string(page::folder().join(editor::LICENCES))?;
    fs::write(folder.join("THIRD-PARTY-LICENSES.txt"), licences()? + &of_editor)?;
    let archive = format!("{name}.tar.gz");
    run(command("tar", &["-czf", &archive, &name]).current_dir(&dist))?;
    println!("{}", dist.join(archive).display());
    Ok(())
}

/// Those of every crate that is linked into the binary or the page.
fn licences() -> Result<String> {
    let tree =
        |args: &[&str]| output(cargo(&["tree", "--edges", "normal,no-proc-macro", "--prefix", "none"]).args(args));
    let trees = tree(&["--package", "replay-sidecar"])? + &tree(&["--package", "web-ui", "--target", WASM])?;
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
