//! Installs the npm packages that a lock file pins, and runs none of their scripts.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use crate::shell::{self, command};

pub const LOCK: &str = "package-lock.json";
const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };

/// `source` is the repository's folder that has the lock file. Gives the folder of the packages.
pub fn install(what: &str, source: &str, folder: &Path) -> Result<PathBuf> {
    let source = shell::root().join(source);
    let lock = fs::read(source.join(LOCK)).with_context(|| source.join(LOCK).display().to_string())?;
    // It is written last, so an install that was cut short is done again.
    let installed = folder.join("installed.json");
    if !fs::read(&installed).is_ok_and(|installed| installed == lock) {
        shell::announce("Installing", &format!("{what}, with npm"));
        shell::copy_files(&source, folder)?;
        let options = ["ci", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline", "--fetch-retries=1"];
        shell::run(command(NPM, &options).current_dir(folder))?;
        fs::write(installed, &lock)?;
    }
    Ok(folder.join("node_modules"))
}
