//! Reads and writes an image's texels, and asks for its size.

use std::rc::Rc;

use ::spirv::{Dim, ImageOperands, Op};

use super::{
    Translator,
    instructions::refusal,
    items::{Descriptor, Item},
    types::Type,
    wrong_type,
};
use crate::{
    Scalar,
    ir::{Binary, Builder, BuiltIn, Expression, Result, Texel, Unary, Value, library::Number},
    spirv::{
        Image,
        binary::{Id, Instruction},
    },
};

/// The optional operands of an image instruction.
#[derive(Default)]
pub struct Options {
    pub bias: Option<Id>,
    pub level: Option<Id>,
    pub gradients: Option<[Id; 2]>,
    pub offset: Option<Id>,
    /// One for each texel of a gather.
    pub offsets: Option<Id>,
    pub sample: Option<Id>,
    pub min_lod: Option<Id>,
}

impl Options {
    /// `operands` begin with the mask. The rest follow in the order of its bits.
    pub fn read(operands: Instruction) -> Self {
        let mask = ImageOperands::from_bits_truncate(operands.operand(0));
        let mut rest = operands.operands_from(1);
        let mut take = |flag| if mask.intersects(flag) { rest.next() } else { None };
        let mut options = Self {
            bias: take(ImageOperands::BIAS),
            level: take(ImageOperands::LOD),
            gradients: take(ImageOperands::GRAD).zip(take(ImageOperands::GRAD)).map(Into::into),
            offset: take(ImageOperands::CONST_OFFSET | ImageOperands::OFFSET),
            offsets: take(ImageOperands::CONST_OFFSETS),
            sample: take(ImageOperands::SAMPLE),
            min_lod: take(ImageOperands::MIN_LOD),
        };
        let _scope = take(ImageOperands::MAKE_TEXEL_AVAILABLE | ImageOperands::MAKE_TEXEL_VISIBLE);
        options.offsets = options.offsets.or(take(ImageOperands::OFFSETS));
        options
    }
}

/// How many coordinates come before the layer when it is sampled.
pub fn axes(image: Image) -> usize {
    match image.dimensions {
        Some(Dim::Dim1D | Dim::DimBuffer) => 1,
        Some(Dim::Dim3D | Dim::DimCube) => 3,
        _ => 2,
    }
}

impl Descriptor {
    pub fn image(self) -> Result<Image> {
        self.image.ok_or_else(wrong_type)
    }
}

impl Translator<'_> {
    pub fn use_image(&mut self, op: Op, of: &Type, operands: Instruction) -> Result<Vec<Number>> {
        let descriptor = self.descriptor(operands.operand(0))?;
        let words = match op {
            Op::ImageFetch | Op::ImageRead => {
                let texel = self.texel(descriptor, operands.operand(1), Options::read(operands.skip(2)))?;
                self.builder.values(Expression::Fetch(Box::new(texel)))
            }
            Op::ImageQuerySizeLod | Op::ImageQuerySize | Op::ImageQueryLevels | Op::ImageQuerySamples => {
                let scalar = of.numeric_scalar()?;
                let words = self.query(op, descriptor, operands.operand(1))?.into_iter().take(of.numbers as usize);
                return Ok(words
                    .map(|word| self.builder.convert(Number::new(Scalar::Uint(4), word), scalar))
                    .collect());
            }
            Op::ImageQueryFormat | Op::ImageQueryOrder => return Err(refusal(op as u32)),
            _ => self.sample(op, descriptor, operands.skip(1))?,
        };
        self.channels(of, words)
    }

    /// A channel of 64 bits is the only one that its texel has.
    fn channels(&mut self, of: &Type, words: [Value; 4]) -> Result<Vec<Number>> {
        let scalar = of.numeric_scalar()?;
        let mut channel = |index: usize| match scalar {
            Scalar::Int(8) | Scalar::Uint(8) if index == 0 => Number { scalar, words: [words[0], words[1]] },
            Scalar::Int(8) | Scalar::Uint(8) => self.builder.literal(scalar, (index == 3).into()),
            Scalar::Float(_) => self.builder.convert(Number::new(Scalar::Float(4), words[index]), scalar),
            _ => self.builder.convert(Number::new(Scalar::Uint(4), words[index]), scalar),
        };
        Ok((0..words.len().min(of.numbers as usize)).map(&mut channel).collect())
    }

    fn query(&mut self, op: Op, descriptor: Descriptor, level: Id) -> Result<Vec<Value>> {
        let image = descriptor.image()?;
        let mip = if op == Op::ImageQuerySizeLod { self.word(level)? } else { Builder::ZERO };
        let [width, height, depth, layers, mips, samples] =
            self.builder.values(Expression::TextureSize { texture: descriptor.texture, mip });
        Ok(match (op, axes(image)) {
            (Op::ImageQueryLevels, _) => vec![mips],
            (Op::ImageQuerySamples, _) => vec![samples],
            (_, 1) => vec![width, layers],
            _ => vec![width, height, if image.is_array { layers } else { depth }],
        })
    }

    pub fn write_image(&mut self, operands: Instruction) -> Result<()> {
        let [image, coordinates, colour] = operands.operands();
        let descriptor = self.descriptor(image)?;
        let texel = self.texel(descriptor, coordinates, Options::read(operands.skip(3)))?;
        let mut words = [Builder::ZERO; 4];
        for (word, &value) in words.iter_mut().zip(self.numbers(colour)?.iter().flat_map(Number::used_words)) {
            *word = value;
        }
        self.builder.effect(Expression::StoreTexel(Box::new(texel), words));
        Ok(())
    }

    pub fn texel_pointer(&mut self, operands: Instruction) -> Result<Item> {
        let [image, coordinates, sample] = operands.operands();
        let pointer = self.pointer(image)?;
        let Item::Descriptor(descriptor) = self.load(pointer)? else { return Err(wrong_type()) };
        let texel = self.texel(descriptor, coordinates, Options { sample: Some(sample), ..Options::default() })?;
        Ok(Item::TexelPointer(Rc::new(texel)))
    }

    fn texel(&mut self, descriptor: Descriptor, coordinates: Id, options: Options) -> Result<Texel> {
        let image = descriptor.image()?;
        let mut given: [Value; 3] = self.words(coordinates)?;
        let offset = match options.offset {
            Some(offset) => self.words(offset)?,
            None if image.dimensions == Some(Dim::DimSubpassData) => self.own_texel(),
            None => [Builder::ZERO; 3],
        };
        for (coordinate, offset) in given.iter_mut().zip(offset) {
            *coordinate = self.builder.binary(Binary::Add, *coordinate, offset);
        }
        let [x, y, z] = given;
        let layer =
            |layer| if image.is_array || image.dimensions == Some(Dim::DimSubpassData) { layer } else { Builder::ZERO };
        let coordinates = match axes(image) {
            1 => [x, Builder::ZERO, layer(y)],
            2 => [x, y, layer(z)],
            _ => given,
        };
        let mip = options.level.map_or(Ok(Builder::ZERO), |id| self.word(id))?;
        let sample = options.sample.map_or(Ok(Builder::ZERO), |id| self.word(id))?;
        Ok(Texel { texture: descriptor.texture, coordinates, mip, sample })
    }

    /// Where a fragment reads an input attachment. Its layer is its view, if the pass has views.
    fn own_texel(&mut self) -> [Value; 3] {
        let builder = &mut self.builder;
        let [x, y] = [0, 1].map(|axis| {
            let coordinate = builder.built_in(BuiltIn::FragmentCoordinate, axis);
            builder.unary(Unary::FloatToSigned, coordinate)
        });
        let [view, layer] = [BuiltIn::ViewIndex, BuiltIn::Layer].map(|built_in| builder.built_in(built_in, 0));
        [x, y, builder.binary(Binary::UnsignedMax, view, layer)]
    }
}
