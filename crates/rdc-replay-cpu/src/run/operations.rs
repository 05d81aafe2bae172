//! Clears, copies, uploads and queries.

use std::sync::Arc;

use rdc_core::{
    ResourceId,
    contents::TextureKind,
    format::Format,
    state::{Bytes, ClearValue, Operation, Packing, Place, TexelBox},
};
use rdc_pipeline::{
    BufferView, Storage,
    texture::{Shape, Texture},
    transfer,
};
use rdc_replay::{Fault, Result, fault, require};

use super::{Runner, Turn, depth};
use crate::{
    memory::{Key, Span, full_mips},
    pipeline_fault,
};

/// A buffer that waiting draws hold is copied before it is written. For a larger one, they run first.
pub(super) const COPIED_BYTES: usize = 64 << 10;

impl Runner {
    pub(super) fn operate(&mut self, turn: &mut Turn, operation: &Operation) -> Result<()> {
        let done = match operation {
            Operation::Write { source, target, size } => return self.write(turn, source, *target, *size),
            Operation::Fill { target, size, pattern } => return self.fill(turn, *target, *size, pattern),
            Operation::ClearBuffer { target, value } => {
                let format = target.format.ok_or_else(|| fault!(Invalid, "the view that it clears has no format"))?;
                let pattern = transfer::clear_pattern(format, *value).map_err(pipeline_fault)?;
                let place = Place::Buffer { resource: target.resource, offset: target.offset };
                return self.fill(turn, place, target.size.unwrap_or(u64::MAX), &pattern);
            }
            Operation::BeginQuery { query, .. } => return self.fill(turn, *query, u64::MAX, &[0]),
            Operation::CopyQuery { query, target, width } => {
                return self.write(turn, &Bytes::At(*query), *target, (*width).into());
            }
            Operation::Respecify { texture, mip, size, format } => {
                return respecify(self.target(turn, *texture)?, *mip, *size, *format);
            }
            Operation::Upload { source, packing, target } => {
                let source = self.source_bytes(turn, source)?;
                transfer::upload(
                    source.bytes(&Storage::default()),
                    *packing,
                    self.target(turn, target.resource)?,
                    target,
                )
            }
            Operation::Overwrite { source, offset, packing, target } => {
                let source = self.source_bytes(turn, source)?;
                let texture = self.target(turn, target.resource)?;
                overwrite(source.bytes(&Storage::default()), *offset, *packing, texture, target)
            }
            Operation::Download { source, target, packing } => {
                let texture = self.source(turn, source.resource)?;
                let span = self.span_at(*target)?;
                transfer::download(&texture, source, self.target_bytes(turn, span)?, *packing)
            }
            Operation::Copy { source, target } => {
                let from = self.source(turn, source.resource)?;
                transfer::copy(&from, source, self.target(turn, target.resource)?, target)
            }
            Operation::Blit(blit) => {
                let from = self.source(turn, blit.source.resource)?;
                transfer::blit(&from, self.target(turn, blit.target.resource)?, blit)
            }
            Operation::Resolve { source, target, mode } => {
                let from = self.source(turn, source.resource)?;
                transfer::resolve(&from, source, self.target(turn, target.resource)?, target, *mode)
            }
            Operation::Clear { target, value } => {
                let texture = self.target(turn, target.resource)?;
                depth::store_as(texture, !matches!(value, ClearValue::Colour { .. }))?;
                transfer::clear(texture, target, *value)
            }
            Operation::GenerateMips { base, mips } => {
                transfer::generate_mips(self.target(turn, base.resource)?, base, *mips)
            }
            Operation::Omitted { what, .. } => return Err(fault!(Unsupported, "the cpu device cannot run {what}")),
            Operation::Present(_) | Operation::EndQuery { .. } | Operation::OnlyIf(_) => Ok(()),
            _ => return Err(fault!(Unsupported, "the cpu device does not know one of its operations")),
        };
        done.map_err(pipeline_fault)
    }

    fn write(&mut self, turn: &mut Turn, source: &Bytes, target: Place, size: u64) -> Result<()> {
        let mut source = self.source_bytes(turn, source)?;
        source.size = size.min(source.size as u64) as usize;
        let pieces = self.memory.stores.pieces(target, source.size as u64);
        // The source holds its whole buffer, which would be copied if it is the target's too.
        if pieces.iter().any(|piece| self.is_backing(piece.span.key, &source)) {
            source = BufferView::of(source.bytes(&Storage::default()).to_vec());
        }
        for piece in pieces {
            let bytes = self.target_bytes(turn, piece.span)?;
            let none = Storage::default();
            bytes.copy_from_slice(&source.bytes(&none)[piece.skipped as usize..][..bytes.len()]);
        }
        Ok(())
    }

    fn is_backing(&mut self, key: Key, view: &BufferView) -> bool {
        let held = view.backing.get(&[]);
        self.memory.bytes(key).is_ok_and(|bytes| held.is_some_and(|held| std::ptr::eq(held, &**bytes)))
    }

    fn fill(&mut self, turn: &mut Turn, target: Place, size: u64, pattern: &[u8]) -> Result<()> {
        require!(!pattern.is_empty(), Invalid, "it fills a buffer with no value");
        for piece in self.memory.stores.pieces(target, size) {
            let mut pattern = pattern.to_vec();
            let phase = piece.skipped % pattern.len() as u64;
            pattern.rotate_left(phase as usize);
            for part in self.target_bytes(turn, piece.span)?.chunks_mut(pattern.len()) {
                part.copy_from_slice(&pattern[..part.len()]);
            }
        }
        Ok(())
    }

    fn source_bytes(&mut self, turn: &mut Turn, source: &Bytes) -> Result<BufferView> {
        match source {
            Bytes::Stored(blob) => Ok(BufferView::of(turn.subject.capture.bytes(*blob)?)),
            Bytes::Inline(bytes) => Ok(BufferView::of(bytes.to_vec())),
            Bytes::At(place) => self.read_place(turn, *place),
            _ => Err(fault!(Unsupported, "its bytes are where the cpu device cannot reach them")),
        }
    }

    /// The bytes from a place to the end of its buffer.
    pub(super) fn read_place(&mut self, turn: &mut Turn, place: Place) -> Result<BufferView> {
        let view = self.share(turn, self.span_at(place)?)?;
        let is_known = view.size > 0 || matches!(place, Place::Buffer { .. });
        require!(is_known, Unsupported, "it needs a query or a count from before the frame, which captures lack");
        Ok(view)
    }

    pub(super) fn span_at(&self, place: Place) -> Result<Span> {
        self.memory.stores.rest(place).ok_or_else(|| match place {
            Place::Buffer { resource, .. } => Fault::absent("buffer", resource),
            _ => fault!(Invalid, "it names no buffer"),
        })
    }

    fn target_bytes(&mut self, turn: &mut Turn, span: Span) -> Result<&mut [u8]> {
        self.open(turn, span.key);
        let bytes = self.memory.bytes(span.key)?;
        if bytes.len() > COPIED_BYTES && Arc::strong_count(bytes) > 1 {
            self.flush();
        }
        let bytes = Arc::make_mut(self.memory.bytes(span.key)?);
        if matches!(span.key, Key::Hidden(_)) && bytes.len() < span.size as usize {
            bytes.resize(span.size as usize, 0);
        }
        let range = span.within(bytes);
        Ok(&mut bytes[range])
    }

    fn source(&mut self, turn: &mut Turn, id: ResourceId) -> Result<Arc<Texture>> {
        self.open(turn, self.key_of("texture", id)?);
        self.memory.texture(id).cloned()
    }

    fn target(&mut self, turn: &mut Turn, id: ResourceId) -> Result<&mut Texture> {
        self.open(turn, self.key_of("texture", id)?);
        // Waiting draws that sample it would make this copy it.
        if Arc::strong_count(self.memory.texture(id)?) > 1 {
            self.flush();
        }
        self.memory.texture(id).map(Arc::make_mut)
    }
}

/// `packing` is tight, and `target` is within its texture, so their bytes are no more than the texture's.
fn overwrite(
    source: &[u8],
    offset: u64,
    packing: Packing,
    texture: &mut Texture,
    target: &TexelBox,
) -> rdc_pipeline::Result<()> {
    let mut bytes = vec![0; (packing.slice_pitch * u64::from(target.size[2])) as usize];
    transfer::download(texture, target, &mut bytes, packing)?;
    bytes.iter_mut().skip(offset as usize).zip(source).for_each(|(byte, new)| *byte = *new);
    transfer::upload(&bytes, packing, texture, target)
}

/// A mip that does not suit the others starts the texture again: GL cannot use it until they all have been given anew.
fn respecify(texture: &mut Texture, mip: u32, size: [u32; 3], format: Format) -> Result<()> {
    let shape = texture.shape;
    let (size, layers) = match shape.kind {
        TextureKind::D3 => (size, 1),
        TextureKind::Cube => ([size[0], size[1], 1], size[2].max(6)),
        _ => ([size[0], size[1], 1], size[2].max(1)),
    };
    let fits = shape.size.map(|side| side.checked_shr(mip).unwrap_or(0).max(1)) == size && shape.layers == layers;
    if (fits && shape.format == format) || size.contains(&0) {
        return Ok(());
    }
    let grown = |side: u32| if side > 1 { side.saturating_mul(1 << mip.min(31)) } else { 1 };
    let size = if fits { shape.size } else { size.map(grown) };
    let mips = if shape.samples > 1 { 1 } else { full_mips(size) };
    *texture = Texture::new(Shape { format, size, mips, layers, ..shape }).map_err(pipeline_fault)?;
    Ok(())
}
