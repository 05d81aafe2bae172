//! Lists the site's files with their hashes, for the service worker that stores them: `www/offline.js`.

use std::{fs, path::Path};

use anyhow::Result;
use data_encoding::{BASE64, HEXLOWER};
use serde_json::{Map, json};
use sha2::{Digest, Sha256};

use crate::{page::write_if_changed, shell};

const LIST: &str = "version.js";

/// A browser takes any change to the list for a new version of the site.
pub fn write_list(site: &Path) -> Result<()> {
    let mut hashes = Map::new();
    for file in shell::entries(site)?.iter().filter(|path| path.is_file() && !path.ends_with(LIST)) {
        let name = file.strip_prefix(site)?.to_string_lossy().into_owned();
        hashes.insert(name, format!("sha256-{}", BASE64.encode(&Sha256::digest(fs::read(file)?))).into());
    }
    let version = HEXLOWER.encode(&Sha256::digest(serde_json::to_vec(&hashes)?)[..8]);
    let list = format!("globalThis.rdscopeSite = {:#};\n", json!({ "version": version, "hashes": hashes }));
    write_if_changed(&site.join(LIST), list.as_bytes())
}
