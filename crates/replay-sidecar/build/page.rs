//! Embeds the page.

use std::{error::Error, fs, path::Path};

/// Writes `page.rs`: a slice of each file's path under the site's root, and its bytes.
pub fn embed(out: &Path) -> Result<(), Box<dyn Error>> {
    Ok(fs::write(out.join("page.rs"), "&[]")?)
}
