//! The capture that a subcommand works on.

use std::{
    fs::File,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use rdc_core::{Capture, Container, Severity};
use rdc_views::text::printable;

use super::output::{Bar, tell};
use crate::file::DiskFile;

#[derive(Clone, clap::Args)]
pub struct Input {
    /// A capture, or a zip or gzip file with one inside
    pub file: PathBuf,
    /// Which capture to take from an archive of several: its number from 1, or its name
    #[arg(long, value_name = "NUMBER|NAME")]
    pub member: Option<String>,
}

impl Input {
    /// Opens it, and warns if it is damaged.
    pub fn open(&self) -> Result<Capture> {
        let capture = self.open_quietly()?;
        if let Some(first) = capture.findings().iter().find(|finding| finding.problem.severity() == Severity::Damage) {
            tell(format_args!("warning: {}. `rdscope verify` lists all damage", printable(&first.to_string())));
        }
        Ok(capture)
    }

    pub fn open_quietly(&self) -> Result<Capture> {
        let open = || -> Result<_> {
            let bar = Bar::new("Reading");
            Ok(Capture::index(Container::read(DiskFile::open(&self.file)?)?, &mut bar.report())?)
        };
        open().with_context(|| self.file.display().to_string())
    }

    /// Creates a file for results, which must not be the capture under another name.
    pub fn create(&self, path: &Path) -> Result<File> {
        let is_input = same_file::is_same_file(&self.file, path).unwrap_or(false);
        ensure!(!is_input, "{} is the capture itself, which rdscope never overwrites", path.display());
        File::create(path).with_context(|| format!("cannot write {}", path.display()))
    }
}
