//! A private temporary folder. If its sidecar is killed, the next one that starts removes it.

use std::{
    env,
    fs::{self, File},
    io,
    path::Path,
};

use tempfile::{NamedTempFile, TempDir};

const PREFIX: &str = "rdscope-uploads-";
/// A file that is locked for as long as the folder is in use.
const LOCK: &str = "lock";

pub struct Folder {
    _lock: File,
    folder: TempDir,
}

impl Folder {
    pub fn new() -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix(PREFIX).tempdir()?;
        // It gets its name once it is locked, so that a new folder never looks abandoned.
        let lock = NamedTempFile::new_in(&folder)?;
        lock.as_file().lock()?;
        Ok(Self { _lock: lock.persist(folder.path().join(LOCK))?, folder })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn remove_abandoned() {
        let is_free = |lock: &Path| lock.is_file() && File::open(lock).is_ok_and(|lock| lock.try_lock().is_ok());
        for entry in fs::read_dir(env::temp_dir()).into_iter().flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with(PREFIX) && is_free(&entry.path().join(LOCK)) {
                _ = fs::remove_dir_all(entry.path());
            }
        }
    }
}
