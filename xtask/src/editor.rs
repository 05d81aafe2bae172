//! Puts CodeMirror into the page, as the modules that its makers publish.
//!
//! `www/editor/package-lock.json` pins each package by its checksum, and npm runs none of their scripts. A browser finds
//! no package by its name, so each becomes one file beside `editor.js`, with its imports renamed to match.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::{npm, page::write_if_changed, shell};

pub const LICENCES: &str = "editor-licenses.txt";
/// The one package that is several modules, and the one of them that the page uses.
const MODES: (&str, &str) = ("@codemirror/legacy-modes", "mode/clike.js");

/// Also writes the modules' types to `target/editor/types`, for tsc.
pub fn add_to(site: &Path) -> Result<()> {
    let folder = shell::target().join("editor");
    let packages = install(&folder)?;
    let types = folder.join("types");
    fs::create_dir_all(&types)?;
    let mut licences = String::new();
    for name in &packages {
        let package = folder.join("node_modules").join(name);
        let manifest: Value = serde_json::from_str(&read(&package.join("package.json"))?)?;
        let module = if name == MODES.0 { Some(MODES.1) } else { manifest["exports"]["import"].as_str() };
        let module = package.join(module.with_context(|| format!("{name} names no module"))?);
        let copy =
            |from: PathBuf, to: PathBuf| write_if_changed(&to, rename_imports(read(&from)?, &packages).as_bytes());
        copy(module.with_extension("d.ts"), types.join(file_name(name)).with_extension("d.ts"))?;
        copy(module, site.join(file_name(name)))?;
        let version = manifest["version"].as_str().unwrap_or_default();
        licences += &format!("==== {name} {version}\n\n{}\n", read(&package.join("LICENSE"))?);
    }
    write_if_changed(&site.join(LICENCES), licences.as_bytes())
}

/// Gives the packages' names.
fn install(folder: &Path) -> Result<Vec<String>> {
    npm::install("CodeMirror", "www/editor", folder)?;
    let lock: Value = serde_json::from_str(&read(&folder.join(npm::LOCK))?)?;
    let paths = lock["packages"].as_object().context("the lock lists no packages")?.keys();
    Ok(paths.filter_map(|path| path.strip_prefix("node_modules/")).map(String::from).collect())
}

/// `@codemirror/view` is `codemirror-view.js`.
fn file_name(package: &str) -> String {
    format!("{}.js", package.trim_start_matches('@').replace('/', "-"))
}

fn rename_imports(mut text: String, packages: &[String]) -> String {
    for package in packages {
        for quote in ['\'', '"'] {
            text = text.replace(&format!("from {quote}{package}{quote}"), &format!("from './{}'", file_name(package)));
        }
    }
    text
}

fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| path.display().to_string())
}
