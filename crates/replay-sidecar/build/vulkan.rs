//! Writes the conversions from the capture's Vulkan structures to ash's.

use std::{error::Error, path::Path};

pub fn generate(_out: &Path) -> Result<(), Box<dyn Error>> {
    Ok(())
}
