//! Vertex attributes in formats that the device lacks, converted by the GPU to 32 bits a component.
//!
//! One conversion covers an attribute through the whole of its buffer, so it serves every offset that lies a whole
//! number of vertices further on. Its own buffer has the shader's parameters, a copy of the bytes, and the results.
//!
//! Soundness: that buffer is sized from the same numbers as the shader is given, and the copy lies inside both buffers.

mod converter;

use std::rc::Rc;

use ash::vk::{self, BufferUsageFlags as Usage};
use rdc_protocol::NoteKind;
use rdc_replay::{Result, fault, require};

pub use self::converter::Convertible;
use self::converter::{BufferSet, Converter};
use super::{
    buffer::Buffer,
    store::{Key, Objects},
};
use crate::driver::{CommandBuffer, Location, OrFault, Owned, ResourceClass, memory};

/// The members of `Conversion` in `convert.comp`, before its array.
const PARAMETER_WORDS: usize = 13;
const PARAMETER_BYTES: u64 = 4 * PARAMETER_WORDS as u64;

pub struct Conversion {
    source: Rc<Buffer>,
    /// The byte of the source at which its first vertex has the attribute.
    first_byte: u64,
    vertices: u32,
    parameters: [u32; PARAMETER_WORDS],
    /// Where `buffer` has the results.
    results: u64,
    set: BufferSet,
    buffer: Owned<vk::Buffer>,
    converter: Rc<Converter>,
}

/// Where a draw finds an attribute after its conversion.
pub struct ConvertedAttribute {
    pub conversion: Rc<Conversion>,
    pub start: Location,
    pub stride: u32,
    pub format: vk::Format,
}

impl ConvertedAttribute {
    /// The attribute is at `offset` of `source`, and then every `stride` bytes.
    pub fn new(
        objects: &mut Objects,
        source: &Rc<Buffer>,
        offset: u64,
        stride: u32,
        format: vk::Format,
    ) -> Result<Self> {
        let from = Convertible::new(format).ok_or_else(|| fault!(Unsupported, "vertex attributes of {format:?}"))?;
        let text = format!("the device lacks vertex attributes of VK_FORMAT_{format:?}, so replay converts them");
        objects.cursor.note(NoteKind::Timing, text);

        let first_byte = offset.checked_rem(stride.into()).unwrap_or(offset);
        let key = Key::Attribute { buffer: source.id, first_byte, stride, format };
        let conversion = objects.get_or(key, &|objects| Conversion::new(objects, source, first_byte, stride, &from))?;
        let first_vertex = offset.checked_div(stride.into()).unwrap_or(0).min(conversion.vertices.into());
        let bytes = 4 * from.fields.len() as u32;
        let start =
            Location { buffer: *conversion.buffer, offset: conversion.results + first_vertex * u64::from(bytes) };
        Ok(Self { conversion, start, stride: if stride == 0 { 0 } else { bytes }, format: from.converted_format() })
    }
}

impl Conversion {
    fn new(
        objects: &mut Objects,
        source: &Rc<Buffer>,
        first_byte: u64,
        stride: u32,
        from: &Convertible,
    ) -> Result<Self> {
        let converter = objects.get_or(Key::Default, &|objects| Converter::new(&objects.gpu))?;
        let gpu = &objects.gpu;
        let after_first = source.size.checked_sub(first_byte.saturating_add(from.bytes.into()));
        let vertices = after_first.map_or(0, |bytes| bytes.checked_div(stride.into()).unwrap_or(0) + 1);
        let components = from.fields.len() as u64;
        let copied_words = source.size.saturating_sub(first_byte).div_ceil(4);
        let results = PARAMETER_BYTES + 4 * copied_words;
        // A draw that begins past the last vertex still needs a place inside the buffer.
        let size = results + 4 * components * (vertices + 1);
        let fits = size <= gpu.limits().max_storage_buffer_range.into();
        require!(
            fits,
            Unsupported,
            "a storage buffer of {size} bytes, to convert the vertices of buffer {}",
            source.id
        );

        let mut parameters = [0; PARAMETER_WORDS];
        parameters[..4].copy_from_slice(&[vertices as u32, stride, components as u32, from.numeric]);
        for (component, field) in from.fields.iter().enumerate() {
            parameters[4 + component] = field.offset.into();
            parameters[8 + component] = field.bits.into();
        }
        parameters[12] = copied_words as u32;

        let buffer = memory::transfer_buffer(gpu, size, Usage::STORAGE_BUFFER | Usage::VERTEX_BUFFER)?;
        let needs = unsafe { gpu.get_buffer_memory_requirements(*buffer) };
        let place = gpu.place(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL, ResourceClass::Buffer)?;
        unsafe { gpu.bind_buffer_memory(*buffer, place.memory, place.offset) }.or_fault()?;
        let set = unsafe { converter.set_for(*buffer) }?;
        let vertices = vertices as u32;
        Ok(Self { source: source.clone(), first_byte, vertices, parameters, results, set, buffer, converter })
    }

    /// Whether the frame may write the source, so that each pass must convert it again.
    pub fn is_volatile(&self) -> bool {
        self.source.is_written(0, self.source.size)
    }
}

/// Records conversions outside any pass, which changes what is bound for dispatches. Says whether there were any.
pub fn record<'a>(commands: &CommandBuffer, conversions: impl Iterator<Item = &'a Rc<Conversion>>) -> bool {
    let conversions: Vec<_> = conversions.filter(|conversion| conversion.vertices > 0).collect();
    if conversions.is_empty() {
        return false;
    }
    commands.full_barrier();
    for Conversion { source, first_byte, parameters, buffer, .. } in conversions.iter().map(|it| &***it) {
        let parameters = parameters.map(u32::to_ne_bytes);
        let copy = Location { buffer: **buffer, offset: PARAMETER_BYTES };
        unsafe {
            commands.gpu().cmd_update_buffer(commands.handle(), **buffer, 0, parameters.as_flattened());
            commands.copy(source.at(*first_byte), copy, source.size - first_byte);
        }
    }
    commands.full_barrier();
    for conversion in conversions {
        conversion.converter.dispatch(commands, &conversion.set, conversion.vertices);
    }
    commands.full_barrier();
    true
}

/// Converts, once, all that the frame never writes. Buffers have their initial contents by now.
pub fn convert_constant(objects: &Objects) -> Result<()> {
    let constant: Vec<_> = objects.all::<Conversion>().filter(|conversion| !conversion.is_volatile()).collect();
    if constant.is_empty() {
        return Ok(());
    }
    let commands = CommandBuffer::begin(&objects.gpu)?;
    record(&commands, constant.iter());
    commands.run()
}
