//! The folders that the user lets an agent write in.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use super::mistake::refuse;

pub struct Writable {
    /// With no links in their paths.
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
        let Some(file_name) = wanted.file_name().filter(|_| wanted.extension().is_some_and(|own| own == extension))
        else {
            refuse!("`save` must be a file's name that ends in .{extension}.")
        };
        let folder = wanted.parent().and_then(|folder| fs::canonicalize(folder).ok());
        let Some(folder) = folder.filter(|folder| self.folders.iter().any(|allowed| folder.starts_with(allowed)))
        else {
            refuse!(
                "`save` must be in a folder that exists, under one of {:?}. A bare name goes in the first.",
                self.folders
            )
        };
        let path = folder.join(file_name);
        // Replacing nothing also means following no link, and never touching a capture.
        match File::create_new(&path).and_then(|mut file| file.write_all(bytes)) {
            Ok(()) => Ok(path.display().to_string()),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                refuse!("{} exists, and this server replaces no file. Give `save` another name.", path.display())
            }
            Err(error) => Err(error).with_context(|| format!("cannot write {}", path.display())),
        }
    }
}
