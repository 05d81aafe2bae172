//! A link or a report, given in place of a capture.

use std::path::Path;

use anyhow::{Context, Result};
use rdc_core::Source;
use rdc_views::share::{self, Summary};

use crate::file::DiskFile;

/// The summary in `subject`, which is text or the path of a text file. `None` if it has none.
pub fn summary(subject: &Path) -> Result<Option<Summary>> {
    if !subject.exists() {
        return Ok(Summary::find(subject.as_os_str().as_encoded_bytes())?);
    }
    let read = || {
        let file = DiskFile::open(subject)?;
        if !share::is_text(&file.read_up_to(0, share::TELLTALE_BYTES as usize)?) {
            return anyhow::Ok(None);
        }
        // One byte more shows that a report is too large.
        Ok(Summary::find(&file.read_up_to(0, share::MOST_REPORT_BYTES as usize + 1)?)?)
    };
    read().with_context(|| subject.display().to_string())
}
