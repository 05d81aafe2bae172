//! The functions that filter a texture. A name is a list of options, such as `textureProjGradOffset`.

use super::{
    Arguments,
    textures::{Texture, padded, without_shape},
};
use crate::{
    Stage,
    ir::{Binary, Builder, Expression, Level, Result, Sample, Value},
    translate::glsl::{
        compiler::Compiler,
        types::{Datum, FLOAT, INT},
    },
};

#[derive(Clone, Copy)]
struct Options {
    is_gather: bool,
    is_projective: bool,
    has_lod: bool,
    has_gradients: bool,
    has_four_offsets: bool,
    has_offset: bool,
    has_clamp: bool,
}

impl Options {
    fn parse(name: &str) -> Option<Self> {
        let mut rest = without_shape(name.strip_prefix("texture").or_else(|| name.strip_prefix("shadow"))?);
        let mut eat = |option| rest.strip_prefix(option).map(|after| rest = after).is_some();
        let options = Self {
            is_gather: eat("Gather"),
            is_projective: eat("Proj"),
            has_lod: eat("Lod"),
            has_gradients: eat("Grad"),
            has_four_offsets: eat("Offsets"),
            has_offset: eat("Offset"),
            has_clamp: eat("Clamp"),
        };
        rest.is_empty().then_some(options)
    }
}

impl Compiler<'_> {
    pub(super) fn call_sampling(&mut self, name: &str, arguments: &mut Arguments) -> Result<Option<Datum>> {
        if matches!(name, "textureQueryLod" | "textureQueryLOD") {
            return self.query_level(arguments).map(Some);
        }
        let Some(options) = Options::parse(name) else { return Ok(None) };
        let texture = self.take_texture(arguments)?;
        let mut sample = self.take_place(texture, options, arguments)?;
        if options.has_four_offsets {
            return self.gather_apart(texture, sample, arguments).map(Some);
        }
        self.take_options(&mut sample, texture, options, arguments)?;
        let words @ [first, _, _, _] = self.builder.values(Expression::Sample(sample.into()));
        if options.is_gather || !texture.is_shadow {
            return self.channels(texture, words).map(Some);
        }
        // The desktop's early functions give a comparison as a luminance.
        let is_luminance = name.starts_with("shadow") && !arguments.function.ends_with("EXT");
        let luminance = [first, first, first, self.builder.float(1.0)];
        Ok(Some(Datum::of_words(FLOAT, &luminance[..if is_luminance { 4 } else { 1 }])))
    }

    fn plain_sample(&self, texture: Texture, coordinates: &[Value], arguments: &Arguments) -> Result<Sample> {
        let Some(dimension) = texture.dimension.filter(|_| !texture.is_multisampled) else {
            return arguments.mismatch();
        };
        Ok(Sample {
            texture: texture.handle,
            sampler: texture.sampler,
            dimension,
            coordinates: padded(&coordinates[..texture.axes()]),
            layer: Builder::ZERO,
            level: if self.stage == Stage::Fragment { Level::Implicit } else { Level::Explicit(Builder::ZERO) },
            offset: None,
            reference: None,
            min_lod: None,
            gather: None,
        })
    }

    /// Takes the coordinates, with the layer and the reference, which are among them where there is room.
    fn take_place(&mut self, texture: Texture, options: Options, arguments: &mut Arguments) -> Result<Sample> {
        let used = texture.axes() + usize::from(texture.is_array());
        let mut words = self.take_words(arguments, FLOAT, used + usize::from(options.is_projective))?;
        if options.is_projective
            && let Some(divisor) = words.pop()
        {
            words.iter_mut().for_each(|word| *word = self.builder.binary(Binary::FloatDivide, *word, divisor));
        }
        let mut sample = self.plain_sample(texture, &words, arguments)?;
        if texture.is_array() {
            sample.layer = words[texture.axes()];
        }
        if texture.is_shadow {
            // The reference of a 1D texture is third, as a 2D one's is.
            let among = words.get(used.max(2)).copied().filter(|_| !options.is_gather);
            sample.reference = Some(among.map_or_else(|| self.take_word(arguments, FLOAT), Ok)?);
        }
        Ok(sample)
    }

    fn take_options(
        &mut self,
        sample: &mut Sample,
        texture: Texture,
        options: Options,
        arguments: &mut Arguments,
    ) -> Result<()> {
        if options.has_lod {
            sample.level = Level::Explicit(self.take_word(arguments, FLOAT)?);
        }
        if options.has_gradients {
            let across = padded(&self.take_words(arguments, FLOAT, texture.axes())?[..texture.axes()]);
            let down = padded(&self.take_words(arguments, FLOAT, texture.axes())?[..texture.axes()]);
            sample.level = Level::Gradients { across, down };
        }
        if options.has_offset {
            sample.offset = Some(padded(&self.take_words(arguments, INT, texture.axes())?[..texture.axes()]));
        }
        if options.has_clamp {
            sample.min_lod = Some(self.take_word(arguments, FLOAT)?);
        }
        if options.is_gather {
            return self.take_channel(sample, arguments);
        }
        if !arguments.rest.is_empty() && !options.has_lod && !options.has_gradients {
            let bias = self.take_word(arguments, FLOAT)?;
            sample.level = if sample.level == Level::Implicit { Level::Bias(bias) } else { Level::Explicit(bias) };
        }
        Ok(())
    }

    /// Makes `sample` a gather, of the channel that the last argument can name.
    fn take_channel(&mut self, sample: &mut Sample, arguments: &mut Arguments) -> Result<()> {
        let channel = if arguments.rest.is_empty() { 0 } else { self.take_constant(arguments)? };
        sample.gather = Some((channel % 4) as u8);
        sample.level = Level::Explicit(Builder::ZERO);
        Ok(())
    }

    /// `textureGatherOffsets`, which takes the lowest texel of each of four gathers.
    fn gather_apart(&mut self, texture: Texture, mut sample: Sample, arguments: &mut Arguments) -> Result<Datum> {
        let offsets: Vec<_> = arguments.next()?.datum.words().collect();
        if offsets.len() != 8 {
            return arguments.mismatch();
        }
        self.take_channel(&mut sample, arguments)?;
        let words = [0, 2, 4, 6].map(|first| {
            let offset = Some(padded(&offsets[first..first + 2]));
            let [_, _, _, lowest] = self.builder.values(Expression::Sample(Sample { offset, ..sample }.into()));
            lowest
        });
        self.channels(texture, words)
    }

    fn query_level(&mut self, arguments: &mut Arguments) -> Result<Datum> {
        let texture = self.take_texture(arguments)?;
        let coordinates = self.take_words(arguments, FLOAT, texture.axes())?;
        let sample = self.plain_sample(texture, &coordinates, arguments)?;
        Ok(Datum::of_words(FLOAT, &self.builder.values::<2>(Expression::LevelOfDetail(sample.into()))))
    }
}
