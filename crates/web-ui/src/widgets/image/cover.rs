//! A layer above the picture, which leaves the picture's own pixels as they are.

use super::{Layer, camera::Camera};
use crate::prelude::*;

#[derive(Clone, Copy)]
pub struct Cover {
    picture: Layer,
    /// Each of its pixels stands for so many of the picture's, across and down.
    block: ReadSignal<u32>,
}

impl Cover {
    pub fn new(camera: Camera, picture: impl Fn(u32) -> Option<Rc<Picture>> + 'static) -> Self {
        // The browser would drop thin lines, so the cover is made at about the size that it is shown.
        let block = create_selector(move || (1.0 / camera.zoom()).round().max(1.0) as u32);
        Self { picture: super::layer(move || picture(block.get())), block }
    }

    pub fn view(self, camera: Camera) -> View {
        let style = move || {
            let block = self.block.get();
            self.picture.get_clone().map(|picture| camera.placement(&picture, block)).unwrap_or_default()
        };
        picture_canvas(move || self.picture.get_clone()).class("cover").css(style).into()
    }
}
