//! The capture that a subcommand works on.

use std::{
    fs::File,
    ops::ControlFlow,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use rdc_core::{Capture, Severity};
use rdc_session::Session;
use rdc_views::{
    archive::{self, Member},
    text::{bytes, printable},
};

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
    pub fn open(&self) -> Result<Session> {
        let session = self.open_quietly()?;
        let findings = session.capture().findings();
        if let Some(first) = findings.iter().find(|finding| finding.problem.severity() == Severity::Damage) {
            tell(format_args!("warning: {}. `rdscope verify` lists all damage", printable(&first.to_string())));
        }
        Ok(session)
    }

    pub fn open_quietly(&self) -> Result<Session> {
        let member = self.member_index()?;
        let open = || -> Result<_> {
            let container = archive::open(DiskFile::open(&self.file)?, member, &mut Bar::new("Unpacking").report())?;
            Ok(Session::new(Capture::index(container, &mut Bar::new("Reading").report())?))
        };
        open().with_context(|| self.file.display().to_string())
    }

    /// The place of the chosen capture in an archive of several. Only headers are read.
    pub fn member_index(&self) -> Result<Option<u32>> {
        self.choose().with_context(|| self.file.display().to_string())
    }

    fn choose(&self) -> Result<Option<u32>> {
        let members = self.members()?;
        let is_chosen = |(index, member): &(u32, &Member)| {
            self.member
                .as_ref()
                .is_some_and(|choice| *choice == (index + 1).to_string() || Path::new(&member.name).ends_with(choice))
        };
        let chosen = (0..).zip(&members).find(is_chosen).map(|(index, _)| index);
        if chosen.is_none() && !members.is_empty() {
            let line = |(number, member): (u32, &Member)| {
                format!("\n{number}  {} ({})", printable(&member.name), bytes(member.size))
            };
            let list: String = (1..).zip(&members).map(line).collect();
            bail!("the archive holds {} captures. Choose one with --member:{list}", members.len());
        }
        Ok(chosen)
    }

    /// Those to choose from, if there is a choice. It fails for a file that is plainly no capture.
    pub fn members(&self) -> Result<Vec<Member>> {
        match archive::open(DiskFile::open(&self.file)?, None, &mut |_| ControlFlow::Break(())) {
            Ok(_) | Err(archive::Error::Capture(rdc_core::Error::Cancelled)) => Ok(Vec::new()),
            Err(archive::Error::Several(members)) => Ok(members),
            Err(error) => Err(error.into()),
        }
    }

    /// Creates a file for results, which must not be the capture under another name.
    pub fn create(&self, path: &Path) -> Result<File> {
        let is_input = same_file::is_same_file(&self.file, path).unwrap_or(false);
        ensure!(!is_input, "{} is the capture itself, which rdscope never overwrites", path.display());
        File::create(path).with_context(|| format!("cannot write {}", path.display()))
    }
}
