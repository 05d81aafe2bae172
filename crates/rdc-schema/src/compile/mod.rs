//! From source text to a [`Schema`], and from that to typed Rust readers.
//!
//! `tokens` → `parse` (to the tree in `syntax`) → `lower` (which looks things up in `names`) → `rust`.

mod lower;
mod members;
mod names;
mod parse;
mod rust;
mod syntax;
mod tokens;

use std::{fmt, fs, path::Path, rc::Rc};

pub use members::{Member, constant_ident, members, type_ident};
pub use rust::{layout_types, typed_readers};

use crate::Schema;

/// A mistake in a schema, as `file:line: what is wrong`.
#[derive(Debug)]
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug)]
struct Place {
    file: Rc<str>,
    line: usize,
}

impl Place {
    fn error(&self, message: impl fmt::Display) -> Error {
        Error(format!("{}:{}: {message}", self.file, self.line))
    }
}

/// Compiles files, given as name and text, that share one namespace.
pub fn compile<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Schema> {
    let mut source = syntax::Source::default();
    for (name, text) in files {
        parse::file(tokens::split(name, text)?, &mut source)?;
    }
    lower::schema(&source)
}

/// Compiles every `.rds` file in these folders of `root`.
pub fn compile_folders(root: &Path, folders: &[&str]) -> Result<Schema> {
    let mut files = Vec::new();
    for folder in folders.iter().map(|folder| root.join(folder)) {
        let failed = |error| Error(format!("{}: {error}", folder.display()));
        for entry in fs::read_dir(&folder).map_err(failed)? {
            let path = entry.map_err(failed)?.path();
            if path.extension().is_some_and(|extension| extension == "rds") {
                files.push((path.display().to_string(), fs::read_to_string(&path).map_err(failed)?));
            }
        }
    }
    files.sort();
    compile(files.iter().map(|(name, text)| (name.as_str(), text.as_str())))
}
