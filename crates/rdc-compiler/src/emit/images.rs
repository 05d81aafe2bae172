//! The types of textures and images, and what reads or writes them without a sampler.

use rdc_core::contents::Dimension;
use rdc_shader::{
    axes,
    ir::{Atomic, Handle, Result, Texel, Value},
};
use rspirv::spirv::{Capability, Dim, ImageFormat, ImageOperands, Op, StorageClass};

use super::{Kind, Word, Writer, module::Id};
use crate::{invalid, unsupported};

#[derive(Clone, Copy)]
pub struct Image {
    pub image_type: Id,
    /// That of the sampled image, if the descriptor has a sampler too.
    pub descriptor_type: Id,
    pub kind: Kind,
    pub axes: usize,
    pub is_array: bool,
    dim: Dim,
    format: ImageFormat,
    is_multisampled: bool,
    is_storage: bool,
}

impl Image {
    pub fn is_combined(self) -> bool {
        self.descriptor_type != self.image_type
    }

    fn has_mips(self) -> bool {
        !self.is_storage && !self.is_multisampled && !matches!(self.dim, Dim::DimBuffer | Dim::DimSubpassData)
    }

    fn capabilities(self) -> impl Iterator<Item = Capability> {
        let either = |sampled, storage| Some(if self.is_storage { storage } else { sampled });
        let of_shape = match self.dim {
            Dim::Dim1D => either(Capability::Sampled1D, Capability::Image1D),
            Dim::DimBuffer => either(Capability::SampledBuffer, Capability::ImageBuffer),
            Dim::DimCube if self.is_array => either(Capability::SampledCubeArray, Capability::ImageCubeArray),
            Dim::DimSubpassData => Some(Capability::InputAttachment),
            _ => None,
        };
        let stores_samples = self.is_storage && self.is_multisampled;
        let of_samples = stores_samples.then_some(Capability::StorageImageMultisample);
        let of_layers = (stores_samples && self.is_array).then_some(Capability::ImageMSArray);
        let of_format = rspirv::dr::Operand::ImageFormat(self.format).required_capabilities();
        [of_shape, of_samples, of_layers].into_iter().flatten().chain(of_format)
    }
}

/// SPIR-V's names are GLSL's, but for their case and underscores.
fn format_named(qualifier: &str) -> Option<ImageFormat> {
    let mut formats = (1..).map_while(ImageFormat::from_u32);
    formats.find(|format| format!("{format:?}").eq_ignore_ascii_case(&qualifier.replace('_', "")))
}

impl Writer<'_> {
    pub fn image(&mut self, index: u32) -> Result<Image> {
        let resource = &self.shader.resources[index as usize];
        let Some(texture) = resource.texture else { return invalid(format!("`{}` is no texture", resource.name)) };
        let dim = match texture.dimension {
            _ if resource.type_name.contains("subpassInput") => Dim::DimSubpassData,
            None => Dim::DimBuffer,
            Some(Dimension::D1 | Dimension::D1Array) => Dim::Dim1D,
            Some(Dimension::D3) => Dim::Dim3D,
            Some(Dimension::Cube | Dimension::CubeArray) => Dim::DimCube,
            Some(Dimension::Rectangle) => return invalid("Vulkan has no rectangle textures"),
            Some(_) => Dim::Dim2D,
        };
        let (axes, is_array) = texture.dimension.map_or((1, false), axes);
        let mut layout = self.declarations.descriptors.get(&index).into_iter().flat_map(|it| &it.layout);
        let format = layout.find_map(|name| format_named(name)).unwrap_or(ImageFormat::Unknown);
        let kind = Kind::of(texture.scalar)?;
        let (is_multisampled, is_storage) = (texture.is_multisampled, resource.is_storage);

        let channel = self.module.scalar_type(kind);
        let is_depth = resource.type_name.ends_with("Shadow").into();
        let sampled = if is_storage || dim == Dim::DimSubpassData { 2 } else { 1 };
        let operands = [channel, dim as u32, is_depth, is_array.into(), is_multisampled.into(), sampled, format as u32];
        let image_type = self.module.declare_type(Op::TypeImage, &operands);
        let mut descriptor_type = image_type;
        if resource.type_name.contains("sampler") {
            descriptor_type = self.module.declare_type(Op::TypeSampledImage, &[image_type]);
        }
        let image =
            Image { image_type, descriptor_type, kind, axes, is_array, dim, format, is_multisampled, is_storage };
        image.capabilities().for_each(|capability| self.module.require(capability));
        Ok(image)
    }

    /// The image alone, without any sampler.
    fn load_image(&mut self, handle: Handle, image: Image, is_written: bool) -> Result<Id> {
        let loaded = self.load_descriptor(handle, is_written)?;
        if !image.is_combined() {
            return Ok(loaded);
        }
        let alone = self.module.value(Op::Image, image.image_type, &[loaded]);
        self.mark_nonuniform(alone, &[handle]);
        Ok(alone)
    }

    fn texel_place(&mut self, texel: &Texel, image: Image) -> Id {
        let [column, _, layer] = texel.coordinates;
        match (image.axes, image.is_array) {
            (1, true) => self.vector(&[column, layer], Kind::Int),
            (axes, is_array) => self.vector(&texel.coordinates[..3.min(axes + usize::from(is_array))], Kind::Int),
        }
    }

    /// The optional operands that choose a mip or a sample.
    fn texel_options(&mut self, texel: &Texel, image: Image) -> Vec<u32> {
        match image.is_multisampled {
            true => vec![ImageOperands::SAMPLE.bits(), self.id(texel.sample, Kind::Int)],
            false if image.has_mips() => vec![ImageOperands::LOD.bits(), self.id(texel.mip, Kind::Int)],
            false => Vec::new(),
        }
    }

    pub fn fetch(&mut self, texel: &Texel) -> Result<Vec<Word>> {
        let image = self.image(texel.texture.resource)?;
        if image.is_storage && image.format == ImageFormat::Unknown {
            self.module.require(Capability::StorageImageReadWithoutFormat);
        }
        let mut operands = vec![self.load_image(texel.texture, image, false)?, self.texel_place(texel, image)];
        operands.extend(self.texel_options(texel, image));
        let op = if image.is_storage || image.dim == Dim::DimSubpassData { Op::ImageRead } else { Op::ImageFetch };
        let of = self.module.vector_type(image.kind, 4);
        let channels = self.module.value(op, of, &operands);
        Ok(self.module.split(channels, image.kind, 4))
    }

    fn writable_image(&mut self, handle: Handle) -> Result<Image> {
        let resource = &self.shader.resources[handle.resource as usize];
        if resource.is_read_only {
            return invalid(format!("`{}` cannot be written", resource.name));
        }
        self.image(handle.resource)
    }

    pub fn store_texel(&mut self, texel: &Texel, channels: [Value; 4]) -> Result<()> {
        let image = self.writable_image(texel.texture)?;
        if image.format == ImageFormat::Unknown {
            self.module.require(Capability::StorageImageWriteWithoutFormat);
        }
        let mut operands = vec![self.load_image(texel.texture, image, true)?, self.texel_place(texel, image)];
        operands.push(self.vector(&channels, image.kind));
        operands.extend(self.texel_options(texel, image));
        self.module.statement(Op::ImageWrite, &operands);
        Ok(())
    }

    pub fn texel_atomic(&mut self, texel: &Texel, atomic: &Atomic) -> Result<Word> {
        let image = self.writable_image(texel.texture)?;
        if !matches!(image.format, ImageFormat::R32i | ImageFormat::R32ui | ImageFormat::R32f) {
            return unsupported("atomic operations on an image whose format is not one channel of 32 bits");
        }
        let bound = self.bind(texel.texture.resource, true)?;
        let descriptor = self.descriptor_part(texel.texture, bound, bound.of, &[]);
        let operands = [descriptor, self.texel_place(texel, image), self.id(texel.sample, Kind::Uint)];
        let channel = self.module.scalar_type(image.kind);
        let of = self.module.pointer_type(StorageClass::Image, channel);
        let pointer = self.module.value(Op::ImageTexelPointer, of, &operands);
        self.mark_nonuniform(pointer, &[texel.texture]);
        self.atomic(pointer, image.kind, atomic)
    }

    /// Asks only for those of the six results from `first` that are needed.
    pub fn texture_size(&mut self, first: Value, handle: Handle, mip: Value) -> Result<Vec<Word>> {
        let image = self.image(handle.resource)?;
        let needs = [0, 1, 2, 3, 4, 5].map(|index| self.liveness.needs(Value(first.0 + index)));
        if image.dim == Dim::DimSubpassData || (needs[4] && !image.has_mips()) || (needs[5] && !image.is_multisampled) {
            return invalid("this kind of texture cannot be asked that");
        }
        self.module.require(Capability::ImageQuery);
        let loaded = self.load_image(handle, image, false)?;
        let mut results = vec![Word { id: self.module.constant(Kind::Int, 1), kind: Kind::Int }; 6];
        if needs[..4].contains(&true) {
            let axes = if image.dim == Dim::DimCube { 2 } else { image.axes };
            let count = axes + usize::from(image.is_array);
            let [of, mip] = [self.module.vector_type(Kind::Int, count), self.id(mip, Kind::Int)];
            let sizes = match image.has_mips() {
                true => self.module.value(Op::ImageQuerySizeLod, of, &[loaded, mip]),
                false => self.module.value(Op::ImageQuerySize, of, &[loaded]),
            };
            for (index, size) in self.module.split(sizes, Kind::Int, count).into_iter().enumerate() {
                results[if index < axes { index } else { 3 }] = size;
            }
        }
        for (index, op) in [(4, Op::ImageQueryLevels), (5, Op::ImageQuerySamples)] {
            if needs[index] {
                results[index] = self.module.word(op, Kind::Int, &[loaded]);
            }
        }
        Ok(results)
    }
}
