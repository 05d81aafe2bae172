//! The textures that edits have shaders sample in place of the frame's own.

use std::sync::Arc;

use rdc_core::{
    contents::{self, Aspect, ImageIndex, Swizzle, TextureKind},
    format::{Format, Numeric},
    state::View,
};
use rdc_pipeline::{
    Backing,
    texture::{Shape, Texture, TextureView},
};
use rdc_replay::{Fault, Result, edits::StandIn};

use super::Runner;
use crate::{memory::full_mips, pipeline_fault};

impl Runner {
    /// It shows the stand-in's own colours and all its mips, whatever the swizzle and the mips of `view`.
    pub(super) fn stand_in_view(&mut self, view: &View, stand_in: &StandIn) -> Result<TextureView> {
        let id = view.resource;
        if !self.stand_ins.contains_key(&id) {
            let declared = self.memory.contents.texture(id).ok_or_else(|| Fault::absent("texture", id))?;
            self.stand_ins.insert(id, Arc::new(make(declared, stand_in).map_err(pipeline_fault)?));
        }
        Ok(TextureView {
            backing: Backing::Shared(self.stand_ins[&id].clone()),
            format: None,
            aspect: Aspect::All,
            dimension: view.dimension,
            mips: 0..u32::MAX,
            layers: 0..view.layers.unwrap_or(u32::MAX),
            swizzle: Swizzle::default(),
            min_lod: 0.0,
        })
    }
}

fn make(declared: &contents::Texture, stand_in: &StandIn) -> rdc_pipeline::Result<Texture> {
    let contents::Texture { kind, layers, .. } = *declared;
    let size = [stand_in.width, if kind == TextureKind::D1 { 1 } else { stand_in.height }, 1];
    let format = Format { numeric: if stand_in.is_srgb { Numeric::Srgb } else { Numeric::Unorm }, ..Format::RGBA8 };
    let shape = Shape { kind, format, window_depth: None, size, mips: full_mips(size), layers, samples: 1 };
    let mut texture = Texture::new(shape)?;
    for (mip, bytes) in (0..shape.mips).zip(&stand_in.mips) {
        let [width, height, layers] = shape.extent(mip);
        for layer in 0..layers {
            let image = bytes[..4 * width as usize * height as usize].to_vec();
            texture.set_image(ImageIndex { mip, layer, sample: 0 }, image)?;
        }
    }
    Ok(texture)
}
