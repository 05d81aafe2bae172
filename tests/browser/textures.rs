//! The textures panel.
