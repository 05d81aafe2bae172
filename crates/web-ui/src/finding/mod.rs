//! A finding: one HTML file with a note and the evidence on show, readable without the capture.

use crate::prelude::*;

/// Has the browser download the file.
pub async fn save(_session: Session, _note: String) -> Result<()> {
    Ok(())
}
