//! Where a subcommand writes its one file, and what it then says of it.

use std::path::PathBuf;

use anyhow::Result;
use rdc_core::frame::Eid;
use rdc_views::{
    file_name::FileName,
    text::{self, printable},
};
use serde::Serialize;

use super::{
    input::Input,
    output::{self, tell},
    provisional::{Keys, Marks},
};

#[derive(clap::Args)]
pub struct Destination {
    /// The file to write, or a folder for one that is named as the page names it
    #[arg(long, value_name = "PATH", default_value = ".")]
    out: PathBuf,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

/// A file that has been written.
pub struct Saved {
    pub eid: Eid,
    pub path: PathBuf,
    pub size: u64,
    /// Sentences on what it leaves out, or on how far its values can be trusted.
    pub notes: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(super) struct Report<'a> {
    eid: Eid,
    file: String,
    size: u64,
    notes: &'a [String],
    #[serde(flatten)]
    provisional: Option<Keys>,
}

impl Destination {
    /// The format that the file's extension names, unless it is a folder or names none.
    pub fn format<T: clap::ValueEnum>(&self) -> Option<T> {
        T::from_str(self.out.extension().filter(|_| !self.is_folder())?.to_str()?, true).ok()
    }

    pub fn has_extension(&self, extension: &str) -> bool {
        !self.is_folder() && self.out.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
    }

    pub fn path(&self, input: &Input, name: FileName, extension: &str) -> PathBuf {
        if !self.is_folder() {
            return self.out.clone();
        }
        self.out.join(input.full_name(name).with_extension(extension))
    }

    fn is_folder(&self) -> bool {
        self.out.is_dir()
    }

    pub fn report(&self, Saved { eid, path, size, notes }: &Saved, marks: Marks) -> Result<()> {
        let file = path.display().to_string();
        if self.json {
            output::json(&Report { eid: *eid, file, size: *size, notes, provisional: marks.keys_at(*eid) })?;
        } else {
            output::table(&[">Event", "File", ">Size"], [vec![marks.id(*eid), file, text::bytes(*size)]])?;
        }
        notes.iter().for_each(|note| tell(format_args!("note: {}", printable(note))));
        if marks.covers(*eid) {
            marks.explain();
        }
        Ok(())
    }
}
