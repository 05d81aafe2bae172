//! Samplers and images as arguments, and the functions that read their texels and sizes without filtering.

use rdc_core::contents::Dimension;

use super::Arguments;
use crate::{
    Scalar,
    ir::{Binary, Builder, Expression, Handle, Result, Texel, Value, library::Number},
    translate::glsl::{
        compiler::Compiler,
        types::{Datum, INT, Type},
        unsupported, vulkan,
    },
};

/// What early versions put in a function's name, as in `texture2DRectProj`. A longer one is before its prefix.
const SHAPES: [&str; 9] = ["1DArray", "2DArray", "2DRect", "CubeArray", "1D", "2D", "3D", "Cube", "Buffer"];

pub fn without_shape(name: &str) -> &str {
    SHAPES.iter().find_map(|shape| name.strip_prefix(shape)).unwrap_or(name)
}

/// A sampler or an image.
#[derive(Clone, Copy)]
pub struct Texture {
    pub handle: Handle,
    /// The same as `handle`, but where Vulkan's constructor has paired the two.
    pub sampler: Handle,
    /// `None` for a texel buffer.
    pub dimension: Option<Dimension>,
    pub scalar: Scalar,
    pub is_multisampled: bool,
    pub is_shadow: bool,
}

impl Texture {
    /// The coordinates of a place in one layer. A cube has a direction, or a face.
    pub fn axes(self) -> usize {
        match self.dimension {
            None | Some(Dimension::D1 | Dimension::D1Array) => 1,
            Some(Dimension::D3 | Dimension::Cube | Dimension::CubeArray) => 3,
            Some(_) => 2,
        }
    }

    pub fn is_array(self) -> bool {
        matches!(self.dimension, Some(Dimension::D1Array | Dimension::D2Array | Dimension::CubeArray))
    }

    fn has_mips(self) -> bool {
        !self.is_multisampled && !matches!(self.dimension, None | Some(Dimension::Rectangle))
    }
}

/// Up to three coordinates, with zeros after them.
pub fn padded(words: &[Value]) -> [Value; 3] {
    [0, 1, 2].map(|axis| words.get(axis).copied().unwrap_or(Builder::ZERO))
}

impl Compiler<'_> {
    pub(super) fn call_texture_query(&mut self, name: &str, arguments: &mut Arguments) -> Result<Option<Datum>> {
        let after = |prefix| name.strip_prefix(prefix).map(without_shape);
        if let Some(suffix @ ("" | "Offset")) = after("texelFetch") {
            return self.fetch(suffix == "Offset", arguments).map(Some);
        }
        if name == "subpassLoad" && self.vulkan.is_some() {
            let texture = self.take_texture(arguments)?;
            let sample = if texture.is_multisampled { self.take_word(arguments, INT)? } else { Builder::ZERO };
            let texel = Texel { texture: texture.handle, coordinates: padded(&[]), mip: Builder::ZERO, sample };
            let words = self.builder.values(Expression::Fetch(texel.into()));
            return self.channels(texture, words).map(Some);
        }
        if name == "imageSize" || after("textureSize") == Some("") {
            return self.size(arguments).map(Some);
        }
        let word = match name {
            "textureQueryLevels" => 4,
            "textureSamples" | "imageSamples" => 5,
            _ => return Ok(None),
        };
        let texture = self.take_texture(arguments)?.handle;
        let sizes: [Value; 6] = self.builder.values(Expression::TextureSize { texture, mip: Builder::ZERO });
        Ok(Some(Datum::of_words(INT, &[sizes[word]])))
    }

    /// Takes an opaque argument.
    pub(super) fn take_handle<'r>(&mut self, arguments: &mut Arguments<'r, '_>) -> Result<(Handle, &'r str)> {
        let Datum { of: Type::Opaque(keyword), numbers } = &arguments.next()?.datum else {
            return arguments.mismatch();
        };
        Ok((self.handle_in(numbers[0])?, keyword))
    }

    fn handle_in(&self, number: Number) -> Result<Handle> {
        let [resource, element] = number.words;
        match self.builder.known(resource).filter(|&it| (it as usize) < self.builder.shader.resources.len()) {
            Some(resource) => Ok(Handle { resource, element }),
            None => unsupported("a choice between unrelated samplers or images"),
        }
    }

    pub(super) fn take_texture(&mut self, arguments: &mut Arguments) -> Result<Texture> {
        let paired = arguments.rest.first().and_then(|argument| argument.datum.numbers.get(1));
        let (handle, keyword) = self.take_handle(arguments)?;
        let sampler = paired.map_or(Ok(handle), |&number| self.handle_in(number))?;
        let Some(of) = vulkan::texture_type(keyword) else { return arguments.mismatch() };
        let is_shadow = keyword.ends_with("Shadow");
        Ok(Texture {
            handle,
            sampler,
            dimension: of.dimension,
            scalar: of.scalar,
            is_multisampled: of.is_multisampled,
            is_shadow,
        })
    }

    /// Takes the coordinates of a texel, and its sample if the texture has several.
    pub(super) fn take_texel(&mut self, texture: Texture, arguments: &mut Arguments) -> Result<Texel> {
        // A cube's layer and face are one number.
        let count = (texture.axes() + usize::from(texture.is_array())).min(3);
        let mut coordinates = padded(&self.take_words(arguments, INT, count)?[..count]);
        if texture.dimension == Some(Dimension::D1Array) {
            coordinates.swap(1, 2);
        }
        let sample = if texture.is_multisampled { self.take_word(arguments, INT)? } else { Builder::ZERO };
        Ok(Texel { texture: texture.handle, coordinates, mip: Builder::ZERO, sample })
    }

    /// The four channels of a texel, from the words that the IR gives.
    pub(super) fn channels(&mut self, texture: Texture, words: [Value; 4]) -> Result<Datum> {
        if texture.scalar.size() == 8 {
            return unsupported("loads from 64-bit images");
        }
        Ok(Datum::of_words(texture.scalar, &words))
    }

    fn fetch(&mut self, has_offset: bool, arguments: &mut Arguments) -> Result<Datum> {
        let texture = self.take_texture(arguments)?;
        let mut texel = self.take_texel(texture, arguments)?;
        if texture.has_mips() {
            texel.mip = self.take_word(arguments, INT)?;
        }
        if has_offset {
            let offset = self.take_words(arguments, INT, texture.axes())?;
            for (coordinate, offset) in texel.coordinates[..texture.axes()].iter_mut().zip(offset) {
                *coordinate = self.builder.binary(Binary::Add, *coordinate, offset);
            }
        }
        let words = self.builder.values(Expression::Fetch(texel.into()));
        self.channels(texture, words)
    }

    fn size(&mut self, arguments: &mut Arguments) -> Result<Datum> {
        let texture = self.take_texture(arguments)?;
        let mip = if arguments.rest.is_empty() { Builder::ZERO } else { self.take_word(arguments, INT)? };
        let [width, height, depth, layers] =
            self.builder.values(Expression::TextureSize { texture: texture.handle, mip });
        let axes = if texture.dimension == Some(Dimension::D3) { 3 } else { texture.axes().min(2) };
        let mut sizes = [width, height, depth][..axes].to_vec();
        sizes.extend(texture.is_array().then_some(layers));
        Ok(Datum::of_words(INT, &sizes))
    }
}
