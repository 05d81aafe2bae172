//! The stored base of links, which the page and the command line share.

use std::{fs, io::ErrorKind, path::PathBuf};

use anyhow::{Context, Result};
use rdc_views::share::Base;

fn path() -> Result<PathBuf> {
    Ok(dirs::config_dir().context("this account has no folder for settings")?.join("rdscope").join("share-base"))
}

/// `None` if there is none. A file that holds no address is an error.
pub fn read() -> Result<Option<Base>> {
    let Ok(path) = path() else { return Ok(None) };
    let read = || match fs::read_to_string(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => anyhow::Ok(None),
        text => match text?.trim_start_matches('\u{feff}').trim() {
            "" => Ok(None),
            address => Ok(Some(address.parse()?)),
        },
    };
    read().with_context(|| format!("{} (`rdscope share --set-base URL` writes it anew)", path.display()))
}

/// For the page, which shows the base that it uses and so needs no error.
pub fn stored_base() -> Option<String> {
    read().ok()?.map(|base| base.to_string())
}

/// `None` forgets it.
pub fn store_base(address: Option<&str>) -> Result<()> {
    let line = address.map(str::parse::<Base>).transpose()?.map_or(String::new(), |base| format!("{base}\n"));
    let path = path()?;
    let write = || path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, line));
    write().with_context(|| format!("cannot write {}", path.display()))
}
