//! The capture that a subcommand works on.

use std::{
    fs::File,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use rdc_core::{Capture, Problem, Severity};
use rdc_session::Session;
use rdc_views::{
    archive::{self, Member},
    file_name::FileName,
    text::printable,
};

use super::{
    opened,
    output::{Bar, tell},
};
use crate::{
    file::{DiskFile, Pinned},
    opening::{self, numbered},
};

#[derive(Clone, PartialEq, clap::Args)]
pub struct Input {
    /// A capture, or a zip, 7z, tar, gzip or xz file with one inside
    pub file: PathBuf,
    /// Which capture to take from an archive of several: its number from 1, or its name
    #[arg(long, value_name = "NUMBER|NAME")]
    pub member: Option<String>,
}

impl Input {
    /// Opens it, and warns if it or its archive is damaged.
    pub fn open(&self) -> Result<Session> {
        let session = self.open_quietly()?;
        let findings = session.capture().findings();
        opened::check()?;
        if let Some(first) = findings.iter().find(|finding| finding.problem.severity() == Severity::Damage) {
            tell(format_args!("warning: {}. `rdscope verify` lists all damage", printable(&first.to_string())));
        } else if findings.iter().any(|finding| finding.problem == Problem::CutArchive) {
            tell(format_args!("note: {}", Problem::CutArchive));
        }
        Ok(session)
    }

    /// Puts the file's name in front of `name`, and that of the member which was asked for.
    pub fn full_name(&self, name: FileName) -> FileName {
        let name = self.member.iter().fold(name, |name, member| name.in_capture(member));
        name.in_capture(&self.file.to_string_lossy())
    }

    pub fn open_quietly(&self) -> Result<Session> {
        let file = self.pin()?;
        let member = self.member_index()?;
        let open = || -> Result<_> {
            let container = opening::open(&self.file, member, &mut Bar::new("Unpacking").report())?;
            opened::add(file, container.status().clone());
            Ok(Session::new(Capture::index(container, &mut Bar::new("Reading").report())?))
        };
        open().with_context(|| self.file.display().to_string())
    }

    /// The file as this command first saw it.
    pub fn pin(&self) -> Result<Pinned> {
        opened::pin(&self.file).with_context(|| self.file.display().to_string())
    }

    /// The place in its archive of the capture that `--member` chooses.
    pub fn member_index(&self) -> Result<Option<u32>> {
        let find = |choice: &str| {
            let members = archive::members(DiskFile::open(&self.file)?, &mut Bar::new("Listing").report())?;
            choose(&members.context("this is a capture and no archive, so --member has nothing to choose")?, choice)
        };
        self.member.as_deref().map(find).transpose().with_context(|| self.file.display().to_string())
    }

    /// Creates a file for results, which must not be the capture under another name.
    pub fn create(&self, path: &Path) -> Result<File> {
        opened::check()?;
        // Comparing opens both for reading, which for a pipe would wait for a writer.
        let is_input = path.is_file() && same_file::is_same_file(&self.file, path).unwrap_or(false);
        ensure!(!is_input, "{} is the capture itself, which rdscope never overwrites", path.display());
        File::create(path).with_context(|| format!("cannot write {}", path.display()))
    }
}

/// `choice` is a number from 1, or else the end of exactly one member's path.
fn choose(members: &[Member], choice: &str) -> Result<u32> {
    if let Ok(number @ 1..) = choice.parse::<u32>()
        && number as usize <= members.len()
    {
        return Ok(number - 1);
    }
    // Archives from Windows can have its separators.
    let path = |name: &str| PathBuf::from(name.replace('\\', "/"));
    let is_named = |member: &Member| !choice.is_empty() && path(&member.name).ends_with(path(choice));
    let named: Vec<_> = (0..).zip(members).filter(|(_, member)| is_named(member)).collect();
    match named[..] {
        [(index, _)] => Ok(index),
        [] => {
            bail!("the archive has no capture {choice}. --member takes one of these:{}", numbered((0..).zip(members)))
        }
        _ => bail!("{} captures are called {choice}. Give --member one's number:{}", named.len(), numbered(named)),
    }
}
