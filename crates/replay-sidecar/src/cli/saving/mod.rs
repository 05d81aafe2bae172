//! What `extract` and `replay` share: a folder to save into, and textures as files.

mod folder;
mod textures;

pub use self::{
    folder::{Fate, Folder, Saved},
    textures::{TextureFlags, TextureFormat, TextureSaver},
};
