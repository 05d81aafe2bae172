//! The page's files.

use std::{borrow::Cow, fs, path::Path};

/// Where the page's files come from.
#[derive(Clone, Copy)]
pub enum Page {
    Embedded(&'static include_dir::Dir<'static>),
    /// A folder that is read at each request, so that a rebuilt page needs only a reload.
    Folder(&'static str),
}

impl Page {
    pub(super) fn file(self, name: &str) -> Option<Cow<'static, [u8]>> {
        match self {
            Self::Embedded(folder) => folder.get_file(name).map(|file| Cow::Borrowed(file.contents())),
            Self::Folder(folder) => {
                // The name is matched against the listing, so that it cannot lead out of the folder.
                let entry = fs::read_dir(folder).ok()?.flatten().find(|entry| entry.file_name() == name)?;
                fs::read(entry.path()).ok().map(Cow::Owned)
            }
        }
    }
}

pub fn media_type(name: &str) -> &'static str {
    match Path::new(name).extension().and_then(|extension| extension.to_str()) {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("wasm") => "application/wasm",
        Some("svg") => "image/svg+xml",
        _ => "application/octet-stream",
    }
}

/// The page runs only its own code, and talks to nobody but `host`.
pub fn security_policy(host: &str) -> String {
    format!(
        "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; img-src 'self' blob:; \
         worker-src 'self'; connect-src 'self' ws://{host}; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )
}
