//! The folders that the user lets an agent write in.

use std::{
    ffi::OsStr,
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use super::mistake::refuse;

pub struct Writable {
    /// With no links in their paths. On Windows they begin with `\\?\`, which is dropped only for showing them.
    folders: Vec<PathBuf>,
}

impl Writable {
    pub fn new(folders: &[PathBuf]) -> Result<Self> {
        let resolve = |folder: &PathBuf| {
            let real = fs::canonicalize(folder).with_context(|| format!("--write {}", folder.display()))?;
            ensure!(real.is_dir(), "--write {}: it is no folder", folder.display());
            Ok(real)
        };
        Ok(Self { folders: folders.iter().map(resolve).collect::<Result<_>>()? })
    }

    /// Writes a new file, and gives its path. A relative `name` is in the first folder.
    pub fn save(&self, name: &Path, extension: &str, bytes: &[u8]) -> Result<String> {
        let Some(first) = self.folders.first() else {
            refuse!("This server may write no file. Leave `save` out, or ask the user to start it with --write DIR.")
        };
        let wanted = first.join(name);
        let has_extension = wanted.extension().is_some_and(|own| own == extension);
        let Some(file_name) = wanted.file_name().filter(|name| has_extension && !names_stream(name)) else {
            refuse!("`save` must be a file's name that ends in .{extension}.")
        };
        let folder = wanted.parent().and_then(|folder| fs::canonicalize(folder).ok());
        let Some(folder) = folder.filter(|folder| self.folders.iter().any(|allowed| folder.starts_with(allowed)))
        else {
            let allowed: Vec<_> = self.folders.iter().map(|folder| dunce::simplified(folder)).collect();
            refuse!("`save` must be in a folder that exists, under one of {allowed:?}. A bare name goes in the first.")
        };
        let path = folder.join(file_name);
        let shown = dunce::simplified(&path).display();
        // Replacing nothing also means following no link, and never touching a capture.
        match File::create_new(&path).and_then(|mut file| file.write_all(bytes)) {
            Ok(()) => Ok(shown.to_string()),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                refuse!("{shown} exists, and this server replaces no file. Give `save` another name.")
            }
            Err(error) => Err(error).with_context(|| format!("cannot write {shown}")),
        }
    }
}

/// On Windows, `frame.rdc:a.png` is a hidden part of the file `frame.rdc`.
fn names_stream(file_name: &OsStr) -> bool {
    cfg!(windows) && file_name.as_encoded_bytes().contains(&b':')
}
