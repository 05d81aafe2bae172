//! The page's files.

use std::{borrow::Cow, fs, path::Path};

const EMBEDDED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/page.rs"));
/// A debug build embeds nothing and reads this folder, so that rebuilding the page does not relink the binary.
const FOLDER: Option<&str> = option_env!("RDSCOPE_PAGE_FOLDER");

pub fn file(name: &str) -> Option<Cow<'static, [u8]>> {
    match FOLDER {
        Some(folder) => {
            let entry = fs::read_dir(folder).ok()?.flatten().find(|entry| entry.file_name() == name)?;
            fs::read(entry.path()).ok().map(Cow::Owned)
        }
        None => EMBEDDED.iter().find(|file| file.0 == name).map(|file| Cow::Borrowed(file.1)),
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
