//! Taking things away as files. Each is named by a [`FileName`], as the commands name theirs.

mod texture;
mod texture_file;

use rdc_session::queries::overview::Thumbnail;
use rdc_views::extras::thumbnail_extension;
pub use rdc_views::file_name::FileName;

pub use self::texture::{ShownTexture, texture_button};
use crate::prelude::*;

/// Downloads `bytes`, with the capture's name in front of `name`.
pub fn save(session: Session, name: FileName, extension: &str, bytes: &[u8]) {
    download(&full_name(session, name, extension), bytes);
}

/// The name under which [`save`] downloads a file.
pub fn full_name(session: Session, name: FileName, extension: &str) -> String {
    session.name.with_untracked(|capture| name.in_capture(capture).with_extension(extension))
}

pub fn thumbnail_link(session: Session, thumbnail: Thumbnail) -> View {
    let extension = thumbnail_extension(&thumbnail.media_type);
    link("Save", move || save(session, FileName::new().part("thumbnail"), extension, &thumbnail.bytes)).into()
}
